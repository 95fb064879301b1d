CREATE TABLE depts (id int PRIMARY KEY, name text NOT NULL, city text, budget numeric(12,2));
INSERT INTO depts VALUES (1,'Sales','Oslo',500000),(2,'Support','Oslo',120000),(3,'Research','Bergen',NULL),(4,'Legal',NULL,90000),(5,'Archive','Tromso',10000);
CREATE TABLE staff (id int PRIMARY KEY, first_name text, last_name text, dept_id int REFERENCES depts, manager_id int, salary int, bonus numeric(8,2), hired date, grade text, zip text, rating real);
INSERT INTO staff VALUES
(1,'Ann','Lee',1,NULL,9000,500,'2015-03-01','10','01234',4.1),(2,'Bob','Ray',1,1,9000,NULL,'2016-07-15','9','5020',3.3),(3,'Cy','Fox',1,1,4100,120.5,'2016-07-15','2','5020',4.7),
(4,'Dee','Kim',2,1,5200,NULL,'2018-01-10','7','90210',NULL),(5,'Ann','Lee',2,4,5200,NULL,'2019-11-30','3','0150',2.9),(6,'Eli','Orr',2,4,3050,NULL,'2021-05-05','1','0150',3.9),
(7,'Fay','Poe',3,1,7700,900,'2021-06-06','8','7010',4.9),(8,'Gus','Ito',3,7,7700,75,'2022-02-02','8','7010',4.4),(9,'Hal','Yu',4,1,6100,NULL,'2024-09-09','6',NULL,3.1),(10,'Ivy','Ng',NULL,1,2500,NULL,'2024-10-01','1','0150',NULL),(11,'Jo','Wu',1,2,NULL,NULL,'2024-12-01','1','0150',NULL);
CREATE TABLE products (id int PRIMARY KEY, name text, sku text, category text, price numeric(8,2), weight real);
INSERT INTO products SELECT n, 'Item '||least(n,11), (n*37)::text, (ARRAY['tools','toys','books',NULL])[n%4+1], 5+n*3.35, n*0.1 FROM generate_series(1,12) n;
CREATE TABLE sales (id int PRIMARY KEY, staff_id int REFERENCES staff, sold_at timestamp, day date, kind text, amount numeric(10,2), fee real, channel text);
INSERT INTO sales SELECT n, n%8+1, timestamp '2023-01-03 10:00'+n*interval '97 hours', (timestamp '2023-01-03 10:00'+n*interval '97 hours')::date, CASE WHEN n%9=0 THEN 'R' ELSE 'S' END, 20+(n*n*7)%311+n*0.13, 1000.1*(n%7)+0.37, (ARRAY['web','shop','phone',NULL,'web'])[n%5+1] FROM generate_series(1,170) n;
DELETE FROM sales WHERE day BETWEEN '2023-06-01' AND '2023-07-31';
CREATE TABLE lines (sale_id int REFERENCES sales, product_id int REFERENCES products, qty int, PRIMARY KEY (sale_id, product_id));
INSERT INTO lines SELECT id, (id+k*3)%10+1, (id+k)%4+1 FROM sales, generate_series(0,2) k WHERE k<=id%3;
CREATE TABLE results (year int PRIMARY KEY, profit numeric);
INSERT INTO results VALUES (2017,10),(2018,125),(2020,2000),(2021,30000),(2022,45000);
CREATE VIEW best_paid AS SELECT * FROM staff WHERE salary IS NOT NULL ORDER BY salary DESC, id;
CREATE VIEW best_names AS SELECT first_name FROM best_paid;
CREATE VIEW in_sales AS SELECT * FROM staff WHERE dept_id=1;
CREATE VIEW growth AS SELECT year, profit/lag(profit) OVER (ORDER BY year) AS ratio FROM results;
