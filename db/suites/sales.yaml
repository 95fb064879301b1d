name: sales
description: Six questions about 48 orders. Enough to see the pipeline work, too few to rank designs.

rules:
  - Revenue and average order use only orders with status 'completed'.
  - A return does not lower revenue.
  - One order can have many items and many return reasons.
  - Return share = completed orders with at least one return / all completed orders.
  - Never round.
  - Chart a series over time as line, everything else as bar.

tolerance: 0.000001  # typed, so a value that is rounded for display is wrong

database: sales
twins: [sales_twin]
setup:
  sales: [sales/schema.sql, sales/data.sql]
  sales_twin: [sales/schema.sql, sales/twin.sql]

tasks:
  - id: T1
    question: What is the revenue by month?
    chart: line
    sql: >
      SELECT to_char(date, 'YYYY-MM') AS label, sum(total) AS value
      FROM orders WHERE status = 'completed' GROUP BY 1 ORDER BY 1

  - id: T2
    question: What is the revenue by item category?
    chart: bar
    sql: >
      SELECT i.category AS label, sum(i.quantity * i.price) AS value
      FROM items i JOIN orders o ON o.id = i.order_id
      WHERE o.status = 'completed' GROUP BY 1 ORDER BY 1

  - id: T3
    question: What is the average order value by region?
    chart: bar
    sql: >
      SELECT c.region AS label, avg(o.total) AS value
      FROM orders o JOIN customers c ON c.id = o.customer_id
      WHERE o.status = 'completed' GROUP BY 1 ORDER BY 1

  - id: T4
    question: How many distinct customers have a completed order, by region?
    chart: bar
    sql: >
      SELECT c.region AS label, count(DISTINCT c.id) AS value
      FROM orders o JOIN customers c ON c.id = o.customer_id
      WHERE o.status = 'completed' GROUP BY 1 ORDER BY 1

  - id: T5
    question: What is the total revenue?
    chart: bar
    sql: SELECT 'Total' AS label, sum(total) AS value FROM orders WHERE status = 'completed'

  - id: T6
    question: What is the return share by region?
    chart: bar
    sql: >
      SELECT c.region AS label, count(r.order_id)::numeric / count(*) AS value
      FROM orders o JOIN customers c ON c.id = o.customer_id
      LEFT JOIN (SELECT DISTINCT order_id FROM returns) r ON r.order_id = o.id
      WHERE o.status = 'completed' GROUP BY 1 ORDER BY 1

# T6 has no template on purpose: a workflow answers only what its authors foresaw.
templates:
  - name: revenue by month
    keywords: [revenue|выручк, month|месяц]
    chart: line
    summary: Revenue peaked in {label} at {value}.
    sql: >
      select to_char(orders.date, 'YYYY-MM') as label, sum(orders.total) as value
      from orders where orders.status in ('completed') group by label order by label

  - name: revenue by category
    keywords: [revenue|выручк, categor|категор]
    chart: bar
    summary: No category earned more than {label}, with {value}.
    sql: >
      select category as label, sum(price * quantity) as value from items
      where order_id in (select id from orders where status in ('completed'))
      group by label order by label

  - name: average order by region
    keywords: [average|средн, region|регион]
    chart: bar
    summary: The average order is highest in {label}, at {value}.
    sql: >
      select region as label, avg(total) as value
      from customers join orders on customer_id = customers.id
      where status in ('completed') group by label order by label

  - name: customers by region
    keywords: [customers|клиент|покупател, region|регион]
    chart: bar
    summary: No region has more buying customers than {label}, with {value}.
    sql: >
      select region as label, count(*) as value from customers
      where id in (select customer_id from orders where status in ('completed'))
      group by label order by label

  - name: total revenue
    keywords: [total revenue|общая выручка]
    chart: bar
    summary: Total revenue is {value}.
    sql: select 'Total' as label, sum(orders.total) as value from orders where orders.status in ('completed')
