package catalog

import (
	"strings"
	"testing"
)

func TestAValueThatFewRowsHoldComesOnlyFromAPlainCategory(t *testing.T) {
	tool, _ := setUp(t, `
		CREATE TABLE socios AS SELECT n AS id,
			(ARRAY['Quiroga', 'Zabala', 'Urrutia', 'Ybarra', 'Olmedo'])[n % 5 + 1] AS apellido,
			CASE WHEN n <= 20 THEN 'Nowak' ELSE 'Wrona' || n % 9 END AS nazwisko,
			CASE WHEN n = 1 THEN 'raro' WHEN n <= 20 THEN 'activo' ELSE 'baja' END AS estado,
			CASE WHEN n = 1 THEN 'rare' ELSE 'usual' END AS status,
			CASE WHEN n = 1 THEN 'Zabala rang' WHEN n <= 4 THEN 'late' END AS reason
		FROM generate_series(1, 45) n;
		CREATE TABLE pedidos AS SELECT 1 AS socio FROM generate_series(1, 50);
		CREATE VIEW ventas AS SELECT apellido, status FROM pedidos JOIN socios ON id = socio;
		CREATE TABLE tallas (a text CHECK (a IN ('S', 'M')), b varchar(9) CHECK (b IN ('sí', 'más no')),
			c text CHECK (c <> ''), d text CHECK (d IN ('x', 'y') OR d > 'A'));
		INSERT INTO tallas VALUES ('S', 'sí', 'Olmedo', 'Olmedo')`)
	wantText(t, tool,
		`pedidos(socio int)`,
		`socios(id int, apellido text, nazwisko text, estado text ['activo','baja',...], `+
			`status text ['rare','usual'], reason text ['late',...])`,
		`tallas(a text ['S'], b varchar ['sí'], c text, d text)`,
		`view ventas(apellido text, status text ['rare'])`)
}

func TestANameThatOnlyResemblesACategoryGivesNoRareValue(t *testing.T) {
	for name := range strings.FieldsSeq(`kunden.genotype kunden.hiv_status kunden.hivStatus kunden.hivstatus
		kunden.cancer_type kunden.tumor_stage kunden.risk_category kunden.asylum_country kunden.gender kunden.grade
		kunden.dismissal_reason kunden.team_name kunden.source team.name teams.title class.name sales_group.name
		department.name genotypes.code hiv_statuses.label t.статус_вич t.вид_на_жительство t.страница группа.название`) {
		table, field, _ := strings.Cut(name, ".")
		r, c := &relation{name: table}, &column{name: field}
		if got := r.showable(c, []frequency{{"a", commonRows - 1}, {"b", 1}}); got != nil {
			t.Errorf("%s gives %v", name, got)
		}
	}
}

func TestATableOfOneRowAPersonGivesOnlyItsPlainCategories(t *testing.T) {
	tool, _ := setUp(t, `
		CREATE TABLE kunden AS SELECT 'BRCA1+' AS genotype, 'positive' AS hiv_status, 'open' AS account_status;
		CREATE TABLE team AS SELECT unnest(ARRAY['Haraldsen', 'Okonkwo']) AS name;
		CREATE TABLE payment_methods AS SELECT 'cash' AS name;
		CREATE TABLE patients AS SELECT 'positive' AS hiv_status, 'F' AS sex FROM generate_series(1, 10)`)
	wantText(t, tool,
		`kunden(genotype text, hiv_status text, account_status text ['open'])`,
		`patients(hiv_status text, sex text ['F'])`,
		`payment_methods(name text ['cash'])`,
		`team(name text)`)
}
