name: sales-full
description: >
  Model-written questions of graded difficulty, each with a Russian paraphrase, on invented data with
  NULLs, ties and joins that multiply rows.

rules:
  - A line's value = quantity * unit_price * (1 - discount), with a NULL discount as 0. An order's value sums its lines, without shipping.
  - Revenue (the sum of line values), "sold" and "bought" count only completed orders, dated by ordered_on. Returns do not lower them.
  - Otherwise "orders" means any status, and "products" includes discontinued ones.
  - Show customers, sellers and products by name, and months as YYYY-MM.
  - Unless told otherwise, keep the group whose key is missing and leave that key as SQL NULL, with no text in its place. Omit groups with no rows, and skip NULLs in averages.
  - Where a question asks which has the "most" or the "highest" and gives no number of rows, return every row tied for first place.
  - A share is a fraction from 0 to 1. Never round.
  - Chart a series over time as line, everything else as bar.

tolerance: 0.000001  # typed, so a value that is rounded for display is wrong

database: sales_full
twins: [sales_full_twin]
setup:
  sales_full: [sales-full/schema.sql, "CREATE TABLE seed AS SELECT 1 AS value;", sales-full/data.sql]
  sales_full_twin:
    [sales-full/schema.sql, "CREATE TABLE seed AS SELECT 5 AS value;", sales-full/data.sql, sales-full/twin.sql]

tasks:
  - id: E1
    question: How many customers are in the business segment?
    paraphrases:
      - Сколько клиентов относится к сегменту business?
    tags: [easy]
    chart: bar
    sql: SELECT count(*) FROM customers WHERE segment = 'business'

  - id: E2
    question: How many orders are there in each status?
    paraphrases:
      - Сколько заказов в каждом статусе?
    tags: [easy]
    chart: bar
    sql: SELECT status, count(*) FROM orders GROUP BY 1

  - id: E3
    question: How many customers have no known region?
    paraphrases:
      - У скольких клиентов регион неизвестен?
    tags: [easy, nulls]
    chart: bar
    sql: SELECT count(*) FROM customers WHERE region IS NULL

  - id: E4
    question: What is the average list price in each product category, discontinued products included?
    paraphrases:
      - Какова средняя цена по прайс-листу в каждой категории товаров, включая снятые с продажи?
    tags: [easy]
    chart: bar
    sql: SELECT category, avg(list_price) FROM products GROUP BY 1

  - id: E5
    question: Which products are discontinued?
    paraphrases:
      - Какие товары сняты с продажи?
    tags: [easy]
    sql: SELECT name FROM products WHERE discontinued

  - id: E6
    question: What is the total amount paid with each payment method?
    paraphrases:
      - Какая общая сумма оплачена каждым способом оплаты?
    tags: [easy]
    chart: bar
    sql: SELECT method, sum(amount) FROM payments GROUP BY 1

  - id: E7
    question: How many orders were placed in each month of 2025?
    paraphrases:
      - Сколько заказов оформлено в каждом месяце 2025 года?
    tags: [easy, time]
    chart: line
    sql: |
      SELECT to_char(o.ordered_on, 'YYYY-MM'), count(*) FROM orders o
      WHERE o.ordered_on BETWEEN '2025-01-01' AND '2025-12-31' GROUP BY 1 ORDER BY 1

  - id: E8
    question: What is the average order rating in each channel?
    paraphrases:
      - Какова средняя оценка заказа в каждом канале?
    tags: [easy, nulls]
    chart: bar
    sql: SELECT channel, avg(rating) FROM orders GROUP BY 1

  - id: E9
    question: How many completed orders have no rating?
    paraphrases:
      - Сколько завершённых заказов осталось без оценки?
    tags: [easy, nulls]
    chart: bar
    sql: SELECT count(*) FROM orders WHERE status = 'completed' AND rating IS NULL

  - id: E10
    question: What is the sum of shipping fees on completed orders?
    paraphrases:
      - Какова сумма платы за доставку по завершённым заказам?
    tags: [easy]
    chart: bar
    sql: SELECT sum(shipping_fee) FROM orders WHERE status = 'completed'

  - id: E11
    question: How many units were returned for each reason?
    paraphrases:
      - Сколько единиц товара вернули по каждой причине?
    tags: [easy, nulls]
    chart: bar
    sql: SELECT reason, sum(quantity) FROM returns GROUP BY 1

  - id: E12
    question: On what date was the earliest cancelled order placed?
    paraphrases:
      - В какой день был оформлен самый ранний из отменённых заказов?
    tags: [easy, time]
    sql: SELECT min(ordered_on) FROM orders WHERE status = 'cancelled'

  - id: E13
    question: How many different customers placed an order in March 2026?
    paraphrases:
      - Сколько разных клиентов оформили заказ в марте 2026 года?
    tags: [easy]
    chart: bar
    sql: SELECT count(DISTINCT customer_id) FROM orders WHERE ordered_on BETWEEN '2026-03-01' AND '2026-03-31'

  - id: E14
    question: >-
      List the products with a list price above 100, most expensive first. Give the name and the list price.
    paraphrases:
      - >-
        Перечислите товары с ценой по прайс-листу выше 100, начиная с самых дорогих. Укажите название и цену.
    tags: [easy, ties]
    ordered: true
    sql: SELECT name, list_price FROM products WHERE list_price > 100 ORDER BY list_price DESC

  - id: E15
    question: How many customers are there in each region?
    paraphrases:
      - Сколько клиентов в каждом регионе?
    tags: [easy, nulls]
    chart: bar
    sql: SELECT region, count(*) FROM customers GROUP BY 1

  - id: E16
    question: How many self-service orders came through each channel?
    paraphrases:
      - Сколько заказов без участия продавца пришло через каждый канал?
    tags: [easy, nulls]
    chart: bar
    sql: SELECT channel, count(*) FROM orders WHERE seller_id IS NULL GROUP BY 1

  - id: E17
    question: What total amount of payments was received in each month of 2026?
    paraphrases:
      - Какая общая сумма платежей поступила в каждом месяце 2026 года?
    tags: [easy, time]
    chart: line
    sql: |
      SELECT to_char(paid_on, 'YYYY-MM'), sum(amount) FROM payments
      WHERE paid_on BETWEEN '2026-01-01' AND '2026-12-31' GROUP BY 1 ORDER BY 1

  - id: E18
    question: On average, how many days pass between placing an order and its delivery?
    paraphrases:
      - Сколько дней в среднем проходит от оформления заказа до его доставки?
    tags: [easy, time]
    chart: bar
    sql: SELECT avg(delivered_on - ordered_on) FROM orders

  - id: E19
    question: What is the total revenue?
    paraphrases:
      - Какова общая выручка?
    tags: [easy, nulls]
    chart: bar
    sql: |
      SELECT sum(l.quantity * l.unit_price * (1 - coalesce(l.discount, 0))) FROM orders o
      JOIN order_lines l ON l.order_id = o.id WHERE o.status = 'completed'

  - id: E20
    question: How many units were sold in each product category?
    paraphrases:
      - Сколько единиц товара продано в каждой категории?
    tags: [easy]
    chart: bar
    sql: |
      SELECT p.category, sum(l.quantity) FROM orders o JOIN order_lines l ON l.order_id = o.id
      JOIN products p ON p.id = l.product_id WHERE o.status = 'completed' GROUP BY 1

  - id: M1
    question: What is the revenue by month?
    paraphrases:
      - Какова выручка по месяцам?
    tags: [medium, time]
    chart: line
    sql: |
      SELECT to_char(o.ordered_on, 'YYYY-MM'), sum(l.quantity * l.unit_price * (1 - coalesce(l.discount, 0)))
      FROM orders o JOIN order_lines l ON l.order_id = o.id WHERE o.status = 'completed' GROUP BY 1 ORDER BY 1

  - id: M2
    question: What is the revenue by product category?
    paraphrases:
      - Какова выручка по категориям товаров?
    tags: [medium]
    chart: bar
    sql: |
      SELECT p.category, sum(l.quantity * l.unit_price * (1 - coalesce(l.discount, 0))) FROM orders o
      JOIN order_lines l ON l.order_id = o.id JOIN products p ON p.id = l.product_id
      WHERE o.status = 'completed' GROUP BY 1

  - id: M3
    question: What was the revenue of each customer region in 2025?
    paraphrases:
      - Какую выручку принёс каждый регион клиентов в 2025 году?
    tags: [medium, nulls]
    chart: bar
    sql: |
      SELECT c.region, sum(l.quantity * l.unit_price * (1 - coalesce(l.discount, 0))) FROM orders o
      JOIN order_lines l ON l.order_id = o.id JOIN customers c ON c.id = o.customer_id
      WHERE o.status = 'completed' AND o.ordered_on BETWEEN '2025-01-01' AND '2025-12-31' GROUP BY 1

  - id: M4
    question: What is the average value of a completed order in each channel?
    paraphrases:
      - Какова средняя стоимость завершённого заказа в каждом канале?
    tags: [medium, fan-out]
    chart: bar
    sql: |
      SELECT o.channel, sum(l.quantity * l.unit_price * (1 - coalesce(l.discount, 0))) / count(DISTINCT o.id)
      FROM orders o JOIN order_lines l ON l.order_id = o.id WHERE o.status = 'completed' GROUP BY 1

  - id: M5
    question: Which five customers brought the most revenue? Give the name and the revenue, highest first.
    paraphrases:
      - Какие пять клиентов принесли больше всего выручки? Укажите имя и выручку, по убыванию выручки.
    tags: [medium]
    chart: bar
    ordered: true
    sql: |
      SELECT c.name, sum(l.quantity * l.unit_price * (1 - coalesce(l.discount, 0))) AS revenue FROM orders o
      JOIN order_lines l ON l.order_id = o.id JOIN customers c ON c.id = o.customer_id
      WHERE o.status = 'completed' GROUP BY 1 ORDER BY revenue DESC LIMIT 5

  - id: M6
    question: Which customers have never placed an order?
    paraphrases:
      - Какие клиенты ни разу не оформляли заказ?
    tags: [medium]
    sql: SELECT name FROM customers c WHERE NOT EXISTS (SELECT 1 FROM orders o WHERE o.customer_id = c.id)

  - id: M7
    question: Which sellers have no orders at all?
    paraphrases:
      - У каких продавцов нет ни одного заказа?
    tags: [medium, nulls]
    sql: SELECT name FROM sellers s WHERE NOT EXISTS (SELECT 1 FROM orders o WHERE o.seller_id = s.id)

  - id: M8
    question: How many completed orders does each seller have? List every seller, with 0 for those who have none.
    paraphrases:
      - >-
        Сколько завершённых заказов у каждого продавца? Перечислите всех продавцов, указав 0 для тех, у кого их
        нет.
    tags: [medium, nulls]
    chart: bar
    sql: |
      SELECT s.name, count(o.id) FROM sellers s LEFT JOIN orders o ON o.seller_id = s.id
      AND o.status = 'completed' GROUP BY 1

  - id: M9
    question: Which products have the highest list price?
    paraphrases:
      - У каких товаров самая высокая цена по прайс-листу?
    tags: [medium, ties]
    sql: SELECT name FROM products WHERE list_price = (SELECT max(list_price) FROM products)

  - id: M10
    question: What share of orders was cancelled in each customer segment?
    paraphrases:
      - Какая доля заказов отменена в каждом сегменте клиентов?
    tags: [medium]
    chart: bar
    sql: |
      SELECT c.segment, avg((o.status = 'cancelled')::int) FROM orders o
      JOIN customers c ON c.id = o.customer_id GROUP BY 1

  - id: M11
    question: What share of completed orders has at least one return, in each channel?
    paraphrases:
      - Какая доля завершённых заказов в каждом канале имеет хотя бы один возврат?
    tags: [medium, fan-out]
    chart: bar
    sql: |
      SELECT o.channel, avg((EXISTS (SELECT 1 FROM returns r WHERE r.order_id = o.id))::int) FROM orders o
      WHERE o.status = 'completed' GROUP BY 1

  - id: M12
    question: What is the sum of shipping fees on completed orders that contain a product of the Books category?
    paraphrases:
      - Какова сумма платы за доставку по завершённым заказам, в которых есть товар категории Books?
    tags: [medium, fan-out]
    chart: bar
    sql: |
      SELECT sum(o.shipping_fee) FROM orders o WHERE o.status = 'completed' AND o.id IN (SELECT l.order_id
      FROM order_lines l JOIN products p ON p.id = l.product_id WHERE p.category = 'Books')

  - id: M13
    question: How many different customers bought from each product category in 2026?
    paraphrases:
      - Сколько разных клиентов купили товары каждой категории в 2026 году?
    tags: [medium, fan-out]
    chart: bar
    sql: |
      SELECT p.category, count(DISTINCT o.customer_id) FROM orders o JOIN order_lines l ON l.order_id = o.id
      JOIN products p ON p.id = l.product_id WHERE o.status = 'completed'
      AND o.ordered_on BETWEEN '2026-01-01' AND '2026-12-31' GROUP BY 1

  - id: M14
    question: >-
      What is the average discount per order line in each product category, over orders of any status? Count a
      line with no discount as 0.
    paraphrases:
      - >-
        Какова средняя скидка на строку заказа в каждой категории товаров, по заказам в любом статусе? Строку
        без скидки считайте за 0.
    tags: [medium, nulls]
    chart: bar
    sql: |
      SELECT p.category, avg(coalesce(l.discount, 0)) FROM order_lines l JOIN products p ON p.id = l.product_id
      GROUP BY 1

  - id: M15
    question: How many returns were not for the reason 'damaged'? Count those with no reason too.
    paraphrases:
      - Сколько возвратов сделано не по причине 'damaged'? Возвраты без причины тоже считайте.
    tags: [medium, nulls]
    chart: bar
    sql: SELECT count(*) FROM returns WHERE reason IS DISTINCT FROM 'damaged'

  - id: M16
    question: Which customers directly referred at least two others? Give the name and the number referred.
    paraphrases:
      - Какие клиенты лично привели не менее двух других? Укажите имя и число приведённых клиентов.
    tags: [medium]
    chart: bar
    sql: |
      SELECT a.name, count(*) FROM customers a JOIN customers b ON b.referred_by = a.id GROUP BY 1
      HAVING count(*) >= 2

  - id: M17
    question: List every seller's name with the name of their direct manager, or SQL NULL if they have none.
    paraphrases:
      - >-
        Выведите имя каждого продавца и имя его непосредственного руководителя или SQL NULL, если руководителя нет.
    tags: [medium, nulls]
    sql: SELECT s.name, m.name AS manager FROM sellers s LEFT JOIN sellers m ON m.id = s.manager_id

  - id: M18
    question: How many orders were paid with more than one payment method?
    paraphrases:
      - Сколько заказов оплачено более чем одним способом?
    tags: [medium, fan-out]
    chart: bar
    sql: SELECT count(*) FROM (SELECT order_id FROM payments GROUP BY 1 HAVING count(DISTINCT method) > 1) mixed

  - id: M19
    question: What was the revenue in each quarter of 2025? Give the quarter as a number from 1 to 4.
    paraphrases:
      - Какой была выручка в каждом квартале 2025 года? Квартал укажите числом от 1 до 4.
    tags: [medium, time]
    chart: line
    sql: |
      SELECT extract(quarter FROM o.ordered_on), sum(l.quantity * l.unit_price * (1 - coalesce(l.discount, 0)))
      FROM orders o JOIN order_lines l ON l.order_id = o.id WHERE o.status = 'completed'
      AND o.ordered_on BETWEEN '2025-01-01' AND '2025-12-31' GROUP BY 1 ORDER BY 1

  - id: M20
    question: >-
      What is the gross profit by product category? It is revenue minus the cost of the units sold. Leave out
      products whose cost is unknown.
    paraphrases:
      - >-
        Какова валовая прибыль по категориям товаров? Это выручка минус себестоимость проданных единиц. Товары с
        неизвестной себестоимостью не учитывайте.
    tags: [medium, nulls]
    chart: bar
    sql: |
      SELECT p.category, sum(l.quantity * l.unit_price * (1 - coalesce(l.discount, 0)) - l.quantity * p.unit_cost)
      FROM orders o JOIN order_lines l ON l.order_id = o.id JOIN products p ON p.id = l.product_id
      WHERE o.status = 'completed' AND p.unit_cost IS NOT NULL GROUP BY 1

  - id: M21
    question: What share of delivered orders took more than 7 days to arrive, in each customer region?
    paraphrases:
      - Какая доля доставленных заказов шла дольше 7 дней, в каждом регионе клиентов?
    tags: [medium, nulls, time]
    chart: bar
    sql: |
      SELECT c.region, avg((o.delivered_on - o.ordered_on > 7)::int) FROM orders o
      JOIN customers c ON c.id = o.customer_id WHERE o.delivered_on IS NOT NULL GROUP BY 1

  - id: M22
    question: Which products have a list price above the average list price of their own category?
    paraphrases:
      - У каких товаров цена по прайс-листу выше средней цены по прайс-листу в их категории?
    tags: [medium]
    sql: |
      SELECT name FROM products p WHERE list_price > (SELECT avg(list_price) FROM products
      WHERE category = p.category)

  - id: M23
    question: Which sellers have at least 15 rated orders? Give the name and the average rating, best first.
    paraphrases:
      - У каких продавцов не менее 15 заказов с оценкой? Укажите имя и среднюю оценку, начиная с лучшей.
    tags: [medium, nulls]
    chart: bar
    ordered: true
    sql: |
      SELECT s.name, avg(o.rating) AS rating FROM sellers s JOIN orders o ON o.seller_id = s.id GROUP BY 1
      HAVING count(o.rating) >= 15 ORDER BY 2 DESC

  - id: M24
    question: What revenue came from orders placed on a Saturday or a Sunday?
    paraphrases:
      - Какую выручку принесли заказы, оформленные в субботу или воскресенье?
    tags: [medium, time]
    chart: bar
    sql: |
      SELECT sum(l.quantity * l.unit_price * (1 - coalesce(l.discount, 0))) FROM orders o
      JOIN order_lines l ON l.order_id = o.id WHERE o.status = 'completed'
      AND extract(isodow FROM o.ordered_on) IN (6, 7)

  - id: H1
    question: For each month of 2025, what is the cumulative revenue from 1 January to the end of that month?
    paraphrases:
      - Какова выручка нарастающим итогом с 1 января на конец каждого месяца 2025 года?
    tags: [hard, time]
    chart: line
    sql: |
      SELECT month, sum(revenue) OVER (ORDER BY month)
      FROM (SELECT to_char(o.ordered_on, 'YYYY-MM') AS month, sum(l.quantity * l.unit_price * (1 - coalesce(l.discount, 0))) AS revenue
      FROM orders o JOIN order_lines l ON l.order_id = o.id WHERE o.status = 'completed'
      AND o.ordered_on BETWEEN '2025-01-01' AND '2025-12-31' GROUP BY 1) monthly ORDER BY 1

  - id: H2
    question: >-
      For January, February and March 2026, what is the month's revenue minus the revenue of the month before?
    paraphrases:
      - >-
        Для января, февраля и марта 2026 года: чему равна выручка месяца минус выручка предыдущего месяца?
    tags: [hard, time]
    chart: line
    sql: |
      WITH monthly AS (SELECT to_char(o.ordered_on, 'YYYY-MM') AS month, sum(l.quantity * l.unit_price * (1 - coalesce(l.discount, 0))) AS revenue
      FROM orders o JOIN order_lines l ON l.order_id = o.id WHERE o.status = 'completed' GROUP BY 1)
      SELECT month, change FROM (SELECT month, revenue - lag(revenue) OVER (ORDER BY month) AS change
      FROM monthly) changes WHERE month >= '2026-01' ORDER BY 1

  - id: H3
    question: Which product sold the most units in each category? Give the category, the product and its units.
    paraphrases:
      - >-
        Какой товар в каждой категории продан в наибольшем числе единиц? Укажите категорию, товар и число
        единиц.
    tags: [hard, ties]
    sql: |
      SELECT category, name, units FROM (SELECT p.category, p.name, sum(l.quantity) AS units,
      rank() OVER (PARTITION BY p.category ORDER BY sum(l.quantity) DESC) AS place FROM orders o
      JOIN order_lines l ON l.order_id = o.id JOIN products p ON p.id = l.product_id
      WHERE o.status = 'completed' GROUP BY 1, 2) ranked WHERE place = 1

  - id: H4
    question: For each product category, what share of the units sold was returned?
    paraphrases:
      - Какую долю проданных единиц вернули в каждой категории товаров?
    tags: [hard, fan-out]
    chart: bar
    sql: |
      SELECT p.category, sum(coalesce(r.units, 0)) / sum(l.quantity) FROM orders o
      JOIN order_lines l ON l.order_id = o.id JOIN products p ON p.id = l.product_id
      LEFT JOIN (SELECT order_id, product_id, sum(quantity) AS units FROM returns
      GROUP BY 1, 2) r ON r.order_id = l.order_id AND r.product_id = l.product_id WHERE o.status = 'completed'
      GROUP BY 1

  - id: H5
    question: >-
      Which completed orders are not fully paid? An order is due its value plus its shipping fee. Give the
      order id and the amount still owed.
    paraphrases:
      - >-
        Какие завершённые заказы оплачены не полностью? К оплате причитается стоимость заказа плюс плата за
        доставку. Укажите id заказа и оставшийся долг.
    tags: [hard, fan-out, nulls]
    sql: |
      SELECT id, owed
      FROM (SELECT o.id, o.shipping_fee + sum(l.quantity * l.unit_price * (1 - coalesce(l.discount, 0)))
      - (SELECT coalesce(sum(amount), 0) FROM payments WHERE order_id = o.id) AS owed FROM orders o
      JOIN order_lines l ON l.order_id = o.id WHERE o.status = 'completed' GROUP BY o.id) balances
      WHERE owed > 0

  - id: H6
    question: For each customer segment, give the revenue and the total amount paid on completed orders.
    paraphrases:
      - Для каждого сегмента клиентов укажите выручку и общую сумму платежей по завершённым заказам.
    tags: [hard, fan-out]
    sql: |
      SELECT c.segment, sum(v.value) AS revenue, sum(m.paid) AS paid FROM orders o
      JOIN customers c ON c.id = o.customer_id
      JOIN (SELECT l.order_id, sum(l.quantity * l.unit_price * (1 - coalesce(l.discount, 0))) AS value
      FROM order_lines l GROUP BY 1) v ON v.order_id = o.id LEFT JOIN (SELECT order_id, sum(amount) AS paid
      FROM payments GROUP BY 1) m ON m.order_id = o.id WHERE o.status = 'completed' GROUP BY 1

  - id: H7
    question: >-
      What is the median value of a completed order in each customer segment? For an even count, take the mean
      of the middle two.
    paraphrases:
      - >-
        Какова медианная стоимость завершённого заказа в каждом сегменте клиентов? При чётном числе заказов
        возьмите среднее двух средних значений.
    tags: [hard]
    chart: bar
    sql: |
      SELECT segment, percentile_cont(0.5) WITHIN GROUP (ORDER BY value)
      FROM (SELECT c.segment, sum(l.quantity * l.unit_price * (1 - coalesce(l.discount, 0))) AS value
      FROM orders o JOIN order_lines l ON l.order_id = o.id JOIN customers c ON c.id = o.customer_id
      WHERE o.status = 'completed' GROUP BY c.segment, o.id) totals GROUP BY 1

  - id: H8
    question: >-
      For each month of 2025, how many customers placed their first completed order in it? Leave out months
      with none.
    paraphrases:
      - >-
        Сколько клиентов оформили свой первый завершённый заказ в каждом месяце 2025 года? Месяцы без таких
        клиентов не показывайте.
    tags: [hard, time]
    chart: line
    sql: |
      SELECT to_char(first_day, 'YYYY-MM'), count(*) FROM (SELECT min(ordered_on) AS first_day FROM orders
      WHERE status = 'completed' GROUP BY customer_id) firsts
      WHERE first_day BETWEEN '2025-01-01' AND '2025-12-31' GROUP BY 1 ORDER BY 1

  - id: H9
    question: Which customers bought something in 2025 but nothing in 2026?
    paraphrases:
      - Какие клиенты что-то купили в 2025 году, но ничего не купили в 2026-м?
    tags: [hard, time]
    sql: |
      SELECT c.name FROM orders o JOIN customers c ON c.id = o.customer_id WHERE o.status = 'completed'
      GROUP BY 1 HAVING bool_or(extract(year FROM o.ordered_on) = 2025)
      AND NOT bool_or(extract(year FROM o.ordered_on) = 2026)

  - id: H10
    question: Which business customers have bought from every product category?
    paraphrases:
      - Какие клиенты сегмента business покупали товары всех категорий?
    tags: [hard]
    sql: |
      SELECT c.name FROM orders o JOIN order_lines l ON l.order_id = o.id
      JOIN products p ON p.id = l.product_id JOIN customers c ON c.id = o.customer_id
      WHERE o.status = 'completed' AND c.segment = 'business' GROUP BY 1
      HAVING count(DISTINCT p.category) = (SELECT count(DISTINCT category) FROM products)

  - id: H11
    question: For each seller who manages anyone, how many sellers are below them, directly or at any depth?
    paraphrases:
      - >-
        Для каждого продавца, у которого есть подчинённые: сколько продавцов подчиняется ему напрямую или через
        любое число уровней?
    tags: [hard]
    chart: bar
    sql: |
      WITH RECURSIVE below (boss, id) AS (SELECT manager_id, id FROM sellers WHERE manager_id IS NOT NULL
      UNION ALL SELECT b.boss, s.id FROM below b JOIN sellers s ON s.manager_id = b.id) SELECT s.name, count(*)
      FROM below b JOIN sellers s ON s.id = b.boss GROUP BY 1

  - id: H12
    question: Which products have the second-highest distinct list price? Give the name and the price.
    paraphrases:
      - У каких товаров вторая по величине цена среди различных цен прайс-листа? Укажите название и цену.
    tags: [hard, ties]
    sql: |
      SELECT name, list_price FROM products WHERE list_price = (SELECT max(list_price) FROM products
      WHERE list_price < (SELECT max(list_price) FROM products))

  - id: H13
    question: What share of the total revenue does each channel bring?
    paraphrases:
      - Какую долю общей выручки приносит каждый канал?
    tags: [hard]
    chart: bar
    sql: |
      SELECT channel, revenue / sum(revenue) OVER ()
      FROM (SELECT o.channel, sum(l.quantity * l.unit_price * (1 - coalesce(l.discount, 0))) AS revenue
      FROM orders o JOIN order_lines l ON l.order_id = o.id WHERE o.status = 'completed' GROUP BY 1) channels

  - id: H14
    question: >-
      What is the average number of days between a customer's consecutive completed orders? Pool the gaps of
      all customers; two orders on one day are a gap of 0.
    paraphrases:
      - >-
        Сколько дней в среднем проходит между соседними завершёнными заказами одного клиента? Усредните все
        промежутки всех клиентов вместе; два заказа в один день дают промежуток 0.
    tags: [hard, time]
    chart: bar
    sql: |
      SELECT avg(gap)
      FROM (SELECT ordered_on - lag(ordered_on) OVER (PARTITION BY customer_id ORDER BY ordered_on) AS gap
      FROM orders WHERE status = 'completed') gaps

  - id: H15
    question: >-
      Which pair of products appears together in the most completed orders? Give one row a pair: the
      alphabetically earlier name, the later name and the number of orders.
    paraphrases:
      - >-
        Какая пара товаров чаще всего встречается вместе в завершённых заказах? Одна строка на пару: первое по
        алфавиту название, второе название и число заказов.
    tags: [hard, ties]
    sql: |
      WITH sold AS (SELECT o.id, p.name FROM orders o JOIN order_lines l ON l.order_id = o.id
      JOIN products p ON p.id = l.product_id
      WHERE o.status = 'completed'), pairs AS (SELECT a.name AS first, b.name AS second, count(*) AS together
      FROM sold a JOIN sold b ON a.id = b.id AND a.name < b.name GROUP BY 1, 2) SELECT first, second, together
      FROM pairs WHERE together = (SELECT max(together) FROM pairs)

  - id: H16
    question: >-
      For each day from 1 to 14 February 2026, how many completed orders were placed? Give every date, with 0
      for a day that has none.
    paraphrases:
      - >-
        Сколько завершённых заказов оформлено в каждый день с 1 по 14 февраля 2026 года? Выведите все даты,
        указав 0 для дней без заказов.
    tags: [hard, time, nulls]
    chart: line
    sql: |
      SELECT date '2026-02-01' + n AS day, count(o.id) FROM generate_series(0, 13) n
      LEFT JOIN orders o ON o.ordered_on = date '2026-02-01' + n AND o.status = 'completed'
      GROUP BY 1 ORDER BY 1

  - id: H17
    question: >-
      What is the value of the returned units in each product category, at the price actually charged after
      the discount?
    paraphrases:
      - >-
        Какова стоимость возвращённых единиц в каждой категории товаров по фактической цене с учётом скидки?
    tags: [hard, fan-out]
    chart: bar
    sql: |
      SELECT p.category, sum(r.quantity * l.unit_price * (1 - coalesce(l.discount, 0))) FROM returns r
      JOIN order_lines l ON l.order_id = r.order_id AND l.product_id = r.product_id
      JOIN products p ON p.id = l.product_id GROUP BY 1

  - id: H18
    question: >-
      What is the average revenue per customer in each segment? Count every customer, with 0 for those who
      bought nothing.
    paraphrases:
      - >-
        Какова средняя выручка на клиента в каждом сегменте? Учитывайте всех клиентов, считая 0 для тех, кто
        ничего не купил.
    tags: [hard, nulls]
    chart: bar
    sql: |
      SELECT c.segment, sum(l.quantity * l.unit_price * (1 - coalesce(l.discount, 0))) / count(DISTINCT c.id)
      FROM customers c LEFT JOIN orders o ON o.customer_id = c.id AND o.status = 'completed'
      LEFT JOIN order_lines l ON l.order_id = o.id GROUP BY 1

  - id: H19
    question: >-
      In each known region, which customer has the most completed orders? Give the region, the customer and
      the number of orders.
    paraphrases:
      - >-
        У какого клиента больше всего завершённых заказов в каждом известном регионе? Укажите регион, клиента и
        число заказов.
    tags: [hard, ties, nulls]
    sql: |
      SELECT region, name, orders FROM (SELECT c.region, c.name, count(*) AS orders,
      rank() OVER (PARTITION BY c.region ORDER BY count(*) DESC) AS place FROM orders o
      JOIN customers c ON c.id = o.customer_id WHERE o.status = 'completed' AND c.region IS NOT NULL
      GROUP BY 1, 2) ranked WHERE place = 1

  - id: H20
    question: >-
      Of the customers who bought in January to March 2025, what share also bought in January to March 2026?
    paraphrases:
      - Какая доля клиентов, покупавших в январе — марте 2025 года, покупала и в январе — марте 2026 года?
    tags: [hard, time]
    chart: bar
    sql: |
      SELECT avg(later::int) FROM (SELECT bool_or(ordered_on BETWEEN '2025-01-01' AND '2025-03-31') AS earlier,
      bool_or(ordered_on BETWEEN '2026-01-01' AND '2026-03-31') AS later FROM orders WHERE status = 'completed'
      GROUP BY customer_id) buyers WHERE earlier

  - id: H21
    question: Which customers bought in at least five consecutive calendar months?
    paraphrases:
      - Какие клиенты делали покупки не менее пяти календарных месяцев подряд?
    tags: [hard, time]
    sql: |
      WITH active AS (SELECT DISTINCT customer_id, extract(year FROM ordered_on) * 12 + extract(month FROM ordered_on) AS month
      FROM orders
      WHERE status = 'completed'), spans AS (SELECT customer_id, month - lag(month, 4) OVER (PARTITION BY customer_id ORDER BY month) AS span
      FROM active) SELECT name FROM customers WHERE id IN (SELECT customer_id FROM spans WHERE span = 4)

  - id: H22
    question: >-
      What is the average rating of the rated orders that contain each product category? Count an order once
      in a category.
    paraphrases:
      - >-
        Какова средняя оценка оценённых заказов, содержащих товары каждой категории? В каждой категории заказ
        учитывайте один раз.
    tags: [hard, fan-out, nulls]
    chart: bar
    sql: |
      SELECT category, avg(rating) FROM (SELECT DISTINCT p.category, o.id, o.rating FROM orders o
      JOIN order_lines l ON l.order_id = o.id JOIN products p ON p.id = l.product_id) rated GROUP BY 1

# The standing reports that a shop might have prepared. Most questions have none.
templates:
  - name: revenue by month
    keywords: [revenue|выручк, by month|по месяцам]
    chart: line
    summary: Revenue peaked in {label} at {value}.
    sql: |
      select to_char(ordered_on, 'YYYY-MM') as month, sum((1 - coalesce(discount, 0)) * unit_price * quantity) as revenue
      from order_lines join orders on orders.id = order_id
      where status in ('completed') group by month order by month

  - name: revenue by category
    keywords: [revenue|выручк, categor|категор]
    summary: No category earned more than {label}, with {value}.
    sql: |
      select category, sum((1 - coalesce(discount, 0)) * unit_price * quantity) as revenue
      from order_lines join orders on orders.id = order_id join products on products.id = product_id
      where status in ('completed') group by category order by category

  - name: total revenue
    keywords: [total revenue|общая выручка]
    summary: Total revenue is {value}.
    sql: |
      select 'Total' as caption, sum((1 - coalesce(discount, 0)) * unit_price * quantity) as revenue
      from order_lines join orders on orders.id = order_id where status in ('completed')

  - name: units by category
    keywords: [units|единиц, sold|продано, categor|категор]
    summary: No category sold more units than {label}, with {value}.
    sql: |
      select category, sum(quantity) as units
      from order_lines join orders on orders.id = order_id join products on products.id = product_id
      where status in ('completed') group by category order by category

  - name: orders by status
    keywords: [orders|заказ, each status|by status|каждом статусе]
    summary: The commonest status is {label}, with {value} orders.
    sql: select orders.status, count(id) as orders from orders group by status order by status

  - name: payments by method
    keywords: [amount|сумм, payment method|способ]
    summary: The most was paid by {label}, {value} in all.
    sql: select payments.method, sum(payments.amount) as paid from payments group by method order by method
