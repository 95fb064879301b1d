CREATE TABLE customers (id int PRIMARY KEY, name text, region text, height int, place text, zip text, referrer int);
INSERT INTO customers VALUES
  (1, 'Ann', 'north', 180, '9', '01001', NULL), (2, 'Bob', 'north', NULL, '10', '20002', 1),
  (3, 'Dee', 'south', 190, '31', '30003', 1), (4, 'Ann', 'south', 170, '2', '04004', 2),
  (5, 'Eve', 'south', 160, '4', '50005', 2);
ALTER TABLE customers ADD fee int DEFAULT 2;

CREATE TABLE orders (id int PRIMARY KEY, customer_id int, status text, total numeric, placed timestamp, day date);
INSERT INTO orders VALUES
  (1, 1, 'Paid', 10, '2024-01-05 09:00', '2024-01-05'), (2, 1, 'Paid', 10, '2024-01-31 15:00', '2024-01-31'),
  (3, 2, 'Open', 30, '2024-02-10 12:00', '2024-02-10'), (4, 3, 'Paid', 45, '2024-04-02 08:00', '2024-04-02'),
  (5, 4, 'Paid', 70, '2024-05-20 10:00', '2024-05-20');
CREATE VIEW paid AS SELECT * FROM orders WHERE status = 'Paid';

CREATE TABLE items (id int PRIMARY KEY, order_id int, quantity int, price numeric);
INSERT INTO items VALUES (1, 1, 1, 4), (2, 1, 2, 3), (3, 2, 1, 10), (4, 3, 3, 10), (5, 4, 1, 45), (6, 5, 7, 10);

CREATE TABLE yearly (shop text, year int, amount int);
INSERT INTO yearly VALUES
  ('gap', 2018, 1), ('gap', 2019, 3), ('gap', 2021, 8), ('whole', 2019, 2), ('whole', 2020, 5), ('whole', 2021, 9),
  ('census', 1990, 1), ('census', 2000, 2), ('census', 2010, 4), ('census', 2020, 8);
