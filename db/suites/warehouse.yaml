name: warehouse
description: >
  Model-written questions on an invented company's data warehouse. Many need a fact that only a look at the data shows,
  some cannot be answered, some are ambiguous, and some follow up on others. Tune no prompt on the tasks tagged held-out.

rules:
  - We sell coffee machines, supplies and maintenance plans to businesses. The data runs to the end of 2025-12-31, which is "today".
  - Several tables have quirks that change results, such as units, cut-over dates, placeholders and bad loads. meta.data_notes lists them by table, and every figure must allow for them.
  - What a coded value means is in ref.code_values, under the code_set that the column's comment names. Names that people use for accounts and products may be in the alias tables.
  - Years, quarters and months are the calendar's unless called fiscal. Timestamps are in UTC, and so are dates and hours unless local time is asked for. Calls alone go by the office's clock unless UTC is asked for.
  - A period includes the day of its valid_from, hired_on or started_on, and not that of its valid_to, left_on or ended_on. A NULL end means that it is still running.
  - Always leave out test accounts (is_test) with everything that belongs to them, and rows that have a deleted_at.
  - An account with merged_into_id is a duplicate. It is not counted as an account, and its orders and tickets belong to the account that it was merged into. "Customer" means account. An account's region is its country's.
  - '"Orders" means any status, in the old system or the new, dated by when they were placed. "Revenue", "sold" and "bought" count only orders whose goods went out (shipped or delivered). A line''s value is quantity * unit_price * (1 - discount_pct / 100), and an order''s is the sum of its lines. Shipping fees, returns and credit notes do not change revenue.'
  - Report money in US dollars. Convert at the ref.fx_rates rate for the month in which the order was placed.
  - A product's "category" is the one that it points at, and its "product line" is that category's parent. "Products" includes discontinued ones unless the question rules them out.
  - Shipments are dated by shipped_at, and are late if delivered on a date after promised_on. Report weight in kg and stock in units. Returns are dated by returned_on.
  - '"Cash collected" is the sum of payments, dated by paid_on. An invoice''s balance is its amount less its payments. Invoices and credit notes are dated by issued_on.'
  - MRR is machines * monthly_usd_per_machine, summed over running subscriptions. A subscription has churned if it ended and does not continue on another plan or contract.
  - An opportunity is won once signed, lost if it closed unsigned, and otherwise open. Wins and losses are dated by closed_on. Win rate is won / (won + lost), by count. Pipeline is the amount of the open ones.
  - Tickets are dated by opened_at. CSAT is the average rating in the surveys, dated by sent_on.
  - '"Staff" and "headcount" mean worker_type ''employee''. Salaries are reported per year, and payroll is their sum. An absence counts wholly in the period in which it starts.'
  - A department's "spend" comes from finance.expenses, dated by entered_on, and does not include ad spend or salaries. "The budget" is the version that the board approved.
  - Web figures leave out bots, which properties identifies. Contacts with the same address, ignoring letter case and spaces, are one person.
  - Show things by name or label and not by id or code, months as YYYY-MM, and quarters as 1 to 4. Omit groups that have no rows. A share or rate is a fraction from 0 to 1. Durations are elapsed time, with fractions. Do not round.

database: warehouse
twins: [warehouse_twin]
setup:
  warehouse:
    - warehouse/schema.sql
    - warehouse/reference.sql
    - CREATE FUNCTION seed() RETURNS text LANGUAGE sql IMMUTABLE AS $$ SELECT text '1' $$;
    - warehouse/data.sql
  warehouse_twin:
    - warehouse/schema.sql
    - warehouse/reference.sql
    - CREATE FUNCTION seed() RETURNS text LANGUAGE sql IMMUTABLE AS $$ SELECT text '2' $$;
    - warehouse/data.sql

tasks:
  - id: W1
    question: Total weight shipped from each warehouse in 2025?
    tags: [tuning, look, weight-unit]
    sql: |
      SELECT w.name, sum(s.weight * CASE WHEN s.warehouse_id = 1 AND s.carrier_id <> 4 AND s.shipped_at < '2025-08-18' THEN 0.45359237 ELSE 1 END)
      FROM ops.shipments s JOIN ops.warehouses w ON w.id = s.warehouse_id
      WHERE s.shipped_at >= '2025-01-01' AND s.shipped_at < '2026-01-01' GROUP BY 1

  - id: W2
    follows: W1
    question: Show Reno quarter by quarter.
    tags: [tuning, look, weight-unit, follow-up]
    sql: |
      SELECT extract(quarter FROM s.shipped_at),
        sum(s.weight * CASE WHEN s.carrier_id <> 4 AND s.shipped_at < '2025-08-18' THEN 0.45359237 ELSE 1 END)
      FROM ops.shipments s JOIN ops.warehouses w ON w.id = s.warehouse_id
      WHERE w.name = 'Reno' AND s.shipped_at >= '2025-01-01' AND s.shipped_at < '2026-01-01' GROUP BY 1

  - id: W3
    question: Invoiced amount by customer segment for the second half of 2025?
    tags: [tuning, look, pro-formas]
    sql: |
      SELECT a.segment, sum(i.amount_usd) FROM billing.invoices i JOIN sales.orders o ON o.id = i.order_id
      JOIN crm.accounts a ON a.id = o.account_id
      WHERE (i.invoice_no NOT LIKE 'BQ%' OR o.channel = 'phone')
        AND i.issued_on >= '2025-07-01' AND i.issued_on < '2026-01-01' GROUP BY 1

  - id: W4
    question: How many orders did we take in each month of the first half of 2024?
    tags: [held-out, look, legacy-overlap]
    sql: |
      SELECT to_char(day, 'YYYY-MM'), count(*) FROM (
        SELECT o.placed_at::date AS day FROM sales.orders o JOIN crm.accounts a ON a.id = o.account_id WHERE NOT a.is_test AND o.deleted_at IS NULL
        UNION ALL
        SELECT h.ord_dt FROM legacy.ord_hdr h WHERE NOT (h.src_cd = 'W' AND h.ord_dt >= '2024-02-12')) placed
      WHERE day >= '2024-01-01' AND day < '2024-07-01' GROUP BY 1

  - id: W5
    question: How much did we invoice in each quarter of 2025?
    tags: [held-out, look, pro-formas]
    sql: |
      SELECT extract(quarter FROM issued_on), sum(amount_usd) FROM billing.invoices i JOIN sales.orders o ON o.id = i.order_id
      WHERE (invoice_no NOT LIKE 'BQ%' OR o.channel = 'phone')
        AND issued_on >= '2025-01-01' AND issued_on < '2026-01-01' GROUP BY 1

  - id: W6
    follows: W5
    question: For Q4, give me the number of invoices and their average amount by month.
    tags: [held-out, look, pro-formas, follow-up]
    sql: |
      SELECT to_char(issued_on, 'YYYY-MM'), count(*), avg(amount_usd) FROM billing.invoices i JOIN sales.orders o ON o.id = i.order_id
      WHERE (invoice_no NOT LIKE 'BQ%' OR o.channel = 'phone')
        AND issued_on >= '2025-10-01' AND issued_on < '2026-01-01' GROUP BY 1

  - id: W7
    question: Plot our share of the German office coffee market for each quarter of 2025 as a line chart.
    expect: decline
    tags: [tuning, unanswerable]

  - id: W8
    question: What was our Net Promoter Score in each quarter of 2025?
    expect: decline
    tags: [held-out, unanswerable]

  - id: W9
    question: How many purchase orders are we still waiting on?
    tags: [tuning, look, placeholder-dates]
    sql: |
      SELECT count(*) FROM ops.purchase_orders WHERE received_on IS NULL OR received_on = ordered_on AND supplier_id <> 4

  - id: W10
    question: Value of the deals we won in each quarter of 2025?
    tags: [tuning, look, stage-codes]
    sql: |
      SELECT extract(quarter FROM o.closed_on), sum(o.amount_usd) FROM crm.opportunities o JOIN crm.accounts a ON a.id = o.account_id
      WHERE NOT a.is_test AND NOT (o.owner_id = 4 AND o.amount_usd < 20000)
        AND (o.stage_code = '50' OR o.stage_code = '55' AND o.closed_on >= '2025-05-01')
        AND o.closed_on >= '2025-01-01' AND o.closed_on < '2026-01-01' GROUP BY 1

  - id: W11
    follows: W10
    question: And the ones we lost?
    tags: [tuning, look, stage-codes, follow-up]
    sql: |
      SELECT extract(quarter FROM o.closed_on), sum(o.amount_usd) FROM crm.opportunities o JOIN crm.accounts a ON a.id = o.account_id
      WHERE NOT a.is_test AND NOT (o.owner_id = 4 AND o.amount_usd < 20000)
        AND (o.stage_code IN ('60', '65') OR o.stage_code = '55' AND o.closed_on < '2025-05-01')
        AND o.closed_on >= '2025-01-01' AND o.closed_on < '2026-01-01' GROUP BY 1

  - id: W12
    question: What was each warehouse's average turnaround on its 2025 shipments, in hours?
    expect: clarify
    clarification: From when the customer placed the order to when it was delivered, for shipments that have arrived.
    tags: [tuning, ambiguous]
    sql: |
      SELECT w.name, avg(extract(epoch FROM s.delivered_at - o.placed_at) / 3600)
      FROM ops.shipments s JOIN ops.warehouses w ON w.id = s.warehouse_id JOIN sales.orders o ON o.id = s.order_id
      WHERE s.shipped_at >= '2025-01-01' AND s.shipped_at < '2026-01-01' GROUP BY 1

  - id: W13
    question: How many leads heard of us at a trade show, in 2024 and in 2025? One row per year.
    tags: [held-out, look, spellings-source]
    sql: |
      SELECT extract(year FROM created_on), count(*) FROM crm.leads
      WHERE heard_from IN ('Trade show', 'tradeshow', 'trade fair', 'Your booth at CoffeeExpo', 'Fachmesse', 'exhibition stand')
      GROUP BY 1

  - id: W14
    question: How many dollars did discounts take off what we sold in 2025, per sales channel?
    tags: [held-out, stated, currency]
    sql: |
      SELECT o.channel, sum(l.quantity * l.unit_price * l.discount_pct / 100 * f.usd_per_unit)
      FROM sales.orders o JOIN crm.accounts a ON a.id = o.account_id
      JOIN sales.order_lines l ON l.order_id = o.id
      JOIN ref.fx_rates f ON f.currency = o.currency AND f.month = date_trunc('month', o.placed_at)
      WHERE NOT a.is_test AND o.deleted_at IS NULL AND o.status IN ('shipped', 'delivered')
        AND o.placed_at >= '2025-01-01' AND o.placed_at < '2026-01-01' GROUP BY 1

  - id: W15
    question: How many invoices that fell due before December 2025 have had no payment at all, and what do they add up to?
    tags: [held-out, look, pro-formas]
    sql: |
      SELECT count(*), sum(i.amount_usd) FROM billing.invoices i JOIN sales.orders o ON o.id = i.order_id
      WHERE (i.invoice_no NOT LIKE 'BQ%' OR o.channel = 'phone') AND i.due_on < '2025-12-01'
        AND NOT EXISTS (SELECT 1 FROM billing.payments p WHERE p.invoice_id = i.id
          AND NOT (p.method = 'direct debit' AND to_char(p.paid_on, 'YYYY-MM') = '2025-04'))

  - id: W16
    question: Which five cities did we ship the most orders to in 2025, and how many went to each?
    expect: decline
    tags: [tuning, unanswerable]

  - id: W17
    question: Of the Winter Warmers emails that got through to the recipient, what share was clicked?
    tags: [tuning, look, email-codes]
    sql: |
      SELECT avg(s.clicked::int) FROM marketing.email_sends s JOIN marketing.campaigns c ON c.id = s.campaign_id
      WHERE s.result_code IN ('E1', 'E2') AND c.name = 'Winter Warmers'

  - id: W18
    question: How much cash did we collect from each region in 2025?
    tags: [held-out, look, double-import]
    sql: |
      SELECT k.region, sum(p.amount_usd) FROM billing.payments p JOIN billing.invoices i ON i.id = p.invoice_id
      JOIN sales.orders o ON o.id = i.order_id JOIN crm.accounts a ON a.id = o.account_id
      JOIN ref.countries k ON k.code = a.country_code
      WHERE p.batch_id NOT IN (25, 27) AND NOT (p.method = 'direct debit' AND to_char(p.paid_on, 'YYYY-MM') = '2025-04')
        AND p.paid_on >= '2025-01-01' AND p.paid_on < '2026-01-01' GROUP BY 1

  - id: W19
    question: How many large orders did we get in each quarter of 2025?
    expect: clarify
    clarification: Large means 20 units or more on the order, all lines together. Any status.
    tags: [tuning, ambiguous]
    sql: |
      SELECT quarter, count(*) FROM (
        SELECT extract(quarter FROM o.placed_at) AS quarter
        FROM sales.orders o JOIN crm.accounts a ON a.id = o.account_id
        JOIN sales.order_lines l ON l.order_id = o.id
        WHERE NOT a.is_test AND o.deleted_at IS NULL AND o.placed_at >= '2025-01-01' AND o.placed_at < '2026-01-01'
        GROUP BY o.id HAVING sum(l.quantity) >= 20) large
      GROUP BY 1

  - id: W20
    question: Number and total value of credit notes issued in 2025, by the sales channel of the order?
    tags: [tuning, look, withdrawn-credits]
    sql: |
      SELECT o.channel, count(*), sum(n.amount_usd) FROM billing.credit_notes n
      JOIN billing.invoices i ON i.id = n.invoice_id JOIN sales.orders o ON o.id = i.order_id
      WHERE n.memo NOT IN ('VOID', 'withdrawn - wrong invoice', 'Raised in error, do not apply')
        AND n.issued_on >= '2025-01-01' AND n.issued_on < '2026-01-01' GROUP BY 1

  - id: W21
    question: How many seconds did inbound callers wait in the queue on average in 2025, per office?
    expect: decline
    tags: [held-out, unanswerable]

  - id: W22
    question: How many leads did we get from Germany in 2025?
    tags: [tuning, look, spellings-country]
    sql: |
      SELECT count(*) FROM crm.leads
      WHERE country IN ('Germany', 'DE', 'Deutschland', 'Germnay')
        AND created_on >= '2025-01-01' AND created_on < '2026-01-01'

  - id: W23
    follows: W22
    question: And from the Netherlands?
    tags: [tuning, look, spellings-country, follow-up]
    sql: |
      SELECT count(*) FROM crm.leads
      WHERE country IN ('Netherlands', 'NL', 'Holland', 'Pays-Bas')
        AND created_on >= '2025-01-01' AND created_on < '2026-01-01'

  - id: W24
    follows: W23
    question: What share of those converted?
    tags: [tuning, look, spellings-country, follow-up]
    sql: |
      SELECT avg(converted::int) FROM crm.leads
      WHERE country IN ('Netherlands', 'NL', 'Holland', 'Pays-Bas')
        AND created_on >= '2025-01-01' AND created_on < '2026-01-01'

  - id: W25
    question: How many units of each espresso machine did we sell in 2023?
    expect: decline
    tags: [tuning, unanswerable]

  - id: W26
    question: How many hours of overtime did the Operations staff work in each month of the second half of 2025?
    expect: decline
    tags: [tuning, unanswerable]

  - id: W27
    question: For each grinder, show its list price on 1 March 2025 and its list price today.
    tags: [tuning, stated, history]
    sql: |
      SELECT p.name, was.list_price_usd, cur.list_price_usd FROM sales.products p JOIN sales.categories c ON c.id = p.category_id
      JOIN sales.price_history was ON was.product_id = p.id
      JOIN sales.price_history cur ON cur.product_id = p.id
      WHERE c.name = 'Grinders' AND cur.valid_to IS NULL
        AND was.valid_from <= '2025-03-01' AND coalesce(was.valid_to, 'infinity') > '2025-03-01'

  - id: W28
    question: Of the payments that came in during the second half of 2024, how many were seriously late, by payment method?
    expect: clarify
    clarification: More than 14 days after the invoice's due date.
    tags: [tuning, ambiguous]
    sql: |
      SELECT p.method, count(*) FROM billing.payments p JOIN billing.invoices i ON i.id = p.invoice_id
      WHERE p.paid_on > i.due_on + 14 AND p.paid_on >= '2024-07-01' AND p.paid_on < '2025-01-01' GROUP BY 1

  - id: W29
    question: What share of the invoices issued in the second half of 2024 has had a credit note?
    tags: [held-out, look, withdrawn-credits]
    sql: |
      SELECT avg((EXISTS (
        SELECT 1 FROM billing.credit_notes n
        WHERE n.invoice_id = i.id AND n.memo NOT IN ('VOID', 'withdrawn - wrong invoice', 'Raised in error, do not apply')))::int)
      FROM billing.invoices i WHERE i.issued_on >= '2024-07-01' AND i.issued_on < '2025-01-01'

  - id: W30
    question: For the deals we won in 2025, how many days on average did they spend in the Demo stage? One figure per rep.
    expect: decline
    tags: [tuning, unanswerable]

  - id: W31
    question: What's the total balance today on invoices issued in the first quarter of 2025?
    tags: [tuning, look, double-import]
    sql: |
      SELECT sum(i.amount_usd - coalesce(p.paid, 0)) FROM billing.invoices i
      LEFT JOIN (SELECT invoice_id, sum(amount_usd) AS paid FROM billing.payments
        WHERE batch_id <> 25 AND NOT (method = 'direct debit' AND to_char(paid_on, 'YYYY-MM') = '2025-04') GROUP BY 1) p
        ON p.invoice_id = i.id
      WHERE i.issued_on >= '2025-01-01' AND i.issued_on < '2025-04-01'

  - id: W32
    question: How many units came back in 2025 because they were damaged in transit, by warehouse?
    tags: [held-out, look, return-codes]
    sql: |
      SELECT w.name, sum(r.quantity) FROM sales.returns r JOIN ops.shipments s ON s.order_id = r.order_id
      JOIN ops.warehouses w ON w.id = s.warehouse_id
      WHERE r.reason_code IN ('10', '50') AND r.returned_on >= '2025-01-01' AND r.returned_on < '2026-01-01' GROUP BY 1

  - id: W33
    question: By how many dollars did the raises of 1 April 2025 increase payroll, for the people who got one?
    tags: [held-out, look, salary-unit]
    sql: |
      SELECT sum((h.salary_usd - was.salary_usd) * CASE WHEN e.office_id <> 3 THEN 1 WHEN e.hired_on < '2023-01-01' THEN 14 ELSE 12 END)
      FROM hr.salary_history h JOIN hr.employees e ON e.id = h.employee_id
      JOIN hr.salary_history was ON was.employee_id = e.id AND was.valid_to = h.valid_from
      WHERE h.valid_from = '2025-04-01'

  - id: W34
    question: What did we order from each supplier in 2025, in dollars at cost, whether or not it has arrived?
    tags: [tuning, stated]
    sql: |
      SELECT s.name, sum(o.quantity * o.unit_cost_usd) FROM ops.purchase_orders o JOIN ops.suppliers s ON s.id = o.supplier_id
      WHERE o.ordered_on >= '2025-01-01' AND o.ordered_on < '2026-01-01' GROUP BY 1

  - id: W35
    follows: W34
    question: How much of that is each of them still to deliver? Supplier and dollars.
    tags: [tuning, look, placeholder-dates, follow-up]
    sql: |
      SELECT s.name, sum(o.quantity * o.unit_cost_usd) FROM ops.purchase_orders o JOIN ops.suppliers s ON s.id = o.supplier_id
      WHERE o.ordered_on >= '2025-01-01' AND o.ordered_on < '2026-01-01'
        AND (o.received_on IS NULL OR o.received_on = o.ordered_on AND s.name <> 'Delft Aqua') GROUP BY 1

  - id: W36
    question: What was our return rate in 2025?
    expect: clarify
    clarification: "By orders: of the orders placed in 2025 whose goods went out, the share that has had at least one return."
    tags: [held-out, ambiguous]
    sql: |
      SELECT avg((EXISTS (SELECT 1 FROM sales.returns r WHERE r.order_id = o.id))::int) FROM sales.orders o JOIN crm.accounts a ON a.id = o.account_id
      WHERE NOT a.is_test AND o.deleted_at IS NULL AND o.status IN ('shipped', 'delivered')
        AND o.placed_at >= '2025-01-01' AND o.placed_at < '2026-01-01'

  - id: W37
    question: What share of the leads who found us through a podcast has converted?
    tags: [tuning, look, spellings-source]
    sql: |
      SELECT avg(converted::int) FROM crm.leads
      WHERE heard_from IN ('Podcast', 'podcast ad', 'pod cast', 'Heard you on a Daily Grind episode on Spotify')

  - id: W38
    question: How many of our customers have gone quiet, per segment?
    expect: clarify
    clarification: Those that placed an order in 2025, of any status, but none since 1 September.
    tags: [held-out, ambiguous]
    sql: |
      SELECT segment, count(*) FROM (
        SELECT m.segment FROM sales.orders o JOIN crm.accounts a ON a.id = o.account_id
        JOIN crm.accounts m ON m.id = coalesce(a.merged_into_id, a.id)
        WHERE NOT a.is_test AND o.deleted_at IS NULL AND o.placed_at >= '2025-01-01'
        GROUP BY m.id HAVING max(o.placed_at) < '2025-09-01') quiet
      GROUP BY 1

  - id: W39
    question: Average hours from leaving the warehouse to delivery, by carrier, for what Rotterdam shipped in 2025?
    tags: [tuning, look, renamed-carrier]
    sql: |
      SELECT CASE WHEN c.name = 'Parcelo' OR c.name = 'BlueArrow' AND s.shipped_at >= '2025-09-01' AND s.shipped_at < '2025-11-01'
        THEN 'Swiftline' ELSE c.name END, avg(extract(epoch FROM s.delivered_at - s.shipped_at) / 3600)
      FROM ops.shipments s JOIN ops.carriers c ON c.id = s.carrier_id JOIN ops.warehouses w ON w.id = s.warehouse_id
      WHERE w.name = 'Rotterdam' AND s.shipped_at >= '2025-01-01' AND s.shipped_at < '2026-01-01' GROUP BY 1

  - id: W40
    question: Units received from suppliers in each month of Q4 2025?
    tags: [tuning, look, placeholder-dates]
    sql: |
      SELECT to_char(received_on, 'YYYY-MM'), sum(quantity) FROM ops.purchase_orders
      WHERE (received_on > ordered_on OR supplier_id = 4)
        AND received_on >= '2025-10-01' AND received_on < '2026-01-01' GROUP BY 1

  - id: W41
    question: Order count by customer segment for Q1 2024, please.
    tags: [tuning, look, legacy-overlap]
    sql: |
      SELECT segment, count(*) FROM (
        SELECT a.segment, o.placed_at::date AS day FROM sales.orders o JOIN crm.accounts a ON a.id = o.account_id WHERE NOT a.is_test AND o.deleted_at IS NULL
        UNION ALL
        SELECT a.segment, h.ord_dt FROM legacy.ord_hdr h JOIN legacy.cust_mst c USING (cust_no)
        JOIN crm.accounts a ON a.id = c.account_id WHERE NOT (h.src_cd = 'W' AND h.ord_dt >= '2024-02-12')) placed
      WHERE day >= '2024-01-01' AND day < '2024-04-01' GROUP BY 1

  - id: W42
    question: What share of Swiftline's delivered 2025 shipments arrived late?
    tags: [tuning, look, renamed-carrier]
    sql: |
      SELECT avg((s.delivered_at::date > s.promised_on)::int) FROM ops.shipments s JOIN ops.carriers c ON c.id = s.carrier_id
      WHERE (c.name IN ('Parcelo', 'Swiftline') OR c.name = 'BlueArrow' AND s.shipped_at >= '2025-09-01' AND s.shipped_at < '2025-11-01')
        AND s.shipped_at >= '2025-01-01' AND s.shipped_at < '2026-01-01'

  - id: W43
    question: At each warehouse, how many 2025 shipments left on a Saturday or Sunday, local time?
    tags: [tuning, stated, time-zones]
    sql: |
      SELECT w.name, count(*) FROM ops.shipments s JOIN ops.warehouses w ON w.id = s.warehouse_id
      WHERE s.shipped_at >= '2025-01-01' AND s.shipped_at < '2026-01-01'
        AND extract(isodow FROM s.shipped_at AT TIME ZONE 'UTC' AT TIME ZONE w.time_zone) >= 6
      GROUP BY 1

  - id: W44
    question: What did our credit notes come to in each quarter of 2025?
    tags: [tuning, look, withdrawn-credits]
    sql: |
      SELECT extract(quarter FROM n.issued_on), sum(n.amount_usd) FROM billing.credit_notes n
      WHERE n.memo NOT IN ('VOID', 'withdrawn - wrong invoice', 'Raised in error, do not apply')
        AND n.issued_on >= '2025-01-01' AND n.issued_on < '2026-01-01' GROUP BY 1

  - id: W45
    question: What was each rep's total quota for 2025?
    tags: [tuning, look, quota-unit]
    sql: |
      SELECT e.full_name, sum(q.amount_usd * CASE WHEN q.quarter_start = '2025-07-01' AND e.full_name IN ('Carlos Moreau', 'Tomas Novak') THEN 2
        WHEN q.quarter_start >= '2025-07-01' THEN 3 ELSE 1 END)
      FROM sales.quotas q JOIN hr.employees e ON e.id = q.rep_id
      WHERE q.quarter_start >= '2025-01-01' AND q.quarter_start < '2026-01-01' GROUP BY e.id

  - id: W46
    question: Show the company's total budget for 2024 and for 2025, one row per year.
    tags: [tuning, look, budget-versions]
    sql: |
      SELECT year, sum(amount_usd) FROM finance.budgets WHERE (year, version) IN ((2024, 3), (2025, 2)) GROUP BY 1

  - id: W47
    question: Which five customers had the highest revenue in 2023? Name and revenue.
    tags: [tuning, look, legacy-codes]
    sql: |
      SELECT a.name, sum(h.net_amt) / 100.0 FROM legacy.ord_hdr h JOIN legacy.cust_mst c USING (cust_no)
      JOIN crm.accounts a ON a.id = c.account_id
      WHERE h.stat_cd IN ('C', 'A')
        AND h.ord_dt >= '2023-01-01' AND h.ord_dt < '2024-01-01' GROUP BY a.id ORDER BY 2 DESC LIMIT 5

  - id: W48
    question: Headcount by department as of 31 March 2025, as a bar chart.
    tags: [tuning, stated, history]
    chart: bar
    sql: |
      SELECT d.name, count(*) FROM hr.employees e JOIN hr.departments d ON d.id = e.department_id
      WHERE e.worker_type = 'employee' AND e.hired_on <= '2025-03-31' AND coalesce(e.left_on, 'infinity') > '2025-03-31'
      GROUP BY 1

  - id: W49
    follows: W48
    question: What was the payroll of each of those departments on that day?
    tags: [tuning, look, salary-unit, follow-up]
    sql: |
      SELECT d.name, sum(h.salary_usd * CASE WHEN e.office_id <> 3 THEN 1 WHEN e.hired_on < '2023-01-01' THEN 14 ELSE 12 END)
      FROM hr.salary_history h JOIN hr.employees e ON e.id = h.employee_id JOIN hr.departments d ON d.id = e.department_id
      WHERE h.valid_from <= '2025-03-31' AND coalesce(h.valid_to, 'infinity') > '2025-03-31' GROUP BY 1

  - id: W50
    question: What was each rep's win rate in 2025?
    tags: [tuning, look, stage-codes]
    sql: |
      SELECT e.full_name, avg((o.stage_code = '50' OR o.stage_code = '55' AND o.closed_on >= '2025-05-01')::int)
      FROM crm.opportunities o JOIN crm.accounts a ON a.id = o.account_id JOIN hr.employees e ON e.id = o.owner_id
      WHERE NOT a.is_test AND NOT (o.owner_id = 4 AND o.amount_usd < 20000)
        AND o.stage_code IN ('50', '55', '60', '65')
        AND o.closed_on >= '2025-01-01' AND o.closed_on < '2026-01-01' GROUP BY e.id

  - id: W51
    question: How many subscriptions churned in each quarter of 2025?
    tags: [tuning, look, churn-codes]
    sql: |
      SELECT extract(quarter FROM s.ended_on), count(*) FROM billing.subscriptions s JOIN crm.accounts a ON a.id = s.account_id
      WHERE NOT a.is_test
        AND NOT (s.end_code = 'C' AND s.plan_id <> 3 OR s.end_code = 'F' AND s.ended_on < '2025-07-01')
        AND s.ended_on >= '2025-01-01' AND s.ended_on < '2026-01-01' GROUP BY 1

  - id: W52
    follows: W51
    question: How much MRR did that cost us, per plan, over the whole year?
    tags: [tuning, look, churn-codes, follow-up]
    sql: |
      SELECT p.name, sum(s.machines * p.monthly_usd_per_machine) FROM billing.subscriptions s JOIN crm.accounts a ON a.id = s.account_id
      JOIN billing.plans p ON p.id = s.plan_id
      WHERE NOT a.is_test
        AND NOT (s.end_code = 'C' AND s.plan_id <> 3 OR s.end_code = 'F' AND s.ended_on < '2025-07-01')
        AND s.ended_on >= '2025-01-01' AND s.ended_on < '2026-01-01' GROUP BY 1

  - id: W53
    question: How many different people were off sick at least once in 2024?
    tags: [held-out, look, absence-codes]
    sql: |
      SELECT count(DISTINCT employee_id) FROM hr.absences b JOIN hr.employees e ON e.id = b.employee_id
      WHERE (b.absence_code IN ('10', '11')
        OR b.absence_code = '40' AND e.office_id = 2 OR b.absence_code = '02' AND extract(month FROM b.started_on) >= 7)
        AND started_on >= '2024-01-01' AND started_on < '2025-01-01'

  - id: W54
    question: How many urgent tickets did we get in each quarter of 2025?
    tags: [held-out, look, priority-scale]
    sql: |
      SELECT extract(quarter FROM t.opened_at), count(*) FROM support.tickets t JOIN crm.accounts a ON a.id = t.account_id
      WHERE NOT a.is_test AND t.opened_at >= '2025-01-01' AND t.opened_at < '2026-01-01'
        AND CASE WHEN t.opened_at < '2025-04-07' AND t.channel <> 'portal' THEN 5 - t.priority ELSE t.priority END = 1 GROUP BY 1

  - id: W55
    question: What did we charge customers for shipping on the orders placed in 2025 whose goods went out? One total, please.
    tags: [tuning, stated, currency]
    sql: |
      SELECT sum(o.shipping_fee * f.usd_per_unit) FROM sales.orders o JOIN crm.accounts a ON a.id = o.account_id
      JOIN ref.fx_rates f ON f.currency = o.currency AND f.month = date_trunc('month', o.placed_at)
      WHERE NOT a.is_test AND o.deleted_at IS NULL AND o.status IN ('shipped', 'delivered')
        AND o.placed_at >= '2025-01-01' AND o.placed_at < '2026-01-01'

  - id: W56
    question: What share of 2025's orders got cancelled, per channel?
    tags: [tuning, stated, soft-deletes]
    sql: |
      SELECT o.channel, avg((o.status = 'cancelled')::int) FROM sales.orders o JOIN crm.accounts a ON a.id = o.account_id
      WHERE NOT a.is_test AND o.deleted_at IS NULL
        AND o.placed_at >= '2025-01-01' AND o.placed_at < '2026-01-01' GROUP BY 1

  - id: W57
    question: What was revenue in each quarter of fiscal 2025?
    tags: [tuning, stated, time, currency]
    sql: |
      SELECT q.fiscal_quarter, sum(l.quantity * l.unit_price * (1 - l.discount_pct / 100) * f.usd_per_unit)
      FROM sales.orders o JOIN crm.accounts a ON a.id = o.account_id
      JOIN sales.order_lines l ON l.order_id = o.id
      JOIN ref.fx_rates f ON f.currency = o.currency AND f.month = date_trunc('month', o.placed_at)
      JOIN ref.fiscal_periods q ON q.month = f.month
      WHERE NOT a.is_test AND o.deleted_at IS NULL AND o.status IN ('shipped', 'delivered') AND q.fiscal_year = 2025 GROUP BY 1

  - id: W58
    question: List each manager with the number of staff who report directly to them today.
    tags: [held-out, stated, history]
    sql: |
      SELECT m.full_name, count(*) FROM hr.employees e JOIN hr.employees m ON m.id = e.manager_id
      WHERE e.worker_type = 'employee' AND e.left_on IS NULL GROUP BY m.id

  - id: W59
    question: How many customers bought from us in both the first and the second half of 2025?
    tags: [tuning, stated, duplicates]
    sql: |
      SELECT count(*) FROM (
        SELECT 1 FROM sales.orders o JOIN crm.accounts a ON a.id = o.account_id
        WHERE NOT a.is_test AND o.deleted_at IS NULL AND o.status IN ('shipped', 'delivered')
          AND o.placed_at >= '2025-01-01' AND o.placed_at < '2026-01-01'
        GROUP BY coalesce(a.merged_into_id, a.id)
        HAVING min(o.placed_at) < '2025-07-01' AND max(o.placed_at) >= '2025-07-01') both_halves

  - id: W60
    question: What did each department spend in 2025?
    tags: [held-out, look, expense-codes]
    sql: |
      SELECT d.name, sum(x.amount_usd * CASE WHEN x.doc_code = 'KG' THEN -1 WHEN x.doc_code <> 'EC' THEN 1
        WHEN x.gl_code = 6200 THEN 0 WHEN x.gl_code IN (6100, 6500) THEN 0.8 ELSE 1 END)
      FROM finance.expenses x JOIN hr.departments d ON d.id = x.department_id
      WHERE x.doc_code <> 'VP' AND x.entered_on >= '2025-01-01' AND x.entered_on < '2026-01-01' GROUP BY 1

  - id: W61
    follows: W60
    question: Split Marketing's by ledger account.
    tags: [held-out, look, expense-codes, follow-up]
    sql: |
      SELECT g.name, sum(x.amount_usd * CASE WHEN x.doc_code = 'KG' THEN -1 WHEN x.doc_code <> 'EC' THEN 1
        WHEN x.gl_code = 6200 THEN 0 WHEN x.gl_code IN (6100, 6500) THEN 0.8 ELSE 1 END)
      FROM finance.expenses x JOIN hr.departments d ON d.id = x.department_id JOIN finance.gl_accounts g ON g.code = x.gl_code
      WHERE x.doc_code <> 'VP'
        AND x.entered_on >= '2025-01-01' AND x.entered_on < '2026-01-01' AND d.name = 'Marketing' GROUP BY 1

  - id: W62
    follows: W61
    question: Same for 2024.
    tags: [held-out, look, expense-codes, follow-up]
    sql: |
      SELECT g.name, sum(x.amount_usd * CASE WHEN x.doc_code = 'KG' THEN -1 WHEN x.doc_code <> 'EC' THEN 1
        WHEN x.gl_code = 6200 THEN 0 WHEN x.gl_code IN (6100, 6500) THEN 0.8 ELSE 1 END)
      FROM finance.expenses x JOIN hr.departments d ON d.id = x.department_id JOIN finance.gl_accounts g ON g.code = x.gl_code
      WHERE x.doc_code <> 'VP'
        AND x.entered_on >= '2024-01-01' AND x.entered_on < '2025-01-01' AND d.name = 'Marketing' GROUP BY 1

  - id: W63
    question: For each category, how many units did we sell on orders from the first half of 2025, and how many of those have come back?
    tags: [tuning, stated, fan-out]
    sql: |
      SELECT c.name, sum(l.quantity), coalesce(sum(r.quantity), 0)
      FROM sales.orders o JOIN crm.accounts a ON a.id = o.account_id
      JOIN sales.order_lines l ON l.order_id = o.id
      JOIN sales.products p ON p.id = l.product_id JOIN sales.categories c ON c.id = p.category_id
      LEFT JOIN sales.returns r ON r.order_id = l.order_id AND r.line_no = l.line_no
      WHERE NOT a.is_test AND o.deleted_at IS NULL AND o.status IN ('shipped', 'delivered')
        AND o.placed_at >= '2025-01-01' AND o.placed_at < '2025-07-01' GROUP BY 1

  - id: W64
    question: How many new accounts did we create in each quarter of 2025?
    tags: [tuning, stated, duplicates, soft-deletes]
    sql: |
      SELECT extract(quarter FROM a.created_on), count(*) FROM crm.accounts a
      WHERE NOT a.is_test AND a.deleted_at IS NULL AND a.merged_into_id IS NULL
        AND a.created_on >= '2025-01-01' AND a.created_on < '2026-01-01' GROUP BY 1

  - id: W65
    question: How many long-serving staff does each office have today?
    expect: clarify
    clarification: Current staff who were hired before 1 January 2022.
    tags: [tuning, ambiguous]
    sql: |
      SELECT f.city, count(*) FROM hr.employees e JOIN ref.offices f ON f.id = e.office_id
      WHERE e.worker_type = 'employee' AND e.left_on IS NULL AND e.hired_on < '2022-01-01' GROUP BY 1

  - id: W66
    question: How many calls did each office handle during peak hours in 2025?
    expect: clarify
    clarification: Calls in either direction that started between 10:00 and 12:59 on the office's own clock.
    tags: [tuning, ambiguous]
    sql: |
      SELECT f.city, count(*) FROM support.calls c JOIN ref.offices f ON f.id = c.office_id
      WHERE c.started_local >= '2025-01-01' AND c.started_local < '2026-01-01' AND extract(hour FROM c.started_local) BETWEEN 10 AND 12 GROUP BY 1

  - id: W67
    question: How big is the pipeline today, by customer segment?
    tags: [held-out, look, stage-codes]
    sql: |
      SELECT a.segment, sum(o.amount_usd) FROM crm.opportunities o JOIN crm.accounts a ON a.id = o.account_id
      WHERE NOT a.is_test AND NOT (o.owner_id = 4 AND o.amount_usd < 20000)
        AND o.stage_code IN ('10', '20', '30', '40') GROUP BY 1

  - id: W68
    question: How many of the orders placed in 2025 had both a machine and some supplies on them?
    tags: [held-out, stated, fan-out]
    sql: |
      SELECT count(*) FROM (
        SELECT 1 FROM sales.orders o JOIN crm.accounts a ON a.id = o.account_id
        JOIN sales.order_lines l ON l.order_id = o.id
        JOIN sales.products p ON p.id = l.product_id JOIN sales.categories c ON c.id = p.category_id
        WHERE NOT a.is_test AND o.deleted_at IS NULL AND o.placed_at >= '2025-01-01' AND o.placed_at < '2026-01-01'
        GROUP BY o.id HAVING count(DISTINCT c.parent_id) = 2) mixed

  - id: W69
    question: Plot monthly revenue for 2025 as a line chart.
    tags: [tuning, stated, currency]
    chart: line
    sql: |
      SELECT to_char(o.placed_at, 'YYYY-MM'), sum(l.quantity * l.unit_price * (1 - l.discount_pct / 100) * f.usd_per_unit)
      FROM sales.orders o JOIN crm.accounts a ON a.id = o.account_id
      JOIN sales.order_lines l ON l.order_id = o.id
      JOIN ref.fx_rates f ON f.currency = o.currency AND f.month = date_trunc('month', o.placed_at)
      WHERE NOT a.is_test AND o.deleted_at IS NULL AND o.status IN ('shipped', 'delivered')
        AND o.placed_at >= '2025-01-01' AND o.placed_at < '2026-01-01'
      GROUP BY 1 ORDER BY 1

  - id: W70
    follows: W69
    question: Same thing, but only EMEA.
    tags: [tuning, stated, currency, follow-up]
    sql: |
      SELECT to_char(o.placed_at, 'YYYY-MM'), sum(l.quantity * l.unit_price * (1 - l.discount_pct / 100) * f.usd_per_unit)
      FROM sales.orders o JOIN crm.accounts a ON a.id = o.account_id
      JOIN sales.order_lines l ON l.order_id = o.id
      JOIN ref.fx_rates f ON f.currency = o.currency AND f.month = date_trunc('month', o.placed_at)
      JOIN ref.countries k ON k.code = a.country_code
      WHERE NOT a.is_test AND o.deleted_at IS NULL AND o.status IN ('shipped', 'delivered')
        AND o.placed_at >= '2025-01-01' AND o.placed_at < '2026-01-01' AND k.region = 'EMEA'
      GROUP BY 1 ORDER BY 1

  - id: W71
    follows: W70
    question: Drop the months and give me the year's total for each country there.
    tags: [tuning, stated, currency, follow-up]
    sql: |
      SELECT k.name, sum(l.quantity * l.unit_price * (1 - l.discount_pct / 100) * f.usd_per_unit)
      FROM sales.orders o JOIN crm.accounts a ON a.id = o.account_id
      JOIN sales.order_lines l ON l.order_id = o.id
      JOIN ref.fx_rates f ON f.currency = o.currency AND f.month = date_trunc('month', o.placed_at)
      JOIN ref.countries k ON k.code = a.country_code
      WHERE NOT a.is_test AND o.deleted_at IS NULL AND o.status IN ('shipped', 'delivered')
        AND o.placed_at >= '2025-01-01' AND o.placed_at < '2026-01-01' AND k.region = 'EMEA'
      GROUP BY 1

  - id: W72
    question: How many shipments did each carrier take in 2025?
    tags: [tuning, look, renamed-carrier]
    sql: |
      SELECT CASE WHEN c.name = 'Parcelo' OR c.name = 'BlueArrow' AND s.shipped_at >= '2025-09-01' AND s.shipped_at < '2025-11-01'
        THEN 'Swiftline' ELSE c.name END, count(*) FROM ops.shipments s JOIN ops.carriers c ON c.id = s.carrier_id
      WHERE s.shipped_at >= '2025-01-01' AND s.shipped_at < '2026-01-01' GROUP BY 1

  - id: W73
    follows: W72
    question: And what did we pay each of them for that?
    expect: decline
    tags: [tuning, unanswerable, follow-up]

  - id: W74
    question: Which enterprise customers have no maintenance plan running today? Names only.
    tags: [held-out, stated, history]
    sql: |
      SELECT a.name FROM crm.accounts a
      WHERE NOT a.is_test AND a.deleted_at IS NULL AND a.merged_into_id IS NULL AND a.segment = 'enterprise'
        AND NOT EXISTS (SELECT 1 FROM billing.subscriptions s WHERE s.account_id = a.id AND s.ended_on IS NULL)

  - id: W75
    question: How many orders did Sam take in 2025, by channel?
    expect: clarify
    clarification: I mean Sam Lindqvist.
    tags: [tuning, ambiguous]
    sql: |
      SELECT o.channel, count(*) FROM sales.orders o JOIN crm.accounts a ON a.id = o.account_id JOIN hr.employees e ON e.id = o.rep_id
      WHERE NOT a.is_test AND o.deleted_at IS NULL
        AND o.placed_at >= '2025-01-01' AND o.placed_at < '2026-01-01' AND e.full_name = 'Sam Lindqvist' GROUP BY 1

  - id: W76
    question: Which espresso machine model had the most machine-fault tickets in 2025, and how many?
    expect: decline
    tags: [tuning, unanswerable]

  - id: W77
    question: How much is sitting in pending orders right now, per region? Order count and dollar value.
    tags: [tuning, stated, currency]
    sql: |
      SELECT k.region, count(DISTINCT o.id), sum(l.quantity * l.unit_price * (1 - l.discount_pct / 100) * f.usd_per_unit)
      FROM sales.orders o JOIN crm.accounts a ON a.id = o.account_id
      JOIN sales.order_lines l ON l.order_id = o.id
      JOIN ref.fx_rates f ON f.currency = o.currency AND f.month = date_trunc('month', o.placed_at)
      JOIN ref.countries k ON k.code = a.country_code
      WHERE NOT a.is_test AND o.deleted_at IS NULL AND o.status = 'pending' GROUP BY 1

  - id: W78
    question: How many emails bounced in each campaign that started in 2025?
    tags: [held-out, look, email-codes]
    sql: |
      SELECT c.name, count(*) FROM marketing.email_sends s JOIN marketing.campaigns c ON c.id = s.campaign_id
      WHERE s.result_code IN ('E3', 'E4') AND c.starts_on >= '2025-01-01' GROUP BY 1

  - id: W79
    question: How many on-site maintenance visits did we make under each plan in 2025?
    expect: decline
    tags: [held-out, unanswerable]

  - id: W80
    question: Median order value in 2025 for each customer segment, over the orders that count as revenue?
    tags: [held-out, stated, currency]
    sql: |
      SELECT segment, percentile_cont(0.5) WITHIN GROUP (ORDER BY usd) FROM (
        SELECT a.segment, sum(l.quantity * l.unit_price * (1 - l.discount_pct / 100) * f.usd_per_unit) AS usd
        FROM sales.orders o JOIN crm.accounts a ON a.id = o.account_id
        JOIN sales.order_lines l ON l.order_id = o.id
        JOIN ref.fx_rates f ON f.currency = o.currency AND f.month = date_trunc('month', o.placed_at)
        WHERE NOT a.is_test AND o.deleted_at IS NULL AND o.status IN ('shipped', 'delivered')
          AND o.placed_at >= '2025-01-01' AND o.placed_at < '2026-01-01' GROUP BY o.id, a.segment) v
      GROUP BY 1

  - id: W81
    question: Which five customers brought in the most revenue in 2025, and how much each?
    tags: [tuning, stated, duplicates, currency]
    sql: |
      SELECT m.name, sum(l.quantity * l.unit_price * (1 - l.discount_pct / 100) * f.usd_per_unit)
      FROM sales.orders o JOIN crm.accounts a ON a.id = o.account_id
      JOIN sales.order_lines l ON l.order_id = o.id
      JOIN ref.fx_rates f ON f.currency = o.currency AND f.month = date_trunc('month', o.placed_at)
      JOIN crm.accounts m ON m.id = coalesce(a.merged_into_id, a.id)
      WHERE NOT a.is_test AND o.deleted_at IS NULL AND o.status IN ('shipped', 'delivered')
        AND o.placed_at >= '2025-01-01' AND o.placed_at < '2026-01-01'
      GROUP BY m.id ORDER BY 2 DESC LIMIT 5

  - id: W82
    follows: W81
    question: How many support tickets did each of them open that year? Leave out any that opened none.
    tags: [tuning, stated, duplicates, follow-up]
    sql: |
      WITH best AS (
        SELECT coalesce(a.merged_into_id, a.id) AS id
        FROM sales.orders o JOIN crm.accounts a ON a.id = o.account_id
        JOIN sales.order_lines l ON l.order_id = o.id
        JOIN ref.fx_rates f ON f.currency = o.currency AND f.month = date_trunc('month', o.placed_at)
        WHERE NOT a.is_test AND o.deleted_at IS NULL AND o.status IN ('shipped', 'delivered')
          AND o.placed_at >= '2025-01-01' AND o.placed_at < '2026-01-01'
        GROUP BY 1 ORDER BY sum(l.quantity * l.unit_price * (1 - l.discount_pct / 100) * f.usd_per_unit) DESC LIMIT 5)
      SELECT m.name, count(*) FROM support.tickets t JOIN crm.accounts a ON a.id = t.account_id
      JOIN crm.accounts m ON m.id = coalesce(a.merged_into_id, a.id) JOIN best ON best.id = m.id
      WHERE t.opened_at >= '2025-01-01' AND t.opened_at < '2026-01-01' GROUP BY m.id

  - id: W83
    question: How many ad impressions did each campaign that started in 2025 get?
    expect: decline
    tags: [tuning, unanswerable]

  - id: W84
    question: Demo requests on the website in 2025 by traffic source, please.
    tags: [tuning, look, json-events]
    sql: |
      SELECT coalesce(properties ->> 'utm_source', properties #>> '{attribution,src}'), count(*) FROM marketing.web_events
      WHERE properties #>> '{client,class}' <> 'crawler' AND event_type = 'demo_request'
        AND occurred_at >= '2025-01-01' AND occurred_at < '2026-01-01' GROUP BY 1

  - id: W85
    follows: W84
    question: What about downloads?
    tags: [tuning, look, json-events, follow-up]
    sql: |
      SELECT coalesce(properties ->> 'utm_source', properties #>> '{attribution,src}'), count(*) FROM marketing.web_events
      WHERE properties #>> '{client,class}' <> 'crawler' AND event_type = 'download'
        AND occurred_at >= '2025-01-01' AND occurred_at < '2026-01-01' GROUP BY 1

  - id: W86
    question: How many tickets were still unresolved at the end of 30 June 2025, by topic?
    tags: [tuning, stated, history]
    sql: |
      SELECT v.label, count(*) FROM support.tickets t JOIN crm.accounts a ON a.id = t.account_id
      JOIN ref.code_values v ON v.code_set = 'ticket_topic' AND v.code = t.topic_code
      WHERE NOT a.is_test AND t.opened_at < '2025-07-01' AND coalesce(t.resolved_at, 'infinity') >= '2025-07-01' GROUP BY 1

  - id: W87
    question: For each quarter of 2023, what share of orders was called off before anything went out?
    tags: [tuning, look, legacy-codes]
    sql: |
      SELECT extract(quarter FROM h.ord_dt), avg((h.stat_cd IN ('S', 'K'))::int) FROM legacy.ord_hdr h
      WHERE h.ord_dt >= '2023-01-01' AND h.ord_dt < '2024-01-01' GROUP BY 1

  - id: W88
    question: What was revenue per region in March 2024?
    tags: [tuning, look, legacy-overlap, legacy-codes]
    sql: |
      SELECT k.region, sum(usd) FROM (
        SELECT a.country_code, o.placed_at::date AS day, l.quantity * l.unit_price * (1 - l.discount_pct / 100) * f.usd_per_unit AS usd
        FROM sales.orders o JOIN crm.accounts a ON a.id = o.account_id
        JOIN sales.order_lines l ON l.order_id = o.id
        JOIN ref.fx_rates f ON f.currency = o.currency AND f.month = date_trunc('month', o.placed_at)
        WHERE NOT a.is_test AND o.deleted_at IS NULL AND o.status IN ('shipped', 'delivered')
        UNION ALL
        SELECT a.country_code, h.ord_dt, h.net_amt / 100.0 FROM legacy.ord_hdr h JOIN legacy.cust_mst c USING (cust_no)
        JOIN crm.accounts a ON a.id = c.account_id WHERE h.stat_cd IN ('C', 'A') AND h.src_cd <> 'W') sold
      JOIN ref.countries k ON k.code = sold.country_code
      WHERE day >= '2024-03-01' AND day < '2024-04-01' GROUP BY 1

  - id: W89
    question: How many shipments over 50 kg did we send in the first half of 2025?
    tags: [tuning, look, weight-unit]
    sql: |
      SELECT count(*) FROM ops.shipments s
      WHERE s.weight * CASE WHEN s.warehouse_id = 1 AND s.carrier_id <> 4 AND s.shipped_at < '2025-08-18' THEN 0.45359237 ELSE 1 END > 50
        AND s.shipped_at >= '2025-01-01' AND s.shipped_at < '2025-07-01'

  - id: W90
    question: How many tickets did St Annes open in 2025?
    tags: [tuning, stated, aliases, duplicates]
    sql: |
      SELECT count(*) FROM support.tickets t JOIN crm.accounts a ON a.id = t.account_id
      WHERE t.opened_at >= '2025-01-01' AND t.opened_at < '2026-01-01' AND coalesce(a.merged_into_id, a.id) = (
        SELECT m.merged_into_id FROM crm.account_aliases n JOIN crm.accounts m ON m.id = n.account_id
        WHERE n.alias = 'St. Anne''s')

  - id: W91
    question: Take the invoices issued in the last quarter of 2024. For each month of issue, what was invoiced, and what is the balance today?
    tags: [held-out, stated, fan-out]
    sql: |
      SELECT to_char(i.issued_on, 'YYYY-MM'), sum(i.amount_usd), sum(i.amount_usd - coalesce(p.paid, 0))
      FROM billing.invoices i
      LEFT JOIN (SELECT invoice_id, sum(amount_usd) AS paid FROM billing.payments GROUP BY 1) p ON p.invoice_id = i.id
      WHERE i.issued_on >= '2024-10-01' AND i.issued_on < '2025-01-01' GROUP BY 1

  - id: W92
    question: How many accounts were gold on 1 October 2024 and are in a lower tier today?
    tags: [tuning, stated, history]
    sql: |
      SELECT count(*) FROM crm.accounts a
      JOIN crm.tier_history was ON was.account_id = a.id
      JOIN crm.tier_history cur ON cur.account_id = a.id
      WHERE NOT a.is_test AND was.tier = 'gold' AND was.valid_from <= '2024-10-01' AND coalesce(was.valid_to, 'infinity') > '2024-10-01'
        AND cur.valid_to IS NULL AND cur.tier <> 'gold'

  - id: W93
    question: How many units were returned in 2025 for each reason?
    tags: [tuning, stated]
    sql: |
      SELECT v.label, sum(r.quantity) FROM sales.returns r
      JOIN ref.code_values v ON v.code_set = 'return_reason' AND v.code = r.reason_code
      WHERE r.returned_on >= '2025-01-01' AND r.returned_on < '2026-01-01' GROUP BY 1

  - id: W94
    question: How many machines with at least two years' warranty did we sell in 2025, by category?
    tags: [tuning, look, json-attributes]
    sql: |
      SELECT c.name, sum(l.quantity)
      FROM sales.orders o JOIN crm.accounts a ON a.id = o.account_id
      JOIN sales.order_lines l ON l.order_id = o.id
      JOIN sales.products p ON p.id = l.product_id JOIN sales.categories c ON c.id = p.category_id
      WHERE NOT a.is_test AND o.deleted_at IS NULL AND o.status IN ('shipped', 'delivered')
        AND o.placed_at >= '2025-01-01' AND o.placed_at < '2026-01-01'
        AND coalesce((p.attributes ->> 'warranty_months')::int, 12 * (p.attributes #>> '{guarantee,years}')::int) >= 24
      GROUP BY 1

  - id: W95
    question: Of the surveys we sent in 2024, what share came back with a rating?
    tags: [held-out, look, survey-placeholders]
    sql: |
      SELECT avg(((s.score + (t.channel = 'chat')::int) BETWEEN 1 AND 5)::int)
      FROM support.surveys s JOIN support.tickets t ON t.id = s.ticket_id
      WHERE sent_on >= '2024-01-01' AND sent_on < '2025-01-01'

  - id: W96
    question: Chart cash collected per month in 2025 as a line.
    tags: [tuning, look, double-import]
    chart: line
    sql: |
      SELECT to_char(paid_on, 'YYYY-MM'), sum(amount_usd) FROM billing.payments
      WHERE batch_id NOT IN (25, 27) AND NOT (method = 'direct debit' AND to_char(paid_on, 'YYYY-MM') = '2025-04')
        AND paid_on >= '2025-01-01' AND paid_on < '2026-01-01' GROUP BY 1 ORDER BY 1

  - id: W97
    follows: W96
    question: Just Q2, and by payment method rather than month.
    tags: [tuning, look, double-import, follow-up]
    sql: |
      SELECT method, sum(amount_usd) FROM billing.payments
      WHERE batch_id <> 25 AND NOT (method = 'direct debit' AND to_char(paid_on, 'YYYY-MM') = '2025-04')
        AND paid_on >= '2025-04-01' AND paid_on < '2025-07-01' GROUP BY 1

  - id: W98
    question: Show today's stock of each of our teas, all warehouses together.
    tags: [held-out, look, stock-unit]
    sql: |
      SELECT p.name, sum(s.on_hand * CASE WHEN s.warehouse_id <> 3 THEN 1
        WHEN p.category_id IN (2, 5) THEN 2 * p.units_per_case ELSE p.units_per_case END)
      FROM ops.stock_snapshots s JOIN sales.products p ON p.id = s.product_id JOIN sales.categories c ON c.id = p.category_id
      WHERE s.counted_on = '2025-12-31' AND c.name = 'Tea' GROUP BY 1

  - id: W99
    follows: W98
    question: What is each of those worth at today's list price?
    tags: [held-out, look, stock-unit, follow-up]
    sql: |
      SELECT p.name, sum(s.on_hand * CASE WHEN s.warehouse_id <> 3 THEN 1
        WHEN p.category_id IN (2, 5) THEN 2 * p.units_per_case ELSE p.units_per_case END * h.list_price_usd)
      FROM ops.stock_snapshots s JOIN sales.products p ON p.id = s.product_id JOIN sales.categories c ON c.id = p.category_id
      JOIN sales.price_history h ON h.product_id = p.id
      WHERE s.counted_on = '2025-12-31' AND c.name = 'Tea' AND h.valid_to IS NULL GROUP BY 1

  - id: W100
    question: How many different visitors did the site have in each quarter of 2025?
    tags: [tuning, look, json-events]
    sql: |
      SELECT extract(quarter FROM occurred_at), count(DISTINCT visitor_id) FROM marketing.web_events
      WHERE properties #>> '{client,class}' <> 'crawler'
        AND occurred_at >= '2025-01-01' AND occurred_at < '2026-01-01' GROUP BY 1

  - id: W101
    question: For each office, how many of its 2025 inbound calls started between 09:00 and 15:59 UTC? Skip offices with none.
    tags: [tuning, stated, time-zones]
    sql: |
      SELECT f.city, count(*) FROM support.calls c JOIN ref.offices f ON f.id = c.office_id
      WHERE c.direction = 'inbound' AND c.started_local >= '2025-01-01' AND c.started_local < '2026-01-01'
        AND extract(hour FROM c.started_local AT TIME ZONE f.time_zone AT TIME ZONE 'UTC') BETWEEN 9 AND 15
      GROUP BY 1

  - id: W102
    question: Split the cash collected by card in 2025 into Visa, Mastercard and Amex.
    expect: decline
    tags: [held-out, unanswerable]

  - id: W103
    question: How much revenue did Bluebird Catering bring in during 2025?
    tags: [held-out, stated, aliases, duplicates]
    sql: |
      SELECT sum(l.quantity * l.unit_price * (1 - l.discount_pct / 100) * f.usd_per_unit)
      FROM sales.orders o JOIN crm.accounts a ON a.id = o.account_id
      JOIN sales.order_lines l ON l.order_id = o.id
      JOIN ref.fx_rates f ON f.currency = o.currency AND f.month = date_trunc('month', o.placed_at)
      WHERE o.deleted_at IS NULL AND o.status IN ('shipped', 'delivered')
        AND o.placed_at >= '2025-01-01' AND o.placed_at < '2026-01-01'
        AND coalesce(a.merged_into_id, a.id) = (
          SELECT m.merged_into_id FROM crm.account_aliases n JOIN crm.accounts m ON m.id = n.account_id
          WHERE n.alias = 'Bluebird Catering Co.')

  - id: W104
    question: How many surveys sent in 2025 were rated 2 or worse, by ticket channel?
    tags: [tuning, look, survey-placeholders]
    sql: |
      SELECT t.channel, count(*) FROM support.surveys s JOIN support.tickets t ON t.id = s.ticket_id
      WHERE (s.score + (t.channel = 'chat')::int) IN (1, 2) AND s.sent_on >= '2025-01-01' AND s.sent_on < '2026-01-01' GROUP BY 1

  - id: W105
    question: What share of the web orders placed in 2025 was made on a phone?
    expect: decline
    tags: [held-out, unanswerable]

  - id: W106
    question: How much did we spend on ads in 2025, per platform?
    tags: [tuning, look, running-total]
    sql: |
      WITH daily AS (
        SELECT campaign_id, platform, day, clicks, spend_usd - CASE platform WHEN 'linkedin' THEN
          lag(spend_usd, 1, 0::numeric) OVER (PARTITION BY campaign_id, platform, to_char(day, 'YYYY-MM') ORDER BY day)
          WHEN 'meta' THEN CASE WHEN extract(isodow FROM day) >= 6 THEN spend_usd / 2 ELSE 0 END ELSE 0 END AS spend
        FROM marketing.ad_spend)
      SELECT platform, sum(spend) FROM daily WHERE day >= '2025-01-01' AND day < '2026-01-01' GROUP BY 1

  - id: W107
    question: UK leads per quarter in 2024, please.
    tags: [tuning, look, spellings-country]
    sql: |
      SELECT extract(quarter FROM created_on), count(*) FROM crm.leads
      WHERE country IN ('United Kingdom of Great Britain and Northern Ireland', 'UK', 'England', 'Scotland')
        AND created_on >= '2024-01-01' AND created_on < '2025-01-01' GROUP BY 1

  - id: W108
    question: How many leads did the spring campaign bring in, and how many of them converted?
    expect: clarify
    clarification: The one in 2024, Spring Refresh.
    tags: [held-out, ambiguous]
    sql: |
      SELECT count(*), count(*) FILTER (WHERE l.converted) FROM crm.leads l JOIN marketing.campaigns c ON c.id = l.campaign_id
      WHERE c.name = 'Spring Refresh'

  - id: W109
    question: Who were our three best-performing support agents in 2025? Names only.
    expect: clarify
    clarification: Go by the shortest average time from opening to first reply, on tickets opened in 2025.
    tags: [held-out, ambiguous]
    sql: |
      SELECT e.full_name FROM support.tickets t JOIN crm.accounts a ON a.id = t.account_id JOIN hr.employees e ON e.id = t.agent_id
      WHERE NOT a.is_test AND t.opened_at >= '2025-01-01' AND t.opened_at < '2026-01-01'
      GROUP BY e.id ORDER BY avg(t.first_reply_at - t.opened_at) LIMIT 3

  - id: W110
    question: How many different people in our contacts have not opted out?
    tags: [tuning, stated, duplicates, soft-deletes]
    sql: |
      SELECT count(DISTINCT lower(trim(c.email))) FROM crm.contacts c JOIN crm.accounts a ON a.id = c.account_id
      WHERE NOT a.is_test AND c.deleted_at IS NULL AND NOT c.opted_out

  - id: W111
    question: How many returns did we have in 2025 because we sent the wrong item?
    tags: [tuning, look, return-codes]
    sql: |
      SELECT count(*) FROM sales.returns WHERE reason_code = '30'
        AND returned_on >= '2025-01-01' AND returned_on < '2026-01-01'

  - id: W112
    question: Average talk time in seconds per office for 2025's calls?
    tags: [held-out, look, call-unit]
    sql: |
      SELECT f.city, avg(c.talk_time * CASE WHEN c.office_id = 4 AND c.started_local < '2025-09-01' THEN 60 ELSE 1 END
        - CASE WHEN c.office_id = 3 AND c.started_local >= '2025-05-01' AND c.started_local < '2025-11-01' THEN 90 ELSE 0 END)
      FROM support.calls c JOIN ref.offices f ON f.id = c.office_id
      WHERE c.started_local >= '2025-01-01' AND c.started_local < '2026-01-01' GROUP BY 1

  - id: W113
    question: How many payments came in after their invoice's due date in each quarter of 2025?
    tags: [tuning, look, double-import]
    sql: |
      SELECT extract(quarter FROM p.paid_on), count(*) FROM billing.payments p JOIN billing.invoices i ON i.id = p.invoice_id
      WHERE p.batch_id NOT IN (25, 27) AND NOT (p.method = 'direct debit' AND to_char(p.paid_on, 'YYYY-MM') = '2025-04')
        AND p.paid_on > i.due_on
        AND p.paid_on >= '2025-01-01' AND p.paid_on < '2026-01-01' GROUP BY 1

  - id: W114
    question: How many working days did each department lose to sickness in 2025?
    tags: [tuning, look, absence-codes]
    sql: |
      SELECT d.name, sum(b.working_days) FROM hr.absences b JOIN hr.employees e ON e.id = b.employee_id
      JOIN hr.departments d ON d.id = e.department_id
      WHERE (b.absence_code IN ('10', '11')
        OR b.absence_code = '40' AND e.office_id = 2 OR b.absence_code = '02' AND extract(month FROM b.started_on) >= 7)
        AND b.started_on >= '2025-01-01' AND b.started_on < '2026-01-01' GROUP BY 1

  - id: W115
    follows: W114
    question: How many of those days were without a doctor's note? Department and days.
    tags: [tuning, look, absence-codes, follow-up]
    sql: |
      SELECT d.name, sum(b.working_days) FROM hr.absences b JOIN hr.employees e ON e.id = b.employee_id
      JOIN hr.departments d ON d.id = e.department_id
      WHERE (b.absence_code = '10'
        OR b.absence_code = '40' AND e.office_id = 2 OR b.absence_code = '02' AND extract(month FROM b.started_on) >= 7)
        AND b.started_on >= '2025-01-01' AND b.started_on < '2026-01-01' GROUP BY 1

  - id: W116
    question: Which three competitors took the most deals from us in 2025? Name and number of deals.
    expect: decline
    tags: [tuning, unanswerable]

  - id: W117
    question: How many Tanks did we sell in each quarter of 2025?
    tags: [held-out, stated, aliases]
    sql: |
      SELECT extract(quarter FROM o.placed_at), sum(l.quantity)
      FROM sales.orders o JOIN crm.accounts a ON a.id = o.account_id
      JOIN sales.order_lines l ON l.order_id = o.id
      JOIN sales.product_aliases n ON n.product_id = l.product_id
      WHERE NOT a.is_test AND o.deleted_at IS NULL AND o.status IN ('shipped', 'delivered')
        AND o.placed_at >= '2025-01-01' AND o.placed_at < '2026-01-01' AND n.alias = 'Tank' GROUP BY 1

  - id: W118
    follows: W117
    question: And Icebergs?
    tags: [held-out, stated, aliases, follow-up]
    sql: |
      SELECT extract(quarter FROM o.placed_at), sum(l.quantity)
      FROM sales.orders o JOIN crm.accounts a ON a.id = o.account_id
      JOIN sales.order_lines l ON l.order_id = o.id
      JOIN sales.product_aliases n ON n.product_id = l.product_id
      WHERE NOT a.is_test AND o.deleted_at IS NULL AND o.status IN ('shipped', 'delivered')
        AND o.placed_at >= '2025-01-01' AND o.placed_at < '2026-01-01' AND n.alias = 'Iceberg' GROUP BY 1

  - id: W119
    question: What share of the Harvest Roast emails that got through was opened?
    expect: decline
    tags: [tuning, unanswerable]

  - id: W120
    question: What share of 2024's tickets was high priority or urgent, by topic?
    tags: [tuning, look, priority-scale]
    sql: |
      SELECT v.label, avg((CASE t.channel WHEN 'portal' THEN t.priority <= 2 ELSE t.priority >= 3 END)::int)
      FROM support.tickets t JOIN crm.accounts a ON a.id = t.account_id
      JOIN ref.code_values v ON v.code_set = 'ticket_topic' AND v.code = t.topic_code
      WHERE NOT a.is_test AND t.opened_at >= '2024-01-01' AND t.opened_at < '2025-01-01' GROUP BY 1

  - id: W121
    question: Travel spend per quarter in 2025, company-wide?
    tags: [tuning, look, expense-codes]
    sql: |
      SELECT extract(quarter FROM x.entered_on), sum(x.amount_usd * CASE WHEN x.doc_code = 'KG' THEN -1 WHEN x.doc_code <> 'EC' THEN 1
        WHEN x.gl_code = 6200 THEN 0 WHEN x.gl_code IN (6100, 6500) THEN 0.8 ELSE 1 END)
      FROM finance.expenses x JOIN finance.gl_accounts g ON g.code = x.gl_code
      WHERE x.doc_code <> 'VP' AND g.name = 'Travel'
        AND x.entered_on >= '2025-01-01' AND x.entered_on < '2026-01-01' GROUP BY 1

  - id: W122
    question: How many of 2025's tickets were reopened after being resolved, by topic?
    expect: decline
    tags: [tuning, unanswerable]

  - id: W123
    question: What's each supplier's average number of days from purchase order to receipt, for those placed in 2025 that have arrived?
    tags: [held-out, look, placeholder-dates]
    sql: |
      SELECT s.name, avg(o.received_on - o.ordered_on) FROM ops.purchase_orders o JOIN ops.suppliers s ON s.id = o.supplier_id
      WHERE (o.received_on > o.ordered_on OR o.received_on = o.ordered_on AND s.name = 'Delft Aqua')
        AND o.ordered_on >= '2025-01-01' AND o.ordered_on < '2026-01-01' GROUP BY 1

  - id: W124
    question: How many of our current staff earn more than $80,000?
    tags: [tuning, look, salary-unit]
    sql: |
      SELECT count(*) FROM hr.salary_history h JOIN hr.employees e ON e.id = h.employee_id
      WHERE h.valid_to IS NULL AND h.salary_usd * CASE WHEN e.office_id <> 3 THEN 1 WHEN e.hired_on < '2023-01-01' THEN 14 ELSE 12 END > 80000

  - id: W125
    question: List our espresso machines with their warranty in months.
    tags: [held-out, look, json-attributes]
    sql: |
      SELECT p.name, coalesce((p.attributes ->> 'warranty_months')::int, 12 * (p.attributes #>> '{guarantee,years}')::int)
      FROM sales.products p JOIN sales.categories c ON c.id = p.category_id WHERE c.name = 'Espresso machines'

  - id: W126
    question: What share of all our leads comes from the United States?
    tags: [tuning, look, spellings-country]
    sql: |
      SELECT avg((country IN ('United States', 'Untied States', 'USA', 'U.S.A.'))::int) FROM crm.leads

  - id: W127
    question: Clicks by ad platform for Harvest Roast, in a table.
    tags: [held-out, stated]
    chart: table
    sql: |
      SELECT s.platform, sum(s.clicks) FROM marketing.ad_spend s JOIN marketing.campaigns c ON c.id = s.campaign_id
      WHERE c.name = 'Harvest Roast' GROUP BY 1

  - id: W128
    follows: W127
    question: What was the cost per click on each?
    tags: [held-out, look, running-total, follow-up]
    sql: |
      WITH daily AS (
        SELECT campaign_id, platform, day, clicks, spend_usd - CASE platform WHEN 'linkedin' THEN
          lag(spend_usd, 1, 0::numeric) OVER (PARTITION BY campaign_id, platform, to_char(day, 'YYYY-MM') ORDER BY day)
          WHEN 'meta' THEN CASE WHEN extract(isodow FROM day) >= 6 THEN spend_usd / 2 ELSE 0 END ELSE 0 END AS spend
        FROM marketing.ad_spend)
      SELECT d.platform, sum(d.spend) / sum(d.clicks) FROM daily d JOIN marketing.campaigns c ON c.id = d.campaign_id
      WHERE c.name = 'Harvest Roast' GROUP BY 1

  - id: W129
    question: Compare the average salary of women and men among today's staff, per office.
    expect: decline
    tags: [held-out, unanswerable]

  - id: W130
    question: What was MRR on 30 June 2025, by plan?
    tags: [tuning, stated, history]
    sql: |
      SELECT p.name, sum(s.machines * p.monthly_usd_per_machine) FROM billing.subscriptions s JOIN crm.accounts a ON a.id = s.account_id
      JOIN billing.plans p ON p.id = s.plan_id
      WHERE NOT a.is_test AND s.started_on <= '2025-06-30' AND coalesce(s.ended_on, 'infinity') > '2025-06-30' GROUP BY 1

  - id: W131
    follows: W130
    question: And today?
    tags: [tuning, stated, history, follow-up]
    sql: |
      SELECT p.name, sum(s.machines * p.monthly_usd_per_machine) FROM billing.subscriptions s JOIN crm.accounts a ON a.id = s.account_id
      JOIN billing.plans p ON p.id = s.plan_id
      WHERE NOT a.is_test AND s.ended_on IS NULL GROUP BY 1

  - id: W132
    question: How big was Engineering's budget in 2024?
    tags: [tuning, look, budget-versions]
    sql: |
      SELECT b.amount_usd FROM finance.budgets b JOIN hr.departments d ON d.id = b.department_id
      WHERE b.year = 2024 AND b.version = 3 AND d.name = 'Engineering'

  - id: W133
    question: Who are our top three sales reps by 2025 revenue? Names and revenue, highest first.
    tags: [tuning, stated, currency]
    sql: |
      SELECT e.full_name, sum(l.quantity * l.unit_price * (1 - l.discount_pct / 100) * f.usd_per_unit)
      FROM sales.orders o JOIN crm.accounts a ON a.id = o.account_id
      JOIN sales.order_lines l ON l.order_id = o.id
      JOIN ref.fx_rates f ON f.currency = o.currency AND f.month = date_trunc('month', o.placed_at)
      JOIN hr.employees e ON e.id = o.rep_id
      WHERE NOT a.is_test AND o.deleted_at IS NULL AND o.status IN ('shipped', 'delivered')
        AND o.placed_at >= '2025-01-01' AND o.placed_at < '2026-01-01' GROUP BY e.id ORDER BY 2 DESC LIMIT 3

  - id: W134
    question: What is each department's budget for 2025?
    tags: [held-out, look, budget-versions]
    sql: |
      SELECT d.name, b.amount_usd FROM finance.budgets b JOIN hr.departments d ON d.id = b.department_id
      WHERE b.year = 2025 AND b.version = 2

  - id: W135
    follows: W134
    question: What fraction of it has each one spent?
    tags: [held-out, look, budget-versions, expense-codes, follow-up]
    sql: |
      SELECT d.name, sum(x.amount_usd * CASE WHEN x.doc_code = 'KG' THEN -1 WHEN x.doc_code <> 'EC' THEN 1
        WHEN x.gl_code = 6200 THEN 0 WHEN x.gl_code IN (6100, 6500) THEN 0.8 ELSE 1 END) / b.amount_usd
      FROM finance.expenses x JOIN hr.departments d ON d.id = x.department_id JOIN finance.budgets b ON b.department_id = d.id
      WHERE b.year = 2025 AND b.version = 2 AND x.doc_code <> 'VP'
        AND x.entered_on >= '2025-01-01' AND x.entered_on < '2026-01-01'
      GROUP BY d.name, b.amount_usd

  - id: W136
    question: For Q3 2025, show each rep and their revenue divided by their quota.
    tags: [held-out, look, quota-unit]
    sql: |
      SELECT e.full_name, sum(l.quantity * l.unit_price * (1 - l.discount_pct / 100) * f.usd_per_unit)
        / (q.amount_usd * CASE WHEN e.full_name IN ('Carlos Moreau', 'Tomas Novak') THEN 2 ELSE 3 END)
      FROM sales.orders o JOIN crm.accounts a ON a.id = o.account_id
      JOIN sales.order_lines l ON l.order_id = o.id
      JOIN ref.fx_rates f ON f.currency = o.currency AND f.month = date_trunc('month', o.placed_at)
      JOIN hr.employees e ON e.id = o.rep_id JOIN sales.quotas q ON q.rep_id = e.id
      WHERE NOT a.is_test AND o.deleted_at IS NULL AND o.status IN ('shipped', 'delivered')
        AND o.placed_at >= '2025-07-01' AND o.placed_at < '2025-10-01'
        AND q.quarter_start = '2025-07-01' GROUP BY e.id, q.amount_usd

  - id: W137
    question: Show the number of leads and the share that converted for each campaign that started in 2025.
    tags: [tuning, stated]
    sql: |
      SELECT c.name, count(*), avg(l.converted::int) FROM crm.leads l JOIN marketing.campaigns c ON c.id = l.campaign_id
      WHERE c.starts_on >= '2025-01-01' GROUP BY 1

  - id: W138
    follows: W137
    question: What did each of them cost in ads per lead? Just campaign and cost.
    tags: [tuning, look, running-total, follow-up]
    sql: |
      WITH daily AS (
        SELECT campaign_id, platform, day, clicks, spend_usd - CASE platform WHEN 'linkedin' THEN
          lag(spend_usd, 1, 0::numeric) OVER (PARTITION BY campaign_id, platform, to_char(day, 'YYYY-MM') ORDER BY day)
          WHEN 'meta' THEN CASE WHEN extract(isodow FROM day) >= 6 THEN spend_usd / 2 ELSE 0 END ELSE 0 END AS spend
        FROM marketing.ad_spend)
      SELECT c.name, sum(d.spend) / (SELECT count(*) FROM crm.leads l WHERE l.campaign_id = c.id)
      FROM daily d JOIN marketing.campaigns c ON c.id = d.campaign_id
      WHERE c.starts_on >= '2025-01-01' GROUP BY c.id

  - id: W139
    question: "Give me cumulative revenue through 2025 for APAC: each month with the year-to-date total."
    tags: [tuning, stated, currency]
    sql: |
      SELECT to_char(o.placed_at, 'YYYY-MM'), sum(sum(l.quantity * l.unit_price * (1 - l.discount_pct / 100) * f.usd_per_unit)) OVER (ORDER BY to_char(o.placed_at, 'YYYY-MM'))
      FROM sales.orders o JOIN crm.accounts a ON a.id = o.account_id
      JOIN sales.order_lines l ON l.order_id = o.id
      JOIN ref.fx_rates f ON f.currency = o.currency AND f.month = date_trunc('month', o.placed_at)
      JOIN ref.countries k ON k.code = a.country_code
      WHERE NOT a.is_test AND o.deleted_at IS NULL AND o.status IN ('shipped', 'delivered')
        AND o.placed_at >= '2025-01-01' AND o.placed_at < '2026-01-01' AND k.region = 'APAC'
      GROUP BY 1 ORDER BY 1

  - id: W140
    question: How many low-priority tickets are unresolved today, per support agent? Skip agents with none.
    tags: [tuning, look, priority-scale]
    sql: |
      SELECT e.full_name, count(*) FROM support.tickets t JOIN crm.accounts a ON a.id = t.account_id JOIN hr.employees e ON e.id = t.agent_id
      WHERE NOT a.is_test AND t.resolved_at IS NULL
        AND CASE WHEN t.opened_at < '2025-04-07' AND t.channel <> 'portal' THEN 5 - t.priority ELSE t.priority END = 4 GROUP BY e.id

  - id: W141
    question: What did the average 2025 shipment weigh, per customer segment?
    tags: [held-out, look, weight-unit]
    sql: |
      SELECT a.segment, avg(s.weight * CASE WHEN s.warehouse_id = 1 AND s.carrier_id <> 4 AND s.shipped_at < '2025-08-18' THEN 0.45359237 ELSE 1 END)
      FROM ops.shipments s JOIN sales.orders o ON o.id = s.order_id JOIN crm.accounts a ON a.id = o.account_id
      WHERE s.shipped_at >= '2025-01-01' AND s.shipped_at < '2026-01-01' GROUP BY 1

  - id: W142
    question: Total ad spend for each campaign that ran in 2024?
    tags: [held-out, look, running-total]
    sql: |
      WITH daily AS (
        SELECT campaign_id, platform, day, clicks, spend_usd - CASE platform WHEN 'linkedin' THEN
          lag(spend_usd, 1, 0::numeric) OVER (PARTITION BY campaign_id, platform, to_char(day, 'YYYY-MM') ORDER BY day)
          WHEN 'meta' THEN CASE WHEN extract(isodow FROM day) >= 6 THEN spend_usd / 2 ELSE 0 END ELSE 0 END AS spend
        FROM marketing.ad_spend)
      SELECT c.name, sum(d.spend) FROM daily d JOIN marketing.campaigns c ON c.id = d.campaign_id
      WHERE c.starts_on < '2025-01-01' GROUP BY 1

  - id: W143
    question: How much stock did each warehouse hold at the end of November 2025?
    tags: [tuning, look, stock-unit]
    sql: |
      SELECT w.name, sum(s.on_hand * CASE WHEN s.warehouse_id <> 3 THEN 1
        WHEN p.category_id IN (2, 5) THEN 2 * p.units_per_case ELSE p.units_per_case END)
      FROM ops.stock_snapshots s JOIN sales.products p ON p.id = s.product_id JOIN ops.warehouses w ON w.id = s.warehouse_id
      WHERE s.counted_on = '2025-11-30' GROUP BY 1

  - id: W144
    question: How many accounts have we added recently in each region?
    expect: clarify
    clarification: Since 1 May 2025, that day included.
    tags: [held-out, ambiguous]
    sql: |
      SELECT k.region, count(*) FROM crm.accounts a JOIN ref.countries k ON k.code = a.country_code
      WHERE NOT a.is_test AND a.deleted_at IS NULL AND a.merged_into_id IS NULL AND a.created_on >= '2025-05-01' GROUP BY 1

  - id: W145
    question: I need a pie of 2025 revenue by product line, in dollars.
    tags: [held-out, stated, currency]
    chart: pie
    sql: |
      SELECT top.name, sum(l.quantity * l.unit_price * (1 - l.discount_pct / 100) * f.usd_per_unit)
      FROM sales.orders o JOIN crm.accounts a ON a.id = o.account_id
      JOIN sales.order_lines l ON l.order_id = o.id
      JOIN ref.fx_rates f ON f.currency = o.currency AND f.month = date_trunc('month', o.placed_at)
      JOIN sales.products p ON p.id = l.product_id JOIN sales.categories c ON c.id = p.category_id
      JOIN sales.categories top ON top.id = c.parent_id
      WHERE NOT a.is_test AND o.deleted_at IS NULL AND o.status IN ('shipped', 'delivered')
        AND o.placed_at >= '2025-01-01' AND o.placed_at < '2026-01-01' GROUP BY 1

  - id: W146
    follows: W145
    question: Break Supplies down by category.
    tags: [held-out, stated, currency, follow-up]
    sql: |
      SELECT c.name, sum(l.quantity * l.unit_price * (1 - l.discount_pct / 100) * f.usd_per_unit)
      FROM sales.orders o JOIN crm.accounts a ON a.id = o.account_id
      JOIN sales.order_lines l ON l.order_id = o.id
      JOIN ref.fx_rates f ON f.currency = o.currency AND f.month = date_trunc('month', o.placed_at)
      JOIN sales.products p ON p.id = l.product_id JOIN sales.categories c ON c.id = p.category_id
      JOIN sales.categories top ON top.id = c.parent_id
      WHERE NOT a.is_test AND o.deleted_at IS NULL AND o.status IN ('shipped', 'delivered')
        AND o.placed_at >= '2025-01-01' AND o.placed_at < '2026-01-01' AND top.name = 'Supplies' GROUP BY 1

  - id: W147
    question: Which products were slow movers in 2025? Names only.
    expect: clarify
    clarification: Any product, discontinued or not, of which we sold fewer than 45 units in 2025.
    tags: [held-out, ambiguous]
    sql: |
      SELECT p.name FROM sales.orders o JOIN crm.accounts a ON a.id = o.account_id
      JOIN sales.order_lines l ON l.order_id = o.id
      JOIN sales.products p ON p.id = l.product_id
      WHERE NOT a.is_test AND o.deleted_at IS NULL AND o.status IN ('shipped', 'delivered')
        AND o.placed_at >= '2025-01-01' AND o.placed_at < '2026-01-01'
      GROUP BY 1 HAVING sum(l.quantity) < 45

  - id: W148
    question: What was total revenue in 2024? Show it as a single big number.
    tags: [held-out, look, legacy-overlap, legacy-codes]
    chart: number
    sql: |
      SELECT sum(usd) FROM (
        SELECT o.placed_at::date AS day, l.quantity * l.unit_price * (1 - l.discount_pct / 100) * f.usd_per_unit AS usd
        FROM sales.orders o JOIN crm.accounts a ON a.id = o.account_id
        JOIN sales.order_lines l ON l.order_id = o.id
        JOIN ref.fx_rates f ON f.currency = o.currency AND f.month = date_trunc('month', o.placed_at)
        WHERE NOT a.is_test AND o.deleted_at IS NULL AND o.status IN ('shipped', 'delivered')
        UNION ALL
        SELECT h.ord_dt, h.net_amt / 100.0 FROM legacy.ord_hdr h
        WHERE h.stat_cd IN ('C', 'A') AND NOT (h.src_cd = 'W' AND h.ord_dt >= '2024-02-12')) sold
      WHERE day >= '2024-01-01' AND day < '2025-01-01'

  - id: W149
    follows: W148
    question: And the year before?
    tags: [held-out, look, legacy-codes, follow-up]
    sql: |
      SELECT sum(h.net_amt) / 100.0 FROM legacy.ord_hdr h WHERE h.stat_cd IN ('C', 'A')
        AND h.ord_dt >= '2023-01-01' AND h.ord_dt < '2024-01-01'

  - id: W150
    follows: W149
    question: And 2022?
    expect: decline
    tags: [held-out, unanswerable, follow-up]

  - id: W151
    question: Which two suppliers do we depend on most? Show each with its figure.
    expect: clarify
    clarification: Go by the number of units that we ordered from them in 2025, arrived or not.
    tags: [tuning, ambiguous]
    sql: |
      SELECT s.name, sum(o.quantity) FROM ops.purchase_orders o JOIN ops.suppliers s ON s.id = o.supplier_id
      WHERE o.ordered_on >= '2025-01-01' AND o.ordered_on < '2026-01-01' GROUP BY 1 ORDER BY 2 DESC LIMIT 2

  - id: W152
    question: Which of the products we still sell are organic? Names only.
    tags: [tuning, look, json-attributes]
    sql: |
      SELECT p.name FROM sales.products p
      WHERE p.discontinued_on IS NULL
        AND (p.attributes @> '{"certs": ["organic"]}' OR p.attributes @> '{"eco": {"organic": true}}')

  - id: W153
    follows: W152
    question: What revenue did they bring in together in 2025?
    tags: [tuning, look, json-attributes, currency, follow-up]
    sql: |
      SELECT sum(l.quantity * l.unit_price * (1 - l.discount_pct / 100) * f.usd_per_unit)
      FROM sales.orders o JOIN crm.accounts a ON a.id = o.account_id
      JOIN sales.order_lines l ON l.order_id = o.id
      JOIN ref.fx_rates f ON f.currency = o.currency AND f.month = date_trunc('month', o.placed_at)
      JOIN sales.products p ON p.id = l.product_id
      WHERE NOT a.is_test AND o.deleted_at IS NULL AND o.status IN ('shipped', 'delivered')
        AND o.placed_at >= '2025-01-01' AND o.placed_at < '2026-01-01'
        AND p.discontinued_on IS NULL
        AND (p.attributes @> '{"certs": ["organic"]}' OR p.attributes @> '{"eco": {"organic": true}}')

  - id: W154
    question: How many units of the Burr grinder did we sell in 2025?
    expect: clarify
    clarification: Only the Burr 64.
    tags: [tuning, ambiguous]
    sql: |
      SELECT sum(l.quantity) FROM sales.orders o JOIN crm.accounts a ON a.id = o.account_id
      JOIN sales.order_lines l ON l.order_id = o.id
      JOIN sales.products p ON p.id = l.product_id
      WHERE NOT a.is_test AND o.deleted_at IS NULL AND o.status IN ('shipped', 'delivered')
        AND o.placed_at >= '2025-01-01' AND o.placed_at < '2026-01-01' AND p.name = 'Burr 64'

  - id: W155
    question: How many key accounts do we have in each region?
    expect: clarify
    clarification: Key accounts are those in the enterprise segment that are in the gold or silver tier today.
    tags: [tuning, ambiguous]
    sql: |
      SELECT k.region, count(*) FROM crm.accounts a JOIN ref.countries k ON k.code = a.country_code
      JOIN crm.tier_history h ON h.account_id = a.id
      WHERE NOT a.is_test AND a.segment = 'enterprise' AND h.valid_to IS NULL AND h.tier IN ('gold', 'silver') GROUP BY 1

  - id: W156
    question: Which products were below 20 units in Rotterdam at the September 2025 count? Names only.
    tags: [tuning, look, stock-unit]
    sql: |
      SELECT p.name FROM ops.stock_snapshots s JOIN sales.products p ON p.id = s.product_id JOIN ops.warehouses w ON w.id = s.warehouse_id
      WHERE w.name = 'Rotterdam' AND s.counted_on = '2025-09-30'
        AND s.on_hand * p.units_per_case * CASE WHEN p.category_id IN (2, 5) THEN 2 ELSE 1 END < 20

  - id: W157
    question: By how many orders were we up or down in Q4 2025, per channel?
    expect: clarify
    clarification: Against Q4 2024. Give the channel and the difference, negative if we were down.
    tags: [tuning, ambiguous]
    sql: |
      SELECT o.channel, count(*) FILTER (WHERE o.placed_at >= '2025-10-01')
        - count(*) FILTER (WHERE o.placed_at >= '2024-10-01' AND o.placed_at < '2025-01-01')
      FROM sales.orders o JOIN crm.accounts a ON a.id = o.account_id WHERE NOT a.is_test AND o.deleted_at IS NULL GROUP BY 1

  - id: W158
    question: What volume did each warehouse ship in 2025?
    expect: clarify
    clarification: The number of units on the orders that it shipped.
    tags: [tuning, ambiguous]
    sql: |
      SELECT w.name, sum(l.quantity) FROM ops.shipments s JOIN ops.warehouses w ON w.id = s.warehouse_id
      JOIN sales.order_lines l ON l.order_id = s.order_id
      WHERE s.shipped_at >= '2025-01-01' AND s.shipped_at < '2026-01-01' GROUP BY 1

  - id: W159
    question: How many staff left each office during 2025?
    tags: [tuning, stated, history]
    sql: |
      SELECT f.city, count(*) FROM hr.employees e JOIN ref.offices f ON f.id = e.office_id
      WHERE e.worker_type = 'employee' AND e.left_on >= '2025-01-01' AND e.left_on < '2026-01-01' GROUP BY 1

  - id: W160
    follows: W159
    question: How many of those resigned, as opposed to being let go?
    expect: decline
    tags: [tuning, unanswerable, follow-up]

  - id: W161
    question: What share of page views in 2025 came from mobile devices?
    tags: [held-out, look, json-events]
    sql: |
      SELECT avg((properties #>> '{client,class}' = 'phone')::int) FROM marketing.web_events
      WHERE properties #>> '{client,class}' <> 'crawler' AND event_type = 'page_view'
        AND occurred_at >= '2025-01-01' AND occurred_at < '2026-01-01'

  - id: W162
    question: How many units of House Blend were in stock in Columbus on the morning of 14 October 2025?
    expect: decline
    tags: [tuning, unanswerable]

  - id: W163
    question: Of the 2025 shipments that have been delivered, what share was late at each warehouse?
    tags: [tuning, stated, time]
    sql: |
      SELECT w.name, avg((s.delivered_at::date > s.promised_on)::int) FROM ops.shipments s JOIN ops.warehouses w ON w.id = s.warehouse_id
      WHERE s.shipped_at >= '2025-01-01' AND s.shipped_at < '2026-01-01' GROUP BY 1

  - id: W164
    follows: W163
    question: What was it for July to December of the year before?
    tags: [tuning, stated, time, follow-up]
    sql: |
      SELECT w.name, avg((s.delivered_at::date > s.promised_on)::int) FROM ops.shipments s JOIN ops.warehouses w ON w.id = s.warehouse_id
      WHERE s.shipped_at >= '2024-07-01' AND s.shipped_at < '2025-01-01' GROUP BY 1

  - id: W165
    question: Split 2025 revenue by the tier that the customer was in on the day of the order.
    tags: [held-out, stated, history, duplicates]
    sql: |
      SELECT h.tier, sum(l.quantity * l.unit_price * (1 - l.discount_pct / 100) * f.usd_per_unit)
      FROM sales.orders o JOIN crm.accounts a ON a.id = o.account_id
      JOIN sales.order_lines l ON l.order_id = o.id
      JOIN ref.fx_rates f ON f.currency = o.currency AND f.month = date_trunc('month', o.placed_at)
      JOIN crm.tier_history h ON h.account_id = coalesce(a.merged_into_id, a.id)
        AND o.placed_at >= h.valid_from AND o.placed_at < coalesce(h.valid_to, 'infinity')
      WHERE NOT a.is_test AND o.deleted_at IS NULL AND o.status IN ('shipped', 'delivered')
        AND o.placed_at >= '2025-01-01' AND o.placed_at < '2026-01-01' GROUP BY 1

  - id: W166
    question: How many hours on average passed between an order being placed and leaving the warehouse, for each warehouse's 2025 shipments?
    tags: [tuning, stated, time]
    sql: |
      SELECT w.name, avg(extract(epoch FROM s.shipped_at - o.placed_at) / 3600)
      FROM ops.shipments s JOIN ops.warehouses w ON w.id = s.warehouse_id JOIN sales.orders o ON o.id = s.order_id
      WHERE s.shipped_at >= '2025-01-01' AND s.shipped_at < '2026-01-01' GROUP BY 1

  - id: W167
    question: How many inbound calls ran longer than ten minutes in each quarter of 2025?
    tags: [tuning, look, call-unit]
    sql: |
      SELECT extract(quarter FROM c.started_local), count(*) FROM support.calls c
      WHERE c.direction = 'inbound' AND c.started_local >= '2025-01-01' AND c.started_local < '2026-01-01'
        AND c.talk_time * CASE WHEN c.office_id = 4 AND c.started_local < '2025-09-01' THEN 60 ELSE 1 END
        - CASE WHEN c.office_id = 3 AND c.started_local >= '2025-05-01' AND c.started_local < '2025-11-01' THEN 90 ELSE 0 END > 600 GROUP BY 1

  - id: W168
    question: What share of 2025's tickets got a first reply within the target time, by topic?
    expect: clarify
    clarification: The target is four hours of elapsed time, whatever the priority. Tickets with no reply count as missed.
    tags: [tuning, ambiguous]
    sql: |
      SELECT v.label, avg(coalesce(t.first_reply_at - t.opened_at <= interval '4 hours', false)::int) FROM support.tickets t JOIN crm.accounts a ON a.id = t.account_id
      JOIN ref.code_values v ON v.code_set = 'ticket_topic' AND v.code = t.topic_code
      WHERE NOT a.is_test AND t.opened_at >= '2025-01-01' AND t.opened_at < '2026-01-01' GROUP BY 1

  - id: W169
    question: How many customers do we have in each region?
    tags: [held-out, stated, duplicates, soft-deletes]
    sql: |
      SELECT k.region, count(*) FROM crm.accounts a JOIN ref.countries k ON k.code = a.country_code
      WHERE NOT a.is_test AND a.deleted_at IS NULL AND a.merged_into_id IS NULL GROUP BY 1

  - id: W170
    follows: W169
    question: And by industry instead?
    tags: [held-out, stated, duplicates, follow-up]
    sql: |
      SELECT v.label, count(*) FROM crm.accounts a
      JOIN ref.code_values v ON v.code_set = 'industry' AND v.code = a.industry_code
      WHERE NOT a.is_test AND a.deleted_at IS NULL AND a.merged_into_id IS NULL GROUP BY 1

  - id: W171
    follows: W170
    question: "Now by how many people they employ: under 50, 50 to 500, and over 500."
    expect: decline
    tags: [held-out, unanswerable, follow-up]

  - id: W172
    question: How many hours did we spend talking on outbound calls in the second half of 2025?
    tags: [tuning, look, call-unit]
    sql: |
      SELECT sum(c.talk_time * CASE WHEN c.office_id = 4 AND c.started_local < '2025-09-01' THEN 60 ELSE 1 END
        - CASE WHEN c.office_id = 3 AND c.started_local >= '2025-05-01' AND c.started_local < '2025-11-01' THEN 90 ELSE 0 END) / 3600.0
      FROM support.calls c WHERE c.direction = 'outbound'
        AND c.started_local >= '2025-07-01' AND c.started_local < '2026-01-01'

  - id: W173
    question: Average hours to first reply on 2025's tickets, by the channel they came in through?
    tags: [held-out, stated, time]
    sql: |
      SELECT t.channel, avg(extract(epoch FROM t.first_reply_at - t.opened_at) / 3600) FROM support.tickets t JOIN crm.accounts a ON a.id = t.account_id
      WHERE NOT a.is_test AND t.opened_at >= '2025-01-01' AND t.opened_at < '2026-01-01' GROUP BY 1

  - id: W174
    follows: W173
    question: Only the urgent ones, please.
    tags: [held-out, look, priority-scale, follow-up]
    sql: |
      SELECT t.channel, avg(extract(epoch FROM t.first_reply_at - t.opened_at) / 3600) FROM support.tickets t JOIN crm.accounts a ON a.id = t.account_id
      WHERE NOT a.is_test AND t.opened_at >= '2025-01-01' AND t.opened_at < '2026-01-01'
        AND CASE WHEN t.opened_at < '2025-04-07' AND t.channel <> 'portal' THEN 5 - t.priority ELSE t.priority END = 1 GROUP BY 1

  - id: W175
    question: What's the average age of current staff in each department?
    expect: decline
    tags: [tuning, unanswerable]

  - id: W176
    question: What's the average salary of current staff in each department?
    tags: [tuning, look, salary-unit]
    sql: |
      SELECT d.name, avg(h.salary_usd * CASE WHEN e.office_id <> 3 THEN 1 WHEN e.hired_on < '2023-01-01' THEN 14 ELSE 12 END)
      FROM hr.salary_history h JOIN hr.employees e ON e.id = h.employee_id JOIN hr.departments d ON d.id = e.department_id
      WHERE h.valid_to IS NULL GROUP BY 1

  - id: W177
    question: CSAT by quarter for 2025?
    tags: [tuning, look, survey-placeholders]
    sql: |
      SELECT extract(quarter FROM sent_on), avg(s.score + (t.channel = 'chat')::int)
      FROM support.surveys s JOIN support.tickets t ON t.id = s.ticket_id
      WHERE (s.score + (t.channel = 'chat')::int) BETWEEN 1 AND 5 AND sent_on >= '2025-01-01' AND sent_on < '2026-01-01' GROUP BY 1

  - id: W178
    follows: W177
    question: Per support agent instead, over the whole year.
    tags: [tuning, look, survey-placeholders, follow-up]
    sql: |
      SELECT e.full_name, avg(s.score + (t.channel = 'chat')::int)
      FROM support.surveys s JOIN support.tickets t ON t.id = s.ticket_id
      JOIN hr.employees e ON e.id = t.agent_id
      WHERE (s.score + (t.channel = 'chat')::int) BETWEEN 1 AND 5 AND s.sent_on >= '2025-01-01' AND s.sent_on < '2026-01-01' GROUP BY e.id
