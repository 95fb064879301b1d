-- The data warehouse of an invented company that sells coffee machines and supplies to businesses.
-- Agents are shown the COMMENTs at the end, and not these notes.

CREATE SCHEMA ref;
CREATE TABLE ref.currencies (code text PRIMARY KEY, name text NOT NULL);
CREATE TABLE ref.fx_rates (
    currency text REFERENCES ref.currencies, month date, usd_per_unit numeric NOT NULL, PRIMARY KEY (currency, month));
CREATE TABLE ref.countries (
    code text PRIMARY KEY, name text NOT NULL, region text NOT NULL, currency text NOT NULL REFERENCES ref.currencies);
CREATE TABLE ref.offices (
    id integer PRIMARY KEY, city text NOT NULL, country_code text NOT NULL REFERENCES ref.countries,
    time_zone text NOT NULL);
CREATE TABLE ref.fiscal_periods (month date PRIMARY KEY, fiscal_year integer NOT NULL, fiscal_quarter integer NOT NULL);
CREATE TABLE ref.code_values (code_set text, code text, label text NOT NULL, PRIMARY KEY (code_set, code));

CREATE SCHEMA meta;
CREATE TABLE meta.data_notes (id integer PRIMARY KEY, table_name text NOT NULL, note text NOT NULL);
CREATE TABLE meta.incidents (id integer PRIMARY KEY, finding text NOT NULL);
CREATE TABLE meta.load_batches (id integer PRIMARY KEY, loaded_on date NOT NULL, remark text);

CREATE SCHEMA hr;
CREATE TABLE hr.departments (id integer PRIMARY KEY, name text NOT NULL);
CREATE TABLE hr.employees (
    id integer PRIMARY KEY, full_name text NOT NULL, department_id integer NOT NULL REFERENCES hr.departments,
    office_id integer NOT NULL REFERENCES ref.offices, manager_id integer REFERENCES hr.employees,
    worker_type text NOT NULL CHECK (worker_type IN ('employee', 'contractor')), hired_on date NOT NULL, left_on date);
CREATE TABLE hr.salary_history (
    employee_id integer REFERENCES hr.employees, valid_from date, valid_to date, salary_usd numeric NOT NULL,
    PRIMARY KEY (employee_id, valid_from));
CREATE TABLE hr.absences (
    id integer PRIMARY KEY, employee_id integer NOT NULL REFERENCES hr.employees, started_on date NOT NULL,
    working_days integer NOT NULL, absence_code text NOT NULL);

CREATE SCHEMA marketing;
CREATE TABLE marketing.campaigns (
    id integer PRIMARY KEY, name text NOT NULL, starts_on date NOT NULL, ends_on date NOT NULL);

CREATE SCHEMA crm;
CREATE TABLE crm.accounts (
    id integer PRIMARY KEY, name text NOT NULL, country_code text NOT NULL REFERENCES ref.countries,
    segment text NOT NULL, industry_code text NOT NULL, created_on date NOT NULL, is_test boolean NOT NULL,
    merged_into_id integer REFERENCES crm.accounts, deleted_at timestamp);
CREATE TABLE crm.account_aliases (account_id integer NOT NULL REFERENCES crm.accounts, alias text PRIMARY KEY);
CREATE TABLE crm.tier_history (
    account_id integer REFERENCES crm.accounts, tier text NOT NULL, valid_from date, valid_to date,
    PRIMARY KEY (account_id, valid_from));
CREATE TABLE crm.contacts (
    id integer PRIMARY KEY, account_id integer NOT NULL REFERENCES crm.accounts, email text NOT NULL,
    opted_out boolean NOT NULL, deleted_at timestamp);
CREATE TABLE crm.leads (
    id integer PRIMARY KEY, created_on date NOT NULL, country text NOT NULL, heard_from text NOT NULL,
    campaign_id integer REFERENCES marketing.campaigns, converted boolean NOT NULL);
CREATE TABLE crm.opportunities (
    id integer PRIMARY KEY, account_id integer NOT NULL REFERENCES crm.accounts,
    owner_id integer NOT NULL REFERENCES hr.employees, stage_code text NOT NULL, amount_usd numeric NOT NULL,
    opened_on date NOT NULL, closed_on date);

CREATE TABLE marketing.ad_spend (
    campaign_id integer REFERENCES marketing.campaigns, platform text, day date, spend_usd numeric NOT NULL,
    clicks integer NOT NULL, PRIMARY KEY (campaign_id, platform, day));
CREATE TABLE marketing.email_sends (
    id integer PRIMARY KEY, campaign_id integer NOT NULL REFERENCES marketing.campaigns,
    contact_id integer NOT NULL REFERENCES crm.contacts, sent_on date NOT NULL, result_code text NOT NULL,
    clicked boolean NOT NULL);
CREATE TABLE marketing.web_events (
    id integer PRIMARY KEY, visitor_id integer NOT NULL, occurred_at timestamp NOT NULL, event_type text NOT NULL,
    properties jsonb NOT NULL);

CREATE SCHEMA ops;
CREATE TABLE ops.suppliers (
    id integer PRIMARY KEY, name text NOT NULL, country_code text NOT NULL REFERENCES ref.countries);
CREATE TABLE ops.warehouses (
    id integer PRIMARY KEY, name text NOT NULL, time_zone text NOT NULL, floor_area_m2 integer NOT NULL);
CREATE TABLE ops.carriers (id integer PRIMARY KEY, name text NOT NULL);

CREATE SCHEMA sales;
CREATE TABLE sales.categories (
    id integer PRIMARY KEY, name text NOT NULL, parent_id integer REFERENCES sales.categories);
CREATE TABLE sales.products (
    id integer PRIMARY KEY, name text NOT NULL, category_id integer NOT NULL REFERENCES sales.categories,
    supplier_id integer NOT NULL REFERENCES ops.suppliers, units_per_case integer NOT NULL, attributes jsonb NOT NULL,
    discontinued_on date);
CREATE TABLE sales.product_aliases (
    product_id integer REFERENCES sales.products, alias text, PRIMARY KEY (product_id, alias));
CREATE TABLE sales.price_history (
    product_id integer REFERENCES sales.products, valid_from date, valid_to date, list_price_usd numeric NOT NULL,
    PRIMARY KEY (product_id, valid_from));
CREATE TABLE sales.orders (
    id integer PRIMARY KEY, account_id integer NOT NULL REFERENCES crm.accounts, placed_at timestamp NOT NULL,
    status text NOT NULL CHECK (status IN ('pending', 'shipped', 'delivered', 'cancelled')), channel text NOT NULL,
    rep_id integer REFERENCES hr.employees, currency text NOT NULL REFERENCES ref.currencies,
    shipping_fee numeric NOT NULL, deleted_at timestamp);
CREATE TABLE sales.order_lines (
    order_id integer REFERENCES sales.orders, line_no integer, product_id integer NOT NULL REFERENCES sales.products,
    quantity integer NOT NULL, unit_price numeric NOT NULL, discount_pct numeric NOT NULL,
    PRIMARY KEY (order_id, line_no));
CREATE TABLE sales.returns (
    id integer PRIMARY KEY, order_id integer NOT NULL, line_no integer NOT NULL, returned_on date NOT NULL,
    quantity integer NOT NULL, reason_code text NOT NULL, FOREIGN KEY (order_id, line_no) REFERENCES sales.order_lines);
CREATE TABLE sales.quotas (
    rep_id integer REFERENCES hr.employees, quarter_start date, amount_usd numeric NOT NULL,
    PRIMARY KEY (rep_id, quarter_start));

CREATE TABLE ops.shipments (
    order_id integer PRIMARY KEY REFERENCES sales.orders, warehouse_id integer NOT NULL REFERENCES ops.warehouses,
    carrier_id integer NOT NULL REFERENCES ops.carriers, shipped_at timestamp NOT NULL, promised_on date NOT NULL,
    delivered_at timestamp, weight numeric NOT NULL);
CREATE TABLE ops.stock_snapshots (
    counted_on date, warehouse_id integer REFERENCES ops.warehouses, product_id integer REFERENCES sales.products,
    on_hand integer NOT NULL, PRIMARY KEY (counted_on, warehouse_id, product_id));
CREATE TABLE ops.purchase_orders (
    id integer PRIMARY KEY, supplier_id integer NOT NULL REFERENCES ops.suppliers,
    product_id integer NOT NULL REFERENCES sales.products, ordered_on date NOT NULL, received_on date,
    quantity integer NOT NULL, unit_cost_usd numeric NOT NULL);

CREATE SCHEMA legacy;
CREATE TABLE legacy.cust_mst (
    cust_no integer PRIMARY KEY, cust_nm text NOT NULL, account_id integer NOT NULL REFERENCES crm.accounts);
CREATE TABLE legacy.item_mst (
    item_no integer PRIMARY KEY, item_nm text NOT NULL, product_id integer NOT NULL REFERENCES sales.products);
CREATE TABLE legacy.ord_hdr (
    ord_no integer PRIMARY KEY, cust_no integer NOT NULL REFERENCES legacy.cust_mst, ord_dt date NOT NULL,
    stat_cd text NOT NULL, src_cd text NOT NULL, net_amt integer NOT NULL);

CREATE SCHEMA billing;
CREATE TABLE billing.plans (id integer PRIMARY KEY, name text NOT NULL, monthly_usd_per_machine numeric NOT NULL);
CREATE TABLE billing.subscriptions (
    id integer PRIMARY KEY, account_id integer NOT NULL REFERENCES crm.accounts,
    plan_id integer NOT NULL REFERENCES billing.plans, machines integer NOT NULL, started_on date NOT NULL,
    ended_on date, end_code text);
CREATE TABLE billing.invoices (
    id integer PRIMARY KEY, invoice_no text NOT NULL, order_id integer NOT NULL REFERENCES sales.orders,
    issued_on date NOT NULL, due_on date NOT NULL, amount_usd numeric NOT NULL);
CREATE TABLE billing.payments (
    id integer PRIMARY KEY, invoice_id integer NOT NULL REFERENCES billing.invoices, paid_on date NOT NULL,
    method text NOT NULL, amount_usd numeric NOT NULL, batch_id integer NOT NULL REFERENCES meta.load_batches);
CREATE TABLE billing.credit_notes (
    id integer PRIMARY KEY, invoice_id integer NOT NULL REFERENCES billing.invoices, issued_on date NOT NULL,
    amount_usd numeric NOT NULL, memo text NOT NULL);

CREATE SCHEMA support;
CREATE TABLE support.tickets (
    id integer PRIMARY KEY, account_id integer NOT NULL REFERENCES crm.accounts,
    agent_id integer NOT NULL REFERENCES hr.employees, channel text NOT NULL, topic_code text NOT NULL,
    priority integer NOT NULL, opened_at timestamp NOT NULL, first_reply_at timestamp, resolved_at timestamp);
CREATE TABLE support.surveys (
    ticket_id integer PRIMARY KEY REFERENCES support.tickets, sent_on date NOT NULL, score integer NOT NULL);
CREATE TABLE support.calls (
    id integer PRIMARY KEY, office_id integer NOT NULL REFERENCES ref.offices, direction text NOT NULL,
    started_local timestamp NOT NULL, talk_time integer NOT NULL);

CREATE SCHEMA finance;
CREATE TABLE finance.gl_accounts (code integer PRIMARY KEY, name text NOT NULL);
CREATE TABLE finance.expenses (
    id integer PRIMARY KEY, department_id integer NOT NULL REFERENCES hr.departments,
    gl_code integer NOT NULL REFERENCES finance.gl_accounts, entered_on date NOT NULL, doc_code text NOT NULL,
    amount_usd numeric NOT NULL);
CREATE TABLE finance.budget_versions (year integer, version integer, remark text NOT NULL, PRIMARY KEY (year, version));
CREATE TABLE finance.budgets (
    year integer, version integer, department_id integer REFERENCES hr.departments, amount_usd numeric NOT NULL,
    PRIMARY KEY (year, version, department_id), FOREIGN KEY (year, version) REFERENCES finance.budget_versions);

CREATE INDEX ON billing.payments (invoice_id);
CREATE INDEX ON sales.orders (account_id);

COMMENT ON COLUMN ref.fx_rates.month IS 'first day of the month; USD has rows too';
COMMENT ON COLUMN ref.fiscal_periods.month IS 'first day of the month';
COMMENT ON TABLE ref.code_values IS 'what each coded value means';
COMMENT ON TABLE meta.data_notes IS 'known quirks of the tables: units, cut-overs, placeholders, bad loads';
COMMENT ON COLUMN meta.data_notes.table_name IS 'without its schema';
COMMENT ON TABLE meta.incidents IS 'what the data team found; those that still matter are cited by data_notes, or by a cited incident';
COMMENT ON TABLE meta.load_batches IS 'imports of bank files';
COMMENT ON COLUMN hr.absences.absence_code IS 'code set absence';
COMMENT ON COLUMN crm.accounts.industry_code IS 'code set industry';
COMMENT ON TABLE crm.account_aliases IS 'former names and nicknames';
COMMENT ON COLUMN crm.leads.country IS 'free text, as typed';
COMMENT ON COLUMN crm.leads.heard_from IS 'free text, as typed';
COMMENT ON COLUMN crm.opportunities.stage_code IS 'current stage; code set stage';
COMMENT ON COLUMN marketing.email_sends.result_code IS 'code set email_result';
COMMENT ON COLUMN marketing.email_sends.clicked IS 'a link in it was followed';
COMMENT ON TABLE marketing.web_events IS 'the marketing site; visitors are anonymous';
COMMENT ON COLUMN marketing.web_events.properties IS 'client and traffic source; keys vary';
COMMENT ON COLUMN sales.products.attributes IS 'from suppliers'' feeds; keys vary';
COMMENT ON TABLE sales.product_aliases IS 'nicknames; one may cover several products';
COMMENT ON COLUMN sales.orders.shipping_fee IS 'charged to the customer, in the order''s currency';
COMMENT ON COLUMN sales.order_lines.unit_price IS 'in the order''s currency';
COMMENT ON COLUMN sales.order_lines.discount_pct IS '0 to 100';
COMMENT ON COLUMN sales.returns.reason_code IS 'code set return_reason';
COMMENT ON TABLE ops.stock_snapshots IS 'month-end counts';
COMMENT ON TABLE legacy.cust_mst IS 'customers in the old order system';
COMMENT ON TABLE legacy.item_mst IS 'products in the old order system';
COMMENT ON TABLE legacy.ord_hdr IS 'orders in the old system, January 2023 to March 2024; their lines were not kept';
COMMENT ON COLUMN legacy.ord_hdr.stat_cd IS 'code set legacy_status';
COMMENT ON COLUMN legacy.ord_hdr.src_cd IS 'code set legacy_source';
COMMENT ON COLUMN legacy.ord_hdr.net_amt IS 'order value in US cents';
COMMENT ON TABLE billing.subscriptions IS 'maintenance plans';
COMMENT ON COLUMN billing.subscriptions.end_code IS 'code set subscription_end';
COMMENT ON COLUMN billing.credit_notes.memo IS 'free text';
COMMENT ON COLUMN support.tickets.topic_code IS 'code set ticket_topic';
COMMENT ON COLUMN support.tickets.priority IS 'on today''s scale 1 is urgent, 2 high, 3 normal, 4 low';
COMMENT ON TABLE support.surveys IS 'one question: how satisfied were you with this ticket?';
COMMENT ON COLUMN support.calls.started_local IS 'on the office''s clock';
COMMENT ON COLUMN finance.expenses.doc_code IS 'code set expense_doc';
