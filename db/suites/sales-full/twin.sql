-- Only the twin has an order before 2025: that of a customer who bought nothing since.
INSERT INTO orders
SELECT 401, min(id), NULL, '2024-12-16', 'completed', 'web', 0, '2024-12-19', NULL
FROM customers WHERE signed_up < '2024-12-16' AND id NOT IN (SELECT customer_id FROM orders WHERE status = 'completed');

INSERT INTO order_lines SELECT 401, id, 1, list_price, NULL FROM products WHERE id = (SELECT min(product_id) FROM order_lines);

INSERT INTO payments
SELECT (SELECT max(id) + 1 FROM payments), 401, '2024-12-16', 'card', unit_price FROM order_lines WHERE order_id = 401;
