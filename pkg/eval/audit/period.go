package audit

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/proto/pb"
)

// period is a way of writing years, quarters or months. The pattern reads the same in Go and in PostgreSQL. It captures
// a year, a part of the year, or both.
type period struct {
	unit    string
	pattern *regexp.Regexp
	// A year has this many parts, and one period spans step of them.
	parts, step int
}

const (
	yearPattern = `^((?:1[89]|2[01])[0-9][0-9])`
	midnight    = `(?: 00:00:00.*)?$`
)

// periods has the longest first, since the first day of a year also starts a month.
var periods = []period{
	{"year", regexp.MustCompile(yearPattern + `()(?:-01-01` + midnight + `|$)`), 1, 1},
	{"quarter", regexp.MustCompile(yearPattern + `-(01|04|07|10)-01` + midnight), 12, 3},
	{"quarter", regexp.MustCompile(yearPattern + `[- ]?Q([1-4])$`), 4, 1},
	{"month", regexp.MustCompile(yearPattern + `[-/]?(0?[1-9]|1[0-2])(?:-01` + midnight + `|$)`), 12, 1},
	{"month", regexp.MustCompile(`^()(0?[1-9]|1[0-2])$`), 12, 1},
}

// number returns a period's place in time, in parts of a year.
func (p period) number(text string) int {
	match := p.pattern.FindStringSubmatch(text)
	year, _ := strconv.Atoi(match[1])
	part, _ := strconv.Atoi(match[2])
	return year*p.parts + part
}

// numberSQL is number as an expression.
func (p period) numberSQL(text *pg.Node) *pg.Node {
	return syntax.Build("concat('0', (regexp_match($1, $2))[1])::int * $3 + concat('0', (regexp_match($1, $2))[2])::int",
		text, syntax.Text(p.pattern.String()), integer(p.parts))
}

// aboutRecords finds a question that asks for the neighbouring row, whatever its period.
var aboutRecords = regexp.MustCompile(`(?i)\b(previous|preceding|prior|last|next|following) ` +
	`(recorded|available|reported|active|record|row|entry|\pL+ (on record|with (data|any)|in which|for which))\b`)

// periodSkipped finds LAG or LEAD over years, quarters or months of which some are missing.
func periodSkipped(b *block) string {
	if aboutRecords.MatchString(b.task.AllAsked()) {
		return ""
	}
	var calls []*pg.Node
	for _, s := range b.sites {
		keys := b.Window(s.GetFuncCall()).GetOrderClause()
		if name := functionName(s.Node); (name == "lag" || name == "lead") && len(keys) > 0 {
			// A query that fetches the neighbour's period knows that it may be any.
			if sqlOf(s.GetFuncCall().GetArgs()[0]) == sqlOf(keys[0].GetSortBy().GetNode()) {
				return ""
			}
			calls = append(calls, s.Node)
		}
	}
	for _, node := range calls {
		call, offset := node.GetFuncCall(), 1
		if len(call.GetArgs()) > 1 {
			offset = int(call.GetArgs()[1].GetAConst().GetIval().GetIval())
		}
		own := b.periodOf(node)
		if own == nil || offset == 0 {
			continue
		}
		other := callNode(&pg.FuncCall{
			Funcname: call.GetFuncname(), Args: []*pg.Node{own, integer(offset)}, Over: call.GetOver(),
		})
		pairs := slices.DeleteFunc(b.query(b.values(false, sampleRows, own, other)).GetRows(),
			func(row *pb.Row) bool { return row.GetCells()[0].GetNull() || row.GetCells()[1].GetNull() })
		p, gap := findGap(pairs, offset, strings.Contains(strings.ToLower(sqlOf(own)), "month"))
		if gap == nil {
			continue
		}
		missing := syntax.Build("NULL")
		if len(call.GetArgs()) > 2 {
			missing = call.GetArgs()[2]
		}
		if b.changesAnswer(b.replaceAll(node, syntax.Build("CASE WHEN abs($1 - $2) = $3 THEN $4 ELSE $5 END",
			p.numberSQL(own), p.numberSQL(other), integer(offset*p.step), node, missing))...) {
			return fmt.Sprintf("pairs %s with %s in %s(), because a %s between them has no row; "+
				"join on the %[4]s, or fill in the missing ones", day(gap[0]), day(gap[1]), functionName(node), p.unit)
		}
	}
	return ""
}

func day(text string) string {
	date, _, _ := strings.Cut(text, " 00:")
	return date
}

// periodOf returns the text of what a call's window is ordered by: one key, or a year and a month. Otherwise it is nil.
func (b *block) periodOf(call *pg.Node) *pg.Node {
	keys := b.Window(call.GetFuncCall()).GetOrderClause()
	first := keys[0].GetSortBy().GetNode()
	if len(keys) == 1 {
		return syntax.Build("$1::text", first)
	}
	switch second := keys[1].GetSortBy().GetNode(); {
	case len(keys) > 2:
		return nil
	case strings.Contains(strings.ToLower(sqlOf(second)), "quarter"):
		return syntax.Build("$1::text || '-Q' || $2::text", first, second)
	default:
		return syntax.Build("$1::text || '-' || $2::text", first, second)
	}
}

// findGap returns the kind of period that all pairs hold, and a pair that is further apart than offset. A series with a
// longer step throughout, such as a census, has no gap. Numbers up to 12 count only if they are called months.
func findGap(pairs []*pb.Row, offset int, calledMonth bool) (_ period, gap []string) {
	for i, p := range periods {
		if i == len(periods)-1 && !calledMonth || slices.ContainsFunc(pairs, func(row *pb.Row) bool {
			return !p.pattern.MatchString(row.Texts()[0]) || !p.pattern.MatchString(row.Texts()[1])
		}) {
			continue
		}
		distances := map[int]bool{}
		for _, row := range pairs {
			distance := p.number(row.Texts()[0]) - p.number(row.Texts()[1])
			distance = max(distance, -distance)
			if distances[distance] = true; gap == nil && distance > offset*p.step {
				gap = row.Texts()
			}
		}
		// Rows that share a period are events, and not a series.
		if distances[0] || len(distances) == 1 && len(pairs) > 2 {
			return p, nil
		}
		return p, gap
	}
	return period{}, nil
}
