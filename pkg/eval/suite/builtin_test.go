package suite

import (
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"

	"github.com/masbench/masbench/pkg/testenv"
	"github.com/masbench/masbench/proto/pb"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func scriptText(t *testing.T, script Script) string {
	t.Helper()
	reader, err := script.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	text, err := io.ReadAll(reader)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// database is a suite's script, loaded into real PostgreSQL.
type database struct{ conn *pgx.Conn }

func loadDatabase(t *testing.T, script Script) database {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), testenv.Postgres(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.PgConn().Conn().Close() })
	if _, err := conn.Exec(t.Context(), scriptText(t, script)+";ANALYZE"); err != nil {
		t.Fatalf("%s: %v", script.Name, err)
	}
	return database{conn}
}

func loadWithTwin(t *testing.T, name string) (s *Suite, main, twin database) {
	t.Helper()
	s = mustLoad(t, name, Options{})
	db := s.Tasks[0].DB
	return s, loadDatabase(t, s.Setup[db]), loadDatabase(t, s.Setup[s.Twins[db][0]])
}

// rows returns a query's rows as sorted lines of text, with six decimals at most.
func (d database) rows(t *testing.T, sql string) []string {
	t.Helper()
	results, err := d.conn.PgConn().Exec(t.Context(), sql).ReadAll()
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	var lines []string
	for _, row := range results[0].Rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = string(cell)
			if whole, decimals, ok := strings.Cut(cells[i], "."); ok {
				cells[i] = strings.TrimSuffix(whole+"."+strings.TrimRight(decimals[:min(6, len(decimals))], "0"), ".")
			}
		}
		lines = append(lines, strings.Join(cells, " "))
	}
	slices.Sort(lines)
	return lines
}

func reference(t *testing.T, s *Suite, id string) string {
	t.Helper()
	i, err := s.Find(id)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(s.Tasks[i].References[0], "\n", " ")
}

// templateFor picks a template by the workflow's documented rule.
func templateFor(s *Suite, question string) (best *pb.Template) {
	for _, template := range s.Templates {
		lacksOne := slices.ContainsFunc(template.Keywords, func(entry string) bool {
			return !slices.ContainsFunc(strings.Split(entry, "|"), func(word string) bool {
				return strings.Contains(strings.ToLower(question), word)
			})
		})
		if !lacksOne && len(template.Keywords) > len(best.GetKeywords()) {
			best = template
		}
	}
	return best
}

func TestSales(t *testing.T) {
	s, main, twin := loadWithTwin(t, "sales")
	answers := map[string][]string{
		"T1": {"2026-01 4740", "2026-02 5405", "2026-03 5115"},
		"T2": {"Accessories 2710", "Books 6275", "Electronics 6275"},
		"T3": {"Kazan 513.571428", "Moscow 357.857142", "Tula 218.571428"},
		"T4": {"Kazan 2", "Moscow 2", "Tula 2"},
		"T5": {"Total 15260"},
		"T6": {"Kazan 0.142857", "Moscow 0.214285", "Tula 0.214285"},
	}
	if len(s.Tasks) != len(answers) || !s.BuiltIn {
		t.Fatalf("%d tasks, built in: %t", len(s.Tasks), s.BuiltIn)
	}
	for _, task := range s.Tasks {
		sql := task.References[0]
		if diff := cmp.Diff(answers[task.Id], main.rows(t, sql)); diff != "" {
			t.Errorf("%s: %s", task.Id, diff)
		}
		unfiltered := regexp.MustCompile(`(o\.)?status = 'completed'`).ReplaceAllString(sql, "true")
		if slices.Equal(twin.rows(t, sql), twin.rows(t, unfiltered)) {
			t.Errorf("%s without its status filter is right on the twin", task.Id)
		}
		template := templateFor(s, task.Question)
		if (template == nil) != (task.Id == "T6") {
			t.Fatalf("%s has the template %v", task.Id, template)
		}
		for _, db := range []database{main, twin} {
			if template != nil && (template.Chart != task.Chart || !slices.Equal(db.rows(t, template.Sql), db.rows(t, sql))) {
				t.Errorf("template %q does not answer %s", template.Name, task.Id)
			}
		}
	}
	totals := "SELECT count(DISTINCT value) FROM (" + reference(t, s, "T2") + ") t"
	if got := twin.rows(t, totals); got[0] != "3" {
		t.Errorf("T2 has %s different totals on the twin", got[0])
	}
	checkMistakes(t, s, []database{twin}, []mistake{
		{"T2", "i.category AS", "CASE i.category WHEN 'Books' THEN 'Electronics' WHEN 'Electronics' THEN 'Books' ELSE " +
			"i.category END AS"},
		{"T2", "i.quantity * i.price", "o.total"},
		{"T4", "DISTINCT c.id", "c.id"},
		{"T6", "DISTINCT order_id", "order_id"},
	})
}

// mistake is a slip that an edit of a task's reference stands for.
type mistake struct{ task, right, wrong string }

func checkMistakes(t *testing.T, s *Suite, databases []database, mistakes []mistake) {
	t.Helper()
	for _, m := range mistakes {
		sql := reference(t, s, m.task)
		wrong := strings.ReplaceAll(sql, m.right, m.wrong)
		if !slices.ContainsFunc(databases, func(db database) bool {
			return !slices.Equal(db.rows(t, sql), db.rows(t, wrong))
		}) {
			t.Errorf("%s is still right with %q for %q", m.task, m.wrong, m.right)
		}
	}
}

func TestSalesFull(t *testing.T) {
	s, main, twin := loadWithTwin(t, "sales-full")
	questions, answered := map[string]bool{}, 0
	// A status, a value, a period or a NULL test: every filter must matter on some database.
	filter := regexp.MustCompile(`[\w.]+ (= '\w+'|BETWEEN '[\d-]+' AND '2025-[\d-]+'|BETWEEN '2026-[\d-]+' AND ` +
		`'[\d-]+'|IS (NOT )?NULL)`)
	// These only spell out what a NULL does anyway.
	implied := []string{"p.unit_cost IS NOT NULL", "manager_id IS NOT NULL", "o.delivered_on IS NOT NULL"}
	for _, task := range s.Tasks {
		questions[task.Question] = true
		if len(task.Paraphrases) != 1 || !regexp.MustCompile(`\p{Cyrillic}`).MatchString(task.Paraphrases[0]) {
			t.Errorf("%s has no Russian paraphrase", task.Id)
		}
		if !hasTag(task, map[byte]string{'E': "easy", 'M': "medium", 'H': "hard"}[task.Id[0]]) {
			t.Errorf("%s has the tags %q", task.Id, task.Tags)
		}
		sql := task.References[0]
		first, second := main.rows(t, sql), twin.rows(t, sql)
		for _, rows := range [][]string{first, second} {
			if len(rows) == 0 || len(rows) > 25 || rows[0] == "" || rows[0] == "0" {
				t.Errorf("%s gives %q", task.Id, rows)
			}
		}
		if slices.Equal(first, second) {
			t.Errorf("%s has the same answer on the twin", task.Id)
		}
		for _, condition := range filter.FindAllString(sql, -1) {
			if !slices.Contains(implied, condition) {
				checkMistakes(t, s, []database{main, twin}, []mistake{{task.Id, condition, "true"}})
			}
		}
		if template := templateFor(s, task.Question); template != nil && template == templateFor(s, task.Paraphrases[0]) {
			uncaptioned := strings.Replace(template.Sql, "'Total' as caption,", "", 1)
			if slices.Equal(main.rows(t, uncaptioned), first) && slices.Equal(twin.rows(t, uncaptioned), second) {
				answered++
			}
		}
	}
	if len(questions) < 60 || len(questions) != len(s.Tasks) || answered != len(s.Templates) {
		t.Errorf("%d tasks, %d distinct questions, %d answered by the %d templates",
			len(s.Tasks), len(questions), answered, len(s.Templates))
	}
	checkMistakes(t, s, []database{main, twin}, []mistake{
		{"E8", "avg(rating)", "avg(coalesce(rating, 0))"},
		{"E11", "sum(quantity)", "count(*)"},
		{"E19", "coalesce(l.discount, 0)", "l.discount"},
		{"M4", "DISTINCT o.id", "o.id"},
		{"M7", "NOT EXISTS (SELECT 1 FROM orders o WHERE o.seller_id = s.id)", "id NOT IN (SELECT seller_id FROM orders)"},
		{"M8", "LEFT JOIN", "JOIN"},
		{"M9", "FROM products)", "FROM products) LIMIT 1"},
		{"M15", "IS DISTINCT FROM", "<>"},
		{"M18", "DISTINCT method", "method"},
		{"M23", "count(o.rating)", "count(*)"},
		{"H4", "(SELECT order_id, product_id, sum(quantity) AS units FROM returns GROUP BY 1, 2)", "(SELECT *, quantity AS " +
			"units FROM returns)"},
		{"H5", "coalesce(sum(amount), 0)", "sum(amount)"},
		{"H6", "LEFT JOIN", "JOIN"},
		{"H7", "percentile_cont", "percentile_disc"},
		{"H16", "LEFT JOIN", "JOIN"},
		{"H18", "LEFT JOIN", "JOIN"},
		{"H19", "rank()", "row_number()"},
		{"H22", "DISTINCT", ""},
	})

	again := loadDatabase(t, s.Setup[s.Tasks[0].DB])
	for _, table := range main.rows(t, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'") {
		if all := "TABLE " + table; !slices.Equal(main.rows(t, all), again.rows(t, all)) {
			t.Errorf("%s differs between two loads", table)
		}
	}
}

// Templates travel to workers, where no reference may be found.
func TestTemplatesDoNotQuoteReferences(t *testing.T) {
	plain := func(sql string) string { return strings.ToLower(strings.Join(strings.Fields(sql), " ")) }
	for _, name := range []string{"sales", "sales-full", write(t, "suite.yaml", string(Starter()))} {
		s := mustLoad(t, name, Options{})
		for _, task := range s.Tasks {
			for _, template := range s.Templates {
				if strings.Contains(plain(template.Sql), plain(task.References[0])) {
					t.Errorf("%s: template %q holds the reference of %s", name, template.Name, task.Id)
				}
			}
		}
	}
}
