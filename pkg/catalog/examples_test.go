package catalog

import "testing"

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
