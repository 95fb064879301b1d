package page

import (
	"fmt"
	"html/template"
	"net/url"
	"strconv"

	"github.com/masbench/masbench/pkg/report/summary"
)

// link returns the address of a section of the page under a filter, which is keys and values by turns.
// address.js reads it.
func link(section string, filter ...string) template.URL {
	address := "#" + section
	for i := 0; i < len(filter); i += 2 {
		address += "&" + filter[i] + "=" + url.QueryEscape(filter[i+1])
	}
	return template.URL(address) //nolint:gosec // A fragment, whose values are escaped.
}

// TrialsLink returns the fragment that lists a variant's trials of a task.
func TrialsLink(task, variant string) string {
	return string(link("trials", "task", task, "variant", variant))
}

// linkedTable is a table whose cells may lead to tasks or trials.
type linkedTable struct {
	summary.Table
	Cells [][][]span
	// Next is a link below the table, if it has one.
	Next span
}

// span is a cell's text, or a part of it.
type span struct {
	Text, Title string
	Link        template.URL
}

func plainTable(t summary.Table) linkedTable {
	linked := linkedTable{Table: t, Cells: make([][][]span, len(t.Rows))}
	for i, row := range t.Rows {
		for _, text := range row {
			linked.Cells[i] = append(linked.Cells[i], []span{{Text: text}})
		}
	}
	return linked
}

// Tags leads from a tag to its trials and its tasks, and from a rate to the variant's trials.
func (v view) Tags() linkedTable {
	t := plainTable(v.Tables.Tags)
	for _, row := range t.Cells {
		tag := row[0][0].Text
		row[0][0].Link, row[1][0].Link = link("trials", "tag", tag), link("task-grid", "tasks-tag", tag)
		for i, variant := range v.Variants {
			row[2+i][0].Link = link("trials", "tag", tag, "variant", variant.Name)
		}
	}
	return t
}

// HeadToHead leads from a pair's wins and losses to those tasks.
func (v view) HeadToHead() linkedTable {
	t := plainTable(v.Tables.Pairs)
	won := func(tasks int, ahead, behind string) span {
		if tasks == 0 {
			return span{Text: "0"}
		}
		return span{
			strconv.Itoa(tasks), fmt.Sprintf("Tasks where %s beats %s", ahead, behind),
			link("task-grid", "tasks-ahead", ahead, "tasks-behind", behind),
		}
	}
	for i, pair := range v.Pairs {
		t.Cells[i][summary.WinsColumn] = []span{
			won(pair.Wins, pair.A, pair.B), {Text: fmt.Sprintf(" / %d / ", pair.Ties)}, won(pair.Losses, pair.B, pair.A),
		}
	}
	return t
}

// Doubts leads from a task in doubt to its trials, and to the server's review.
func (v view) Doubts() linkedTable {
	t := plainTable(v.Tables.Doubts)
	t.Next = span{Text: "Review these tasks", Link: v.Frame.Review}
	for _, row := range t.Cells {
		row[0][0].Link = link("trials", "task", row[0][0].Text)
	}
	return t
}

// Decided leads from a decision to its task's trials, or to those that have the near miss that it accepts.
func (v view) Decided() linkedTable {
	t := plainTable(v.Tables.Decisions)
	for i, row := range t.Cells {
		if d := v.Decisions[i]; d.Task != "" {
			row[0][0].Link = link("trials", "task", d.Task)
		} else {
			row[0][0].Link = link("trials", "text", acceptedNearMiss+d.NearMiss)
		}
	}
	return t
}

// LeftOutTable leads from a count to the variant's trials that were left out.
func (v view) LeftOutTable() linkedTable {
	t := plainTable(v.Tables.LeftOut)
	for i, row := range t.Cells {
		row[0][0].Link = link("trials", "variant", v.LeftOut[i].Name, "outcome", "left out")
	}
	return t
}
