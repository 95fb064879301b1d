package pb

// The kinds of near miss: a table with a reference's facts, under another convention.
const (
	NearRounding      = "rounding"
	NearPercentage    = "percentage"
	NearZeroRows      = "zero_rows"
	NearDuplicates    = "duplicates"
	NearNullLabel     = "null_label"
	NearNullAsZero    = "null_as_zero"
	NearJoinedColumns = "joined_columns"
	NearCutTie        = "cut_tie"
)

// NearMisses says what each kind of near miss is.
var NearMisses = map[string]string{
	NearRounding:      "numbers rounded further",
	NearPercentage:    "a percentage for a share, or the reverse",
	NearZeroRows:      "rows of zeros added or left out",
	NearDuplicates:    "duplicate rows added or dropped",
	NearNullLabel:     "another label for the NULL group",
	NearNullAsZero:    "zero for NULL, or the reverse",
	NearJoinedColumns: "text columns joined in one, or one split",
	NearCutTie:        "a tie cut short",
}

// NearMiss returns the main kind of near miss if the table is wrong by nothing else, and otherwise "".
func (m *Match) NearMiss() string {
	if m.GetCorrect() || len(m.GetNearMisses()) == 0 {
		return ""
	}
	return m.GetNearMisses()[0]
}
