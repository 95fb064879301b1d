package docs

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/jackc/pgx/v5"
	"golang.org/x/text/unicode/norm"

	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/search"
	"github.com/masbench/masbench/proto/pb"
)

// The russian configuration stems Cyrillic words as Russian and Latin ones as English, so one index serves both.
const buildIndex = `
	CREATE TABLE passages AS SELECT id, path, title, body, prose, to_tsvector('russian', words) AS words FROM loaded;
	CREATE INDEX ON passages USING gin (words);
	CREATE UNIQUE INDEX ON passages (id);
	CREATE TABLE totals AS SELECT count(*)::float8 AS passages, avg(length(words))::float8 AS length FROM passages;
	DROP TABLE loaded`

// Fill builds the folder's index in an empty database.
func (f *Folder) Fill(ctx context.Context, conn *pgx.Conn) error {
	if _, err := conn.Exec(ctx,
		`CREATE UNLOGGED TABLE loaded (id int, path text, title text, body text, prose float8, words text)`); err != nil {
		return err
	}
	next, stop := iter.Pull(f.rows)
	defer stop()
	_, err := conn.CopyFrom(ctx, pgx.Identifier{"loaded"}, []string{"id", "path", "title", "body", "prose", "words"},
		pgx.CopyFromFunc(func() ([]any, error) {
			row, _ := next()
			return row, nil
		}))
	if err == nil {
		_, err = conn.Exec(ctx, buildIndex)
	}
	return err
}

func (f *Folder) rows(yield func([]any) bool) {
	id := 0
	for _, file := range f.files {
		page := readerFor(file.path)(file.text)
		title, _ := cut(cmp.Or(page.title, textfmt.Valid(path.Base(file.path))), 200)
		address := (&url.URL{Path: file.path}).EscapedPath()
		for _, p := range page.passages {
			id++
			prose := 1 - p.linked/float64(len(p.text))
			if !yield([]any{id, address, title, p.text, prose, words(title + " " + p.heading + " " + p.text)}) {
				return
			}
		}
	}
}

// words prepares text for PostgreSQL's parser, whose idea of letters and of case depends on the server's locale.
// A name such as work_mem counts as its parts and as a whole.
func words(text string) string {
	var out strings.Builder
	text = strings.ReplaceAll(strings.ToLower(norm.NFKC.String(text)), "ё", "е")
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool {
		return r != '_' && !unicode.In(r, unicode.L, unicode.Nd, unicode.M)
	}) {
		if strings.Contains(word, "_") {
			word = strings.ReplaceAll(word, "_", " ") + " " + strings.ReplaceAll(word, "_", "")
		}
		out.WriteString(word + " ")
	}
	return out.String()
}

// findPassages ranks by BM25 the passages that have any word of the query, since a question rarely has all its words
// in one place. It keeps the two best of each page. The query comes as hexadecimal digits, so it is never read as SQL.
const findPassages = `
	WITH asked AS (
		SELECT tsvector_to_array(to_tsvector('russian', convert_from(decode('%x', 'hex'), 'UTF8'))) AS terms
	), hits AS (
		SELECT id, path, prose, length(words) AS length, cardinality(positions) AS times,
			count(*) OVER (PARTITION BY lexeme) AS spread
		FROM passages, unnest(ts_filter(setweight(words, 'A', (SELECT terms FROM asked)), '{a}'))
		WHERE words @@ (SELECT array_to_string(terms, ' | ')::tsquery FROM asked)
	), scored AS (
		SELECT id, path, sum(prose * ln(1 + (passages - spread + 0.5) / (spread + 0.5))
			* times / (times + 1.2 * (0.5 + 0.5 * hits.length / totals.length))) AS score
		FROM hits, totals GROUP BY id, path
	), best AS (
		SELECT id, score
		FROM (SELECT *, row_number() OVER (PARTITION BY path ORDER BY score DESC, id) AS place FROM scored) AS placed
		WHERE place <= 2 ORDER BY score DESC, id LIMIT 2 * %d
	)
	SELECT path, title, body FROM best JOIN passages USING (id) ORDER BY score DESC, id`

// Index is a filled database, searched as the reader.
type Index struct {
	SQL      *sqltool.Tool
	Database *pb.Database
	// Base goes before a page's path to make its address.
	Base string
}

// Search implements search.Source.
func (x Index) Search(ctx context.Context, query string, limit int) ([]search.Result, error) {
	found, err := x.SQL.Query(ctx, x.Database, fmt.Sprintf(findPassages, words(query), limit),
		&pb.Limits{SqlTimeoutNanos: int64(time.Minute)})
	if err != nil {
		kind := search.Blocked
		if sqltool.Unavailable(err) {
			kind = search.Transient
		} else if fault := sqltool.AsQueryError(err); fault != nil && fault.Kind == sqltool.TooSlow {
			kind = search.BadQuery
		}
		return nil, search.Fail(kind, "cannot search the folder's index: %v", err)
	}
	var results []search.Result
	for _, row := range found.Table.GetRows() {
		address, title, body := x.Base+row.Cells[0].GetText(), row.Cells[1].GetText(), row.Cells[2].GetText()
		if seen := slices.IndexFunc(results, func(r search.Result) bool { return r.URL == address }); seen >= 0 {
			results[seen].Passages = append(results[seen].Passages, body)
		} else if len(results) < limit {
			results = append(results, search.Result{Title: title, URL: address, Passages: []string{body}})
		}
	}
	return results, nil
}
