package export

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/report/analysis"
)

const csvHeader = "variant,model,task,paraphrase,repeat,first_success,final_success,exact_success,outcome," +
	"seconds,queue_seconds,calls,input_tokens,output_tokens,known_tokens,cost_usd,known_cost_usd,usage_complete," +
	"lost_calls,seq,run,run_partial,scripted,reason,left_out,compared,reused,near_miss,summary_mark," +
	"expect,reply,asked,cluster,self_reported,tables_only"

// CSV makes metrics.csv: a row for each trial. Whether the run is partial, and whether a trial is compared, is known
// only after the last trial, so the rows wait in a spool.
type CSV struct {
	spool io.ReadWriter
	rows  *csv.Writer
	row   []string
}

// NewCSV starts the file. The spool must be empty, and give back from its start what was written to it.
func NewCSV(spool io.ReadWriter) *CSV {
	return &CSV{spool: spool, rows: csv.NewWriter(bufio.NewWriterSize(spool, bufferSize))}
}

// Add keeps a trial's own cells.
func (c *CSV) Add(t *Trial) error {
	usage := t.Usage
	c.row = append(c.row[:0],
		text(t.Variant), text(t.Model), text(t.Task), whole(t.Paraphrase), whole(t.Repeat),
		strconv.FormatBool(t.FirstSuccess), strconv.FormatBool(t.FinalSuccess), strconv.FormatBool(t.ExactSuccess),
		text(t.Outcome),
		known(t.Seconds, decimal), decimal(t.QueueSeconds), whole(t.Calls),
		known(usage.InputTokens, whole), known(usage.OutputTokens, whole), whole(usage.KnownTokens),
		known(usage.CostUSD, decimal), decimal(usage.KnownCostUSD), strconv.FormatBool(usage.Complete),
		whole(t.LostCalls), whole(t.Seq), text(t.Reason), strconv.FormatBool(t.LeftOut), strconv.FormatBool(t.Reused != nil),
		text(t.NearMiss), text(cmp.Or(t.Reading, &Reading{}).Mark),
		text(t.Expect), t.Reply, strconv.FormatBool(len(t.Asked) > 0), text(t.Cluster),
		strconv.FormatBool(usage.SelfReported),
	)
	return c.rows.Write(c.row)
}

// Write writes the file.
func (c *CSV) Write(w io.Writer, a *analysis.Analysis) error {
	c.rows.Flush()
	if err := c.rows.Error(); err != nil {
		return err
	}
	rows, out := csv.NewReader(bufio.NewReaderSize(c.spool, bufferSize)), csv.NewWriter(bufio.NewWriterSize(w, bufferSize))
	rows.ReuseRecord = true
	header := strings.Split(csvHeader, ",")
	afterSeq, compared := slices.Index(header, "seq")+1, slices.Index(header, "compared")
	run := []string{text(a.Run.GetId()), strconv.FormatBool(a.Coverage.Partial), strconv.FormatBool(a.Run.GetScripted())}
	for row := header; ; {
		if err := out.Write(row); err != nil {
			return err
		}
		own, err := rows.Read()
		if errors.Is(err, io.EOF) {
			out.Flush()
			return out.Error()
		} else if err != nil {
			return err
		}
		seq, err := strconv.ParseInt(own[afterSeq-1], 10, 32)
		if err != nil {
			return err
		}
		row = slices.Concat(own[:afterSeq], run, own[afterSeq:], []string{strconv.FormatBool(a.TablesOnly)})
		row = slices.Insert(row, compared, strconv.FormatBool(a.InComparison(int32(seq))))
	}
}

// text keeps a cell on one line and from being read as a formula. A spreadsheet that splits on semicolons
// would start a cell after each of them, so each part is quoted too.
func text(cell string) string {
	parts := strings.Split(textfmt.Line(cell), ";")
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
