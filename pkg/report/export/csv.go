package export

import (
	"bufio"
	"encoding/csv"
	"io"
	"strconv"
	"strings"

	"github.com/masbench/masbench/pkg/terminal"
)

const csvHeader = "variant,model,task,paraphrase,repeat,first_success,final_success,exact_success,outcome,seconds,queue_seconds," +
	"calls,input_tokens,output_tokens,known_tokens,cost_usd,known_cost_usd,usage_complete,lost_calls,seq,run,run_partial,scripted,reason"

// CSV writes metrics.csv: a row for each trial.
type CSV struct {
	out *csv.Writer
	// The run's own cells are the same in every row.
	run, partial, scripted string
	row                    []string
}

// NewCSV starts the file of the run with the given id.
func NewCSV(w io.Writer, run string, partial, scripted bool) *CSV {
	c := &CSV{
		out: csv.NewWriter(bufio.NewWriterSize(w, bufferSize)),
		run: text(run), partial: strconv.FormatBool(partial), scripted: strconv.FormatBool(scripted),
	}
	// The header only reaches the buffer, so it cannot fail.
	_ = c.out.Write(strings.Split(csvHeader, ","))
	return c
}

// Add writes a trial's row.
func (c *CSV) Add(t *Trial) error {
	usage := t.Usage
	c.row = append(c.row[:0],
		text(t.Variant), text(t.Model), text(t.Task), whole(t.Paraphrase), whole(t.Repeat),
		strconv.FormatBool(t.FirstSuccess), strconv.FormatBool(t.FinalSuccess), strconv.FormatBool(t.ExactSuccess), text(t.Outcome),
		decimal(t.Seconds), decimal(t.QueueSeconds), whole(t.Calls),
		known(usage.InputTokens, whole), known(usage.OutputTokens, whole), whole(usage.KnownTokens),
		known(usage.CostUSD, decimal), decimal(usage.KnownCostUSD), strconv.FormatBool(usage.Complete),
		whole(t.LostCalls), whole(t.Seq), c.run, c.partial, c.scripted, text(t.Reason),
	)
	return c.out.Write(c.row)
}

// Finish writes what is still buffered.
func (c *CSV) Finish() error {
	c.out.Flush()
	return c.out.Error()
}

// text keeps a cell on one line and from being read as a formula. A spreadsheet that splits on semicolons
// would start a cell after each of them, so a formula is disarmed there too.
func text(cell string) string {
	parts := strings.Split(terminal.Line(cell), ";")
	for i, part := range parts {
		if start := strings.TrimLeft(part, ` "`); start != "" && strings.ContainsRune("=+-@＝＋－＠", []rune(start)[0]) {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}

func whole[N int32 | int64](n N) string { return strconv.FormatInt(int64(n), 10) }

// decimal writes no exponent, and none of the noise that adding up costs leaves past the twelfth place.
func decimal(x float64) string {
	return strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(x, 'f', 12, 64), "0"), ".")
}

func known[T any](value *T, write func(T) string) string {
	if value == nil {
		return ""
	}
	return write(*value)
}
