-- Invented data for January 2025 to March 2026. Every choice is a hash of the number in the table
-- "seed", so each load gives the same rows, and another seed gives a twin.

-- A number from 0 to size - 1.
CREATE FUNCTION pick(topic text, n integer, size integer) RETURNS integer LANGUAGE sql STABLE AS $$
    SELECT ('x' || left(encode(sha256(convert_to(concat_ws('/', seed.value, topic, n), 'UTF8')), 'hex'), 7))::bit(28)::integer % size
    FROM seed
$$;

CREATE FUNCTION one_of(topic text, n integer, choices anyarray) RETURNS anyelement LANGUAGE sql STABLE AS $$
    SELECT choices[1 + pick(topic, n, cardinality(choices))]
$$;

INSERT INTO customers
SELECT n, 'Customer ' || lpad(n::text, 2, '0'),
       one_of('region', n, ARRAY['Moscow', 'Moscow', 'Moscow', 'Kazan', 'Kazan', 'Tula', 'Tula', 'Omsk', 'Omsk', NULL]),
       one_of('segment', n, ARRAY['consumer', 'consumer', 'business']),
       date '2024-05-01' + n * 7 + pick('signup', n, 7),
       CASE WHEN n > 8 AND pick('referred', n, 5) < 2 THEN 1 + pick('referrer', n, n / 3) END
FROM generate_series(1, 60) n;

INSERT INTO sellers
SELECT n, 'Seller ' || chr(64 + n), CASE WHEN n > 3 THEN 2 + pick('manager', n, n / 2) WHEN n > 1 THEN 1 END
FROM generate_series(1, 12) n;

-- Prices are coarse, so that they tie.
INSERT INTO products
SELECT n, name, (ARRAY['Books', 'Electronics', 'Garden', 'Kitchen', 'Toys'])[(n - 1) % 5 + 1], price,
       CASE WHEN pick('costed', n, 6) > 0 THEN price * (40 + pick('cost', n, 40)) / 100.0 END,
       pick('discontinued', n, 5) = 0
FROM (
    SELECT place::integer AS n, name, 20 * (1 + pick('price', place::integer, 8)) AS price
    FROM unnest(ARRAY[
        'Atlas', 'Headphones', 'Hose', 'Kettle', 'Kite', 'Cookbook', 'Keyboard', 'Rake', 'Skillet', 'Puzzle',
        'Dictionary', 'Speaker', 'Planter', 'Blender', 'Robot', 'Novel', 'Webcam', 'Shears', 'Teapot', 'Train set',
        'Almanac', 'Router', 'Lantern', 'Toaster', 'Yo-yo'
    ]) WITH ORDINALITY AS p (name, place)
) p;

-- A few customers and sellers have no order, and the later customers have few.
INSERT INTO orders
SELECT n, customer_id,
       CASE WHEN pick('assisted', n, 4) > 0 THEN 1 + (pick('seller', n, 10) + pick('idle sellers', 0, 12)) % 12 END,
       day, status, one_of('channel', n, ARRAY['web', 'web', 'app', 'phone']),
       one_of('shipping', n, ARRAY[0, 0, 5, 7.5, 12]),
       CASE WHEN status = 'completed' THEN day + 1 + pick('delivery', n, 6) + pick('delay', n, 3) * pick('distance', customer_id, 4) END,
       CASE WHEN status = 'completed' THEN one_of('rating', n, ARRAY[NULL, NULL, NULL, 1, 2, 3, 4, 4, 5, 5, 5]) END
FROM (
    SELECT n, c.id AS customer_id, first_day + pick('day', n, date '2026-04-01' - first_day) AS day,
           CASE WHEN pick('status', n, 100) < 14 THEN 'cancelled' WHEN pick('status', n, 100) < 22 THEN 'pending' ELSE 'completed' END AS status
    FROM (SELECT n, 1 + least(pick('buyer', n, 60), pick('other buyer', n, 60)) AS buyer FROM generate_series(1, 400) n OFFSET 0) o
    JOIN (SELECT id, greatest(signed_up, date '2025-01-01') AS first_day FROM customers WHERE pick('dormant', id, 14) > 0) c ON c.id = o.buyer
) o;

-- Two products are never ordered.
INSERT INTO order_lines
SELECT l.order_id, p.id, 1 + pick('quantity', key, 4),
       p.list_price - one_of('old price', key, ARRAY[0, 0, 0, 2, 5]),
       one_of('discount', key, ARRAY[NULL, NULL, NULL, NULL, 0.05, 0.10, 0.25])
FROM (
    SELECT DISTINCT id AS order_id, 1 + (pick('product', id * 10 + line, 23) + pick('idle products', 0, 25)) % 25 AS product_id
    FROM orders, generate_series(0, pick('lines', id, 4)) line
) l
JOIN products p ON p.id = l.product_id, LATERAL (SELECT l.order_id * 100 + p.id) k (key);

-- Most orders are paid at once, some in two halves, a few by half or not at all.
INSERT INTO payments
SELECT row_number() OVER (ORDER BY id, part), id, ordered_on + (part - 1) * 20 + pick('paid', id, 4),
       one_of('method', id * 10 + part, ARRAY['card', 'card', 'transfer', 'cash']),
       CASE WHEN plan > 12 THEN due WHEN part = 1 THEN round(due / 2, 2) ELSE due - round(due / 2, 2) END
FROM (
    SELECT o.id, o.ordered_on, pick('plan', o.id, 50) AS plan,
           o.shipping_fee + sum(l.quantity * l.unit_price * (1 - coalesce(l.discount, 0))) AS due
    FROM orders o JOIN order_lines l ON l.order_id = o.id
    WHERE o.status = 'completed' OR o.status = 'pending' AND pick('prepaid', o.id, 2) = 0
    GROUP BY o.id
) o, generate_series(1, CASE WHEN plan = 0 THEN 0 WHEN plan BETWEEN 2 AND 12 THEN 2 ELSE 1 END) part;

INSERT INTO returns
SELECT row_number() OVER (ORDER BY key, part), l.order_id, l.product_id, o.delivered_on + part * 3 + pick('returned', key, 20),
       CASE WHEN l.quantity = 4 THEN 1 + pick('returned units', key * 10 + part, 2) ELSE 1 END,
       one_of('reason', key * 10 + part, ARRAY['damaged', 'damaged', 'wrong item', 'late', NULL])
FROM order_lines l JOIN orders o ON o.id = l.order_id, LATERAL (SELECT l.order_id * 100 + l.product_id) k (key),
     generate_series(1, least(l.quantity, 1 + pick('returns', key, 2))) part
WHERE o.status = 'completed' AND pick('has return', key, 11) = 0;

DROP FUNCTION one_of, pick;
DROP TABLE seed;
