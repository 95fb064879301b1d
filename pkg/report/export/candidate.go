package export

import (
	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/proto/pb"
)

// Candidate is one attempt at an answer, with its review and its grade.
type Candidate struct {
	SQL        string       `json:"sql"`
	Table      *table.Table `json:"table,omitempty"`
	Statistics *Statistics  `json:"statistics,omitempty"`
	// bar, line, table, number or pie.
	Chart   string `json:"chart,omitempty"`
	Summary string `json:"summary,omitempty"`
	// The value that the summary cites from the table.
	Claim string `json:"claim,omitempty"`
	// The agent took the query back after seeing its rows. It has no report, and is graded on its table alone.
	Withdrawn bool `json:"withdrawn,omitempty"`
	// Present, with the agent's reason, if it said that the data cannot answer the question. There is then no query.
	Decline *string `json:"decline,omitempty"`
	// Why the attempt broke down before it was complete.
	Failure string  `json:"failure,omitempty"`
	Review  *Review `json:"review,omitempty"`
	Grade   *Grade  `json:"grade,omitempty"`
}

// Statistics describes a whole table. Code computed it, not a model.
type Statistics struct {
	Count   int64              `json:"count"`
	Columns []ColumnStatistics `json:"columns,omitempty"`
	// The row with the highest value in the last column of amounts, whatever the query's order.
	LeadingRow []*string `json:"leading_row,omitempty"`
}

// ColumnStatistics describes a numeric column, in decimal text. Ids, years and the like have an empty sum and mean.
type ColumnStatistics struct {
	Name    string `json:"name"`
	Sum     string `json:"sum"`
	Mean    string `json:"mean"`
	Minimum string `json:"minimum"`
	Maximum string `json:"maximum"`
}

// Review is what Critic said of a candidate.
type Review struct {
	Accepted bool `json:"accepted"`
	// sql or report, for a rejection.
	Target string `json:"target,omitempty"`
	Reason string `json:"reason,omitempty"`
}

// Grade is the grader's verdict on a candidate, whatever Critic said.
type Grade struct {
	Outcome string `json:"outcome"`
	Reason  string `json:"reason,omitempty"`
	// The table matches a reference.
	TableCorrect bool `json:"table_correct"`
	// It also has the reference's labels and column order, as text.
	TableExact bool `json:"table_exact"`
	// The kinds of near miss that alone set the table apart from a reference, the main one first. The table is correct
	// if a person has accepted them all.
	NearMisses []string `json:"near_misses,omitempty"`
	// The twin database on which the table differs, after it matched on the task's own.
	Twin string `json:"twin,omitempty"`
	// For a wrong table, the head of the nearest reference's result.
	Expected *table.Table `json:"expected,omitempty"`
	// Indexes of the expected rows that the answer lacks.
	MissingRows []int32 `json:"missing_rows,omitempty"`
	// Indexes of the answer's rows that are not expected.
	ExtraRows []int32 `json:"extra_rows,omitempty"`
	// For each expected column, the answer's column that stands for it, or -1.
	ColumnMap []int32 `json:"column_map,omitempty"`
	// For a wrong table, the rows that differ, wherever they are. They are the twin's if twin is set.
	Difference *Difference `json:"difference,omitempty"`
}

// Difference has the rows in which an answer and the nearest reference differ.
type Difference struct {
	// The expected rows that the answer lacks.
	Missing DifferingRows `json:"missing"`
	// The answer's rows that are not expected.
	Extra DifferingRows `json:"extra"`
	// The answer has the right rows, and these are the ones that are out of place.
	OnlyOrder bool `json:"only_order,omitempty"`
	// The head of the reference's result on the twin.
	Expected *table.Table `json:"expected,omitempty"`
	// The head of the answer's result that extra is from, if that is not the candidate's table: on the twin, or when the
	// query gave its rows in another order the second time that it ran.
	Answer *table.Table `json:"answer,omitempty"`
}

// DifferingRows has the first of a table's rows that differ.
type DifferingRows struct {
	// How many differ in all.
	Count int64       `json:"count"`
	Rows  [][]*string `json:"rows,omitempty"`
	// Each row's place in its table, from 0.
	Indexes []int32 `json:"indexes,omitempty"`
}

func differenceOf(d *pb.Difference) *Difference {
	if d == nil {
		return nil
	}
	rows := func(r *pb.DifferingRows) DifferingRows {
		return DifferingRows{r.GetCount(), each(r.GetRows(), table.JSONRow), r.GetIndexes()}
	}
	return &Difference{
		rows(d.GetMissing()), rows(d.GetExtra()), d.GetOnlyOrder(), table.JSON(d.GetExpected()), table.JSON(d.GetAnswer()),
	}
}

func candidatesOf(trial *pb.Trial) []Candidate {
	candidates := each(trial.GetBoard().GetLog().GetCandidates(), func(c *pb.Candidate) Candidate {
		candidate := Candidate{
			SQL: c.GetSql(), Table: table.JSON(c.GetTable()), Statistics: statisticsOf(c.GetStatistics()),
			Chart: c.GetReport().GetChart(), Summary: c.GetReport().GetSummary(), Claim: c.GetReport().GetClaim(),
			Withdrawn: c.GetWithdrawn(), Decline: c.Decline, Failure: c.GetFailure().GetReason(),
		}
		if review := c.GetReview(); review != nil {
			candidate.Review = &Review{Accepted: review.GetAccepted(), Target: review.GetTarget(), Reason: review.GetReason()}
		}
		return candidate
	})
	for i := range min(len(candidates), len(trial.GetGrades())) {
		grade := trial.GetGrades()[i]
		match := grade.GetMatch()
		candidates[i].Grade = &Grade{
			Outcome: grade.GetOutcome(), Reason: grade.GetReason(),
			TableCorrect: match.GetCorrect(), TableExact: match.GetExact(), Expected: table.JSON(match.GetExpected()),
			MissingRows: match.GetMissingRows(), ExtraRows: match.GetExtraRows(), ColumnMap: match.GetColumnMap(),
			NearMisses: match.GetNearMisses(), Twin: match.GetTwin(), Difference: differenceOf(match.GetDifference()),
		}
	}
	return candidates
}

func statisticsOf(s *pb.Statistics) *Statistics {
	if s == nil {
		return nil
	}
	return &Statistics{
		Count: s.GetCount(), LeadingRow: table.JSONRow(s.GetLeadingRow()),
		Columns: each(s.GetColumns(), func(c *pb.ColumnStatistics) ColumnStatistics {
			return ColumnStatistics{
				Name: c.GetName(), Sum: c.GetSum(), Mean: c.GetMean(), Minimum: c.GetMinimum(), Maximum: c.GetMaximum(),
			}
		}),
	}
}
