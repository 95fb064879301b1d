-- Valid but unusual queries, one a line, over pkg/eval/audit/testdata/shop.sql.
SELECT FROM orders
SELECT FROM orders ORDER BY total DESC LIMIT 1
SELECT count(*) FROM (SELECT FROM orders ORDER BY status LIMIT 2) t
TABLE orders ORDER BY 3 DESC LIMIT 2
VALUES (1, 'a'), (1, 'b'), (2, NULL) ORDER BY 1 LIMIT 1
VALUES (1, '9'), (1, '10'), (2, NULL) ORDER BY column2 DESC, column1 + 1 LIMIT 1
SELECT * FROM (VALUES (1, 2.5::real), (1, 3) ORDER BY column1 / 2 LIMIT 1) v (a, b)
(SELECT status FROM orders ORDER BY total LIMIT 1) UNION ALL (SELECT name FROM customers ORDER BY region DESC LIMIT 1) ORDER BY 1 DESC LIMIT 1
SELECT id FROM orders INTERSECT ALL (SELECT id FROM items EXCEPT VALUES (1)) ORDER BY id DESC OFFSET 1
SELECT sum(x) FROM (SELECT total x FROM orders UNION VALUES (10)) t
SELECT c.name, o.* FROM customers c, LATERAL (SELECT total FROM orders WHERE customer_id = c.id ORDER BY total DESC LIMIT 1) o
SELECT sum(c.fee), avg(n) FROM customers c LEFT JOIN LATERAL generate_series(1, c.id) WITH ORDINALITY g (n, i) ON true
SELECT sum(a) FROM ROWS FROM (generate_series(1, 2), json_to_record('{"x":1}') AS (x int)) r (a, b), orders
SELECT sum(generate_series) FROM generate_series(1, 3), (SELECT 1 UNION SELECT 2) u
SELECT sum(total), sum(j.price) FROM (orders JOIN items USING (id)) j, customers NATURAL JOIN (SELECT 1 AS fee2) f
SELECT sum(u.id) FROM orders JOIN items USING (id) AS u CROSS JOIN yearly y (a, b)
SELECT sum(o.total) FROM ONLY public.orders o TABLESAMPLE system (100) REPEATABLE (1), items
SELECT status, grouping(status), sum(total) / 3 FROM orders o JOIN items i ON i.order_id = o.id GROUP BY ROLLUP (1) ORDER BY 2 DESC LIMIT 1
SELECT name, sum(c.id) / 3 FROM customers c, items GROUP BY DISTINCT GROUPING SETS ((), (name, region), CUBE (place, (zip, fee))) ORDER BY grouping(name) LIMIT 2
SELECT name, max(place) FROM customers c, orders GROUP BY (name, region), () HAVING sum(DISTINCT total) > 1
SELECT sum(total::real) OVER "My window", lag(total) OVER (w ROWS 1 PRECEDING) FROM orders WINDOW "My window" AS (), w AS ("My window" ORDER BY day)
SELECT lead(amount, 1, 0) OVER "order", rank() OVER "order" FROM yearly WINDOW "order" AS (PARTITION BY shop ORDER BY year DESC)
SELECT lag(amount, year / 1000) OVER (ORDER BY (year, shop) GROUPS BETWEEN 1 PRECEDING AND 2 FOLLOWING EXCLUDE TIES) FROM yearly
SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY region ORDER BY fee DESC) r FROM customers) t WHERE r = 1
SELECT r FROM (SELECT row_number() OVER w r FROM customers JOIN items USING (id), generate_series(1, 2) WINDOW w AS (ORDER BY fee)) t WHERE r < 3
SELECT status, row_number() OVER (ORDER BY count(*) > 0) FROM orders GROUP BY ROLLUP (status)
SELECT DISTINCT ON (1, region) fee, (c).* FROM customers c ORDER BY 1, region, fee / 2 DESC LIMIT 1
SELECT DISTINCT ON (status) * FROM orders
SELECT DISTINCT ON (3) * FROM orders ORDER BY 3, total > 0
SELECT DISTINCT c.*, name FROM customers c JOIN orders o ON o.customer_id = c.id ORDER BY name DESC LIMIT 1
SELECT id FROM orders ORDER BY status DESC FETCH FIRST 2 ROWS WITH TIES
SELECT id FROM orders ORDER BY status OFFSET 2 ROWS FETCH NEXT (1 + 1) ROWS ONLY
SELECT id FROM orders ORDER BY status LIMIT ALL OFFSET 2
SELECT id FROM orders ORDER BY status LIMIT NULL OFFSET NULL
SELECT id FROM orders ORDER BY status LIMIT (SELECT count(*) / 2 FROM items)
SELECT id FROM (SELECT id FROM orders ORDER BY status LIMIT 9223372036854775807 OFFSET 2) t LIMIT 4294967297
SELECT id FROM (SELECT id FROM orders ORDER BY status LIMIT 1.5 OFFSET '1') t LIMIT 0
WITH RECURSIVE t (n) AS ((SELECT id FROM orders ORDER BY status LIMIT 1) UNION ALL SELECT n + 1 FROM t WHERE n < 5) SEARCH DEPTH FIRST BY n SET o CYCLE n SET c USING p SELECT sum(n) / 2 FROM t
WITH orders AS MATERIALIZED (TABLE orders ORDER BY status DESC LIMIT 2) SELECT * FROM (WITH orders AS (SELECT id FROM orders LIMIT 1) TABLE orders) t
SELECT (id, status), ROW(o.*), ARRAY[[id], [2]], (ARRAY[id, 2])[1:], ARRAY[]::int[], ROW() FROM orders o ORDER BY (status, 1) DESC LIMIT 2
SELECT o FROM orders o WHERE (id, total) > (1, 2) AND (id, status) NOT IN (SELECT id, name FROM customers) AND (id, 1) IN ((2, 1), (3, 1))
SELECT name FROM customers ORDER BY place COLLATE "C" USING >, (name COLLATE "C")::text USING OPERATOR(pg_catalog.<) NULLS FIRST LIMIT 1
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY total DESC), rank(1) WITHIN GROUP (ORDER BY o.id), count(*) FILTER (WHERE o.id > 1) FROM orders o, items
SELECT string_agg(DISTINCT name, ','), array_agg(id ORDER BY place DESC), concat(VARIADIC array_agg(zip)), make_interval(days => sum(fee)::int) FROM customers
SELECT id FROM customers WHERE 'Ann' IN (name, 'Bob') AND name NOT IN ('ann', '') AND '9' BETWEEN place AND zip OR '1' <= ANY (ARRAY[place])
SELECT id FROM customers WHERE place BETWEEN SYMMETRIC '31' AND '1' AND place NOT BETWEEN '5' AND '6' AND nullif(name, 'ann') IS DISTINCT FROM 'bob'
SELECT id FROM customers WHERE name LIKE 'a%' ESCAPE '!' OR name NOT SIMILAR TO 'b%' ESCAPE '!' OR name ILIKE ALL (ARRAY['a%']) OR 'ann' LIKE name
SELECT id FROM orders WHERE placed <= '2024-01-31' AND placed <= ALL ('{2024-01-31}') OR (day, day) OVERLAPS (placed, placed)
SELECT sum((id IN (SELECT referrer FROM customers))::int), count(height > 170 OR id = 1), sum((NOT id = 1)::int) FROM customers JOIN yearly ON true
SELECT (id = 1 OR height > 1) IS NULL, (id = 1) IN (true), (id = 1) BETWEEN (id = 2 AND true) AND true, (NOT id = 1) IS NOT DISTINCT FROM (id = 1 OR id = 2) FROM customers ORDER BY 1 LIMIT 1
SELECT (id = 1) = ANY (ARRAY[true]), (id = 1 OR true) IN (SELECT true), (coalesce(ARRAY[id]))[1], (CASE id WHEN 1 THEN ARRAY[1] END)[1], - (id / 2), (-1) ^ 2, (id IS NULL) IS TRUE FROM customers ORDER BY 1 LIMIT 1
SELECT extract(year FROM day), substring(status FROM 1 FOR 2), trim(BOTH 'P' FROM status), position('a' IN status), overlay(status PLACING 'x' FROM 1), (placed + interval '1' day) AT TIME ZONE 'UTC', greatest(id, 2), current_date > day, status IS NFC NORMALIZED, normalize(status, NFC) FROM orders ORDER BY 1 LIMIT 1
SELECT id FROM orders o WHERE EXISTS (SELECT FROM items WHERE order_id = o.id LIMIT 1) AND id <> ALL (SELECT referrer FROM customers UNION VALUES (9) LIMIT 9) OR ARRAY(SELECT id FROM items ORDER BY price LIMIT 3) @> ARRAY[id]
SELECT generate_series(1, id) / 2 AS "a ""b""", '' AS "select" FROM orders ORDER BY 1 DESC LIMIT 2
SELECT 1 / 2, sum(1), min('9'::text), 'a' ORDER BY 1 DESC LIMIT 1
SELECT B'1', 1.5::numeric(3, 1), 'a'::char(2), E'\\\'' FROM orders ORDER BY status DESC LIMIT 1
