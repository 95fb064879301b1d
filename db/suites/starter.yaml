# A masbench suite. It works as it stands, on the tiny database at the end of this file:
#
#   masbench check --suite THIS_FILE
#   masbench run --suite THIS_FILE --model MODEL
#
# To make it yours, replace the rules and tasks, delete "setup" and "twins", and set
# DATABASE_URL to the URL of a read-only role. Only "tasks" is required.
name: my-suite

# What a new colleague would have to be told. Every variant gets the same rules.
rules:
  - Revenue counts only invoices with status 'paid'.
  - Never round.

tasks:
  # A task needs a question and a reference query. Agents never see the reference.
  - question: What is the total revenue?
    id: total                 # without one, the task's number in this list
    sql: SELECT sum(amount) FROM invoices WHERE status = 'paid'

  - id: monthly
    question: What is the revenue by month?
    paraphrases:              # the same question in other words
      - How much did we earn in each month?
    sql: |
      SELECT to_char(issued, 'YYYY-MM') AS month, sum(amount) AS revenue
      FROM invoices WHERE status = 'paid' GROUP BY 1
    chart: line               # line, bar, table, number or pie; without it, any passes
    tags: [time]              # --task tag:time picks these tasks

  - id: ranking
    question: Rank the clients by their average paid invoice, highest first.
    hints: Leave out clients with no paid invoice.   # shown to agents with the question
    ordered: true             # row order is graded; by default, if the question asks for one
    tolerance: 0.001          # absolute or relative; the default is 0.000001
    sql:                      # matching any one reference is enough
      - SELECT client, avg(amount) FROM invoices WHERE status = 'paid' GROUP BY 1 ORDER BY 2 DESC
      - SELECT client FROM invoices WHERE status = 'paid' GROUP BY 1 ORDER BY avg(amount) DESC

  # Three more kinds of task. Delete the "# " to try them.
  # - id: why
  #   question: Why was an invoice made void?
  #   expect: decline           # the data cannot tell, so the right reply is a refusal
  # - id: best
  #   question: Who is our best client?
  #   expect: clarify           # it has several readings, and an agent that asks is told which
  #   clarification: The one with the most paid revenue.
  #   sql: SELECT client FROM invoices WHERE status = 'paid' GROUP BY 1 ORDER BY sum(amount) DESC LIMIT 1
  # - question: And the next best?
  #   follows: best             # agents are told that question and its reference's rows
  #   sql: SELECT client FROM invoices WHERE status = 'paid' GROUP BY 1 ORDER BY sum(amount) DESC LIMIT 1 OFFSET 1

# The workflow variant's prepared queries. It takes the template whose keywords all occur in the
# question; "|" separates alternatives. With no templates, that variant is left out.
templates:
  - name: revenue by month
    keywords: [revenue|earn, month]
    sql: select date_trunc('month', issued), sum(amount) from invoices where status in ('paid') group by 1 order by 1
    chart: line
    summary: Revenue peaked in {label} at {value}.

# To show agents only some tables:
# tables: [invoices, "billing.*"]

# SQL that masbench loads into a PostgreSQL of its own. A path to a .sql file works too.
setup: |
  CREATE TABLE invoices (id integer PRIMARY KEY, client text, issued date, status text, amount numeric);
  INSERT INTO invoices VALUES
    (1, 'North', '2026-01-12', 'paid', 120), (2, 'South', '2026-01-20', 'paid', 80),
    (3, 'North', '2026-02-03', 'void', 500), (4, 'West', '2026-02-17', 'paid', 310);

# The same tables with other data. An answer must match the reference here too.
twins:
  - |
    CREATE TABLE invoices (id integer PRIMARY KEY, client text, issued date, status text, amount numeric);
    INSERT INTO invoices VALUES
      (1, 'South', '2026-03-02', 'paid', 90), (2, 'South', '2026-03-09', 'paid', 250),
      (3, 'East', '2026-04-21', 'paid', 200), (4, 'East', '2026-04-30', 'void', 10);
