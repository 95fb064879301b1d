package table

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/masbench/masbench/proto/pb"
)

// Unbacked returns the numbers and dates in a summary that could not be checked, each once, in the summary's order.
// They are not in the table, its statistics or the question, are no round bound of those ("over 500"), and don't follow
// from them by simple arithmetic. They may be true all the same. A sign is not compared: "fell by 290" cites -290.
// Its results are stored in digests, so a change of them must raise analysis.DigestVersion.
func Unbacked(summary, question string, t *pb.Table, s *pb.Statistics) []string {
	summary = Unpad(summary)
	if !strings.ContainsAny(summary, "0123456789") {
		return nil
	}
	rows := knownRows(t, s)
	known := citableValues(question, t, append(rows, figures(t, s)))
	arithmetic := sync.OnceValue(func() *derived { return derive(readProse(summary), rows, s) })
	var unbacked []string
	for _, m := range mentions(summary) {
		for i, r := range m.numbers {
			m.numbers[i] = r.abs()
		}
		h := m.hedge()
		backs := func(v value) bool {
			return m.refersTo(v) || m.moment != nil && v.isMoment && m.moment.Wall == v.moment.Start(m.moment.Grain) ||
				slices.ContainsFunc(m.numbers, func(r printedNumber) bool { return r.approximates(v.number.Float, h) })
		}
		if !slices.Contains(unbacked, m.text) && !slices.ContainsFunc(known, backs) && !arithmetic().backs(m) {
			unbacked = append(unbacked, m.text)
		}
	}
	return unbacked
}

// citable holds the values that a summary may cite, without their signs.
type citable []value

func citableValues(question string, t *pb.Table, rows [][]value) citable {
	var known citable
	known.addProse(question)
	for _, column := range t.GetColumns() {
		known.addProse(strings.ReplaceAll(column.Name, "_", " "))
	}
	for _, row := range rows {
		for _, v := range row {
			known.addNumber(v.number.Text)
			if v.isMoment {
				known.addMoment(v.moment)
			} else if v.isText() {
				known.addProse(v.label)
			}
		}
	}
	return known
}

func (f *citable) addNumber(text string) {
	if number, ok := ParseNumber(strings.TrimPrefix(text, "-"), ""); ok {
		*f = append(*f, value{number: number})
	}
}

// addMoment adds a date, and its year and day, which prose may cite apart: "from 7 January to 2 March".
func (f *citable) addMoment(moment Moment) {
	*f = append(*f, value{moment: moment, isMoment: true})
	date := time.UnixMicro(moment.Wall).UTC()
	f.addNumber(strconv.Itoa(date.Year()))
	if moment.Grain != Month {
		f.addNumber(strconv.Itoa(date.Day()))
	}
}

func (f *citable) addProse(prose string) {
	if !strings.ContainsAny(prose, "0123456789") {
		return
	}
	for _, m := range mentions(Unpad(prose)) {
		if m.moment != nil {
			f.addMoment(*m.moment)
		}
		for _, r := range m.numbers {
			f.addNumber(r.value.String())
		}
	}
}
