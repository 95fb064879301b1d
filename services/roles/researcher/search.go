package researcher

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/runtime/metrics"
	"github.com/masbench/masbench/pkg/search"
	"github.com/masbench/masbench/pkg/search/docs"
)

type webSearch struct {
	Query       string `json:"query"`
	MaxResults  int    `json:"max_results"`
	PlanAdapted bool   `json:"plan_adapted"`
}

// queryKey is the same for queries that differ only in case, in punctuation around words, or in the order of words.
func queryKey(query string) string {
	words := strings.FieldsFunc(strings.ToLower(query), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsPunct(r) && r != '#'
	})
	slices.Sort(words)
	return strings.Join(slices.Compact(words), " ")
}

// askForSearch checks a query. A bad one costs its step, so that a model which repeats itself still comes to the
// report.
func askForSearch(_ context.Context, s *step, a webSearch) error {
	a.Query = textfmt.Line(a.Query)
	switch key := queryKey(a.Query); {
	case key == "":
		refuse(s, a.Query, "it is empty")
	case utf8.RuneCountInString(a.Query) > search.MaxQueryRunes:
		refuse(s, a.Query, fmt.Sprintf("it is longer than %d characters", search.MaxQueryRunes))
	case slices.Contains(s.Own.Queries, key):
		refuse(s, a.Query, "you have searched for that already")
	default:
		// Later queries may have to follow the sources into another language.
		if len(s.Own.Queries) == 0 {
			if err := inUsersLanguage(s, a.Query); err != nil {
				return err
			}
		}
		s.Own.Pending = &a
	}
	return nil
}

func refuse(s *step, query, why string) {
	text := fmt.Sprintf("The query %q was refused: %s.", textfmt.Clip(query, 80), why)
	s.Note("sent back", text)
	s.Record("%s", text)
}

func sourceOf(s *step, o Options) (search.Source, error) {
	if o.Source == Docs {
		return docs.Index{SQL: s.Env().SQL, Database: s.Brief.GetDatabase(), Base: o.DocsBase}, nil
	}
	return search.Web(o.Source, s.Env().Setting)
}

// runSearch makes the pending search. A failure that the model can do nothing about pauses the run, which keeps its
// steps.
func runSearch(ctx context.Context, s *step, o Options) error {
	source, err := sourceOf(s, o)
	if err != nil {
		return agent.Pause("%v for the researcher", err)
	}
	query, most := s.Own.Pending.Query, s.Own.Pending.MaxResults
	if most <= 0 || most > o.Results {
		most = o.Results
	}
	s.Note("search", query)
	began, waited := time.Now(), time.Duration(0)
	results, err := search.WithRetries(ctx, source, query, most, func(err error, pause time.Duration) {
		waited += pause
		s.Note("waiting", fmt.Sprintf("%v; trying again in %s", err, pause.Round(100*time.Millisecond)))
		s.Env().Metrics.Retries.WithLabelValues(s.Board.GetNext(), metrics.RetrySearch).Inc()
	})
	s.Spend(max(0, time.Since(began)-waited), waited)

	s.Own.Pending = nil
	switch kind := search.KindOf(err); {
	case err == nil:
		s.Own.Queries, s.Own.Failure = append(s.Own.Queries, queryKey(query)), ""
		noteResults(s, query, results)
	case kind == 0:
		return err
	// Once, the query may be to blame. Twice in a row, it is the source.
	case (kind == search.BadQuery || kind == search.EnginesFailed) && s.Own.Failure == "":
		s.Own.Failure = err.Error()
		s.Note("search failed", err.Error())
		s.Record("The search for %q failed, which does not mean that there is nothing to find: %v", query, err)
	default:
		return agent.Pause("the search failed: %v", err)
	}
	return nil
}

func noteResults(s *step, query string, results []search.Result) {
	if len(results) == 0 {
		s.Note("found", "nothing")
		s.Record("Searched for %q and found nothing. Try other words, or the language that the sources may be in.", query)
		return
	}
	var numbers []string
	for i, number := range s.Own.Evidence.add(results,
		evidenceLimit(s.Model().GetWire().GetContextTokens(), s.Limits().GetMaxOutputTokens())) {
		s.Note("found", fmt.Sprintf("[%d] %s", number, results[i].Title))
		numbers = append(numbers, fmt.Sprintf("[%d]", number))
	}
	s.Record("Searched for %q and found %s.", query, strings.Join(numbers, " "))
}
