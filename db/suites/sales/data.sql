-- 6 customers in 3 regions, 48 orders in January to March 2026.
INSERT INTO customers
SELECT n, (ARRAY['Moscow', 'Kazan', 'Tula'])[(n - 1) % 3 + 1] FROM generate_series(1, 6) n;

INSERT INTO orders
SELECT n, (n - 1) % 6 + 1, make_date(2026, (n - 1) / 16 + 1, (n - 1) % 16 + 1),
       CASE WHEN n % 7 = 0 THEN 'cancelled' ELSE 'completed' END, 0
FROM generate_series(1, 48) n;

INSERT INTO items
SELECT id, CASE WHEN id % 2 = 1 THEN 'Electronics' ELSE 'Books' END, id % 3 + 1, 100 + 25 * (id % 5) FROM orders
UNION ALL
SELECT id, 'Accessories', 1, 50 + 10 * (id % 4) FROM orders;

UPDATE orders SET total = (SELECT sum(quantity * price) FROM items WHERE order_id = orders.id);

INSERT INTO returns
SELECT id, 'damaged' FROM orders WHERE id % 5 = 0
UNION ALL
SELECT id, 'incomplete' FROM orders WHERE id % 10 = 0;
