package review

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/proto/pb"
)

// Answer is a table or a refusal that was graded wrong. Tables that differ only in form, such as in their columns'
// names or in a column that nobody asked for, are one answer, and so are all refusals.
type Answer struct {
	// Seq is a trial that gave it with the fewest columns, whose query is the best one to accept.
	Seq int32
	// NearMisses has the kinds that alone make it wrong. It is empty if it is plainly wrong.
	NearMisses []string
	// OnlyOnTwin is set if it matches on the task's own database.
	OnlyOnTwin bool

	key     uint64
	columns int
	// blank is set if it has only NULLs and zeros, and lacking if it has too few columns.
	blank, lacking bool
}

// last returns a trial's last candidate and its grade, or nils.
func last(trial *pb.Trial) (*pb.Candidate, *pb.Grade) {
	candidates, grades := trial.GetBoard().GetLog().GetCandidates(), trial.GetGrades()
	if len(candidates) == 0 || len(grades) != len(candidates) {
		return nil, nil
	}
	return candidates[len(candidates)-1], grades[len(grades)-1]
}

// AnswerOf returns the answer of a trial that failed on its table, its chart or its refusal, and nil for any other.
// Its results are stored in digests, so a change of them must raise analysis.DigestVersion.
func AnswerOf(trial *pb.Trial) *Answer {
	candidate, grade := last(trial)
	result, match := candidate.GetTable(), grade.GetMatch()
	switch outcome := trial.GetOutcome(); {
	case outcome == pb.Declined:
		return &Answer{Seq: trial.GetSeq(), key: xxhash.Sum64String(pb.Declined)}
	case outcome == pb.ShouldDecline:
	case match == nil || outcome != pb.WrongTable && outcome != pb.WrongChart:
		return nil
	}
	answer := &Answer{
		Seq: trial.GetSeq(), NearMisses: match.GetNearMisses(), OnlyOnTwin: match.GetTwin() != "",
		columns: len(result.GetColumns()), blank: table.Blank(result),
		lacking: match.GetTwin() == "" && slices.Contains(match.GetColumnMap(), -1),
	}
	switch {
	case match.GetCorrect():
		answer.NearMisses = []string{pb.NearChart}
	case answer.OnlyOnTwin:
		// Of what it gave there, every run has kept the reason.
		answer.key = xxhash.Sum64String(match.GetReason())
	default:
		answer.key = tableKey(candidate, match)
	}
	answer.key += xxhash.Sum64String(strings.Join(answer.NearMisses, " "))
	return answer
}

// Digest returns the answer in its stored form, which is nil for nil.
func (a *Answer) Digest() *pb.AnswerDigest {
	if a == nil {
		return nil
	}
	return &pb.AnswerDigest{
		NearMisses: a.NearMisses, OnlyOnTwin: a.OnlyOnTwin, Key: a.key, Columns: int32(a.columns), Blank: a.blank,
		Lacking: a.lacking,
	}
}

// AnswerIn is AnswerOf for a trial's digest.
func AnswerIn(trial *pb.Digest) *Answer {
	a := trial.GetAnswer()
	if a == nil {
		return nil
	}
	return &Answer{
		Seq: trial.GetSeq(), NearMisses: a.GetNearMisses(), OnlyOnTwin: a.GetOnlyOnTwin(), key: a.GetKey(),
		columns: int(a.GetColumns()), blank: a.GetBlank(), lacking: a.GetLacking(),
	}
}

// tableKey hashes the values that stand for the reference's, in any order of rows and columns.
func tableKey(candidate *pb.Candidate, match *pb.Match) uint64 {
	result := candidate.GetTable()
	key := uint64(table.Count(result))
	if table.IsHead(result) && table.Count(result) != table.Count(match.GetExpected()) {
		return key // The rows that were kept depend on their order.
	}
	var data, mapped []int
	for i := range result.GetColumns() {
		if isCaption(candidate, i) {
			continue
		}
		if data = append(data, i); slices.Contains(match.GetColumnMap(), int32(i)) {
			mapped = append(mapped, i)
		}
	}
	if len(mapped) == 0 {
		mapped = data
	}
	for _, row := range result.GetRows() {
		var cells uint64
		for _, i := range mapped {
			cells += xxhash.Sum64String(plainValue(row.GetCells()[i], result.GetColumns()[i].GetType()))
		}
		key += xxhash.Sum64String(strconv.FormatUint(cells, 36))
	}
	return key
}

// isCaption reports whether a column, beside others, holds one text that the query spells out.
func isCaption(candidate *pb.Candidate, column int) bool {
	rows := candidate.GetTable().GetRows()
	if len(rows) == 0 || len(rows[0].GetCells()) < 2 {
		return false
	}
	text := rows[0].GetCells()[column].GetText()
	return strings.Contains(candidate.GetSql(), "'"+text+"'") &&
		!slices.ContainsFunc(rows, func(row *pb.Row) bool { return row.GetCells()[column].GetText() != text })
}

// plainValue writes a cell so that its other forms, and its roundings for display, mostly come out the same.
func plainValue(cell *pb.Cell, typeName string) string {
	if cell.GetNull() {
		return "\x00"
	}
	if number, ok := table.ParseNumber(cell.GetText(), typeName); ok {
		switch {
		case number.Whole():
			return number.Text
		case math.Abs(number.Float) >= 10:
			return strconv.FormatFloat(math.Round(number.Float*10)/10, 'f', -1, 64)
		}
		return strconv.FormatFloat(number.Float, 'g', 3, 64)
	}
	if moment, ok := table.ParseMoment(cell.GetText()); ok {
		return fmt.Sprint("@", moment.Wall)
	}
	return table.NormalizeLabel(cell.GetText())
}
