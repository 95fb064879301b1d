-- Other data, on which no wrong query is right by luck: regions differ in size, the categories'
-- totals differ, some customers have only cancelled orders and one has no order at all.
INSERT INTO customers
SELECT n, CASE WHEN n <= 5 THEN 'Moscow' WHEN n <= 9 THEN 'Kazan' ELSE 'Tula' END
FROM generate_series(1, 12) n;

INSERT INTO orders
SELECT n, customer, date '2026-01-01' + n * 37 % 118,
       CASE WHEN customer IN (2, 7, 11) OR n % 9 = 0 THEN 'cancelled' ELSE 'completed' END, 0
FROM generate_series(1, 70) n, LATERAL (SELECT CASE WHEN n % 8 = 0 THEN 1 ELSE n % 11 + 1 END) c (customer);

INSERT INTO items
SELECT id, CASE WHEN id % 3 = 0 THEN 'Books' ELSE 'Electronics' END, id % 4 + 1, 90 + 17 * (id % 7) FROM orders
UNION ALL
SELECT id, 'Accessories', id % 3 + 1, 35 + 8 * (id % 6) FROM orders WHERE id % 5 <> 1
UNION ALL
SELECT id, 'Books', 2, 41 FROM orders WHERE id % 13 = 0;

UPDATE orders SET total = (SELECT sum(quantity * price) FROM items WHERE order_id = orders.id);

INSERT INTO returns
SELECT id, 'damaged' FROM orders WHERE id % 4 = 1
UNION ALL
SELECT id, 'incomplete' FROM orders WHERE id % 6 = 1;
