-- Invented data up to 31 December 2025. Every choice is a hash of seed(), which the suite defines, so each load gives
-- the same rows, and another seed gives a twin. Keep each quirk in step with its note in reference.sql.
-- A quirk that only changes how rows are read, such as a recalled payment, has no code here.

-- A number from 0 to size - 1.
CREATE FUNCTION pick(topic text, n integer, size integer) RETURNS integer LANGUAGE sql STABLE AS $$
    SELECT ('x' || left(encode(sha256((seed() || topic || '/' || n)::bytea), 'hex'), 7))::bit(28)::integer % size
$$;

CREATE FUNCTION chance(topic text, n integer, percent integer) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT pick(topic, n, 100) < percent
$$;

-- One of the choices, which "|" separates. An empty one is NULL.
CREATE FUNCTION one_of(topic text, n integer, choices text) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT (string_to_array(choices, '|', ''))[1 + pick(topic, n, cardinality(string_to_array(choices, '|')))]
$$;

-- A day, or a minute, from the given day to the end of the data.
CREATE FUNCTION day_from(topic text, n integer, since date) RETURNS date LANGUAGE sql STABLE AS $$
    SELECT since + pick(topic, n, date '2026-01-01' - since)
$$;

CREATE FUNCTION minute_from(topic text, n integer, since date) RETURNS timestamp LANGUAGE sql STABLE AS $$
    SELECT since + pick(topic, n, (date '2026-01-01' - since) * 1440) * interval '1 minute'
$$;

-- NULL for what has not happened by the end of the data.
CREATE FUNCTION if_past(moment anyelement) RETURNS anyelement LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN moment < date '2026-01-01' THEN moment END
$$;

INSERT INTO ref.fx_rates
SELECT code, date '2023-01-01' + n * interval '1 month',
       CASE code WHEN 'USD' THEN 1 ELSE round(rate * (950 + pick(code, n, 100)) / 1000, 4) END
FROM (VALUES ('USD', 1), ('CAD', 0.73), ('GBP', 1.28), ('EUR', 1.09), ('SGD', 0.75), ('AUD', 0.66)) c (code, rate),
     generate_series(0, 35) n;

-- People 1 to 8 are the sales reps, 9 to 16 the support agents, and 17 to 22 the heads of the departments.
INSERT INTO hr.employees
SELECT n,
       CASE WHEN n <= 2 THEN 'Sam' ELSE (ARRAY['Priya', 'Jonas', 'Mei', 'Carlos', 'Ingrid', 'Tomas', 'Aisha', 'Felix',
           'Nora', 'Ravi', 'Elena'])[n % 11 + 1] END || ' ' ||
       (ARRAY['Tan', 'Okafor', 'Lindqvist', 'Moreau', 'Keller', 'Novak', 'Reyes', 'Whitfield', 'Haddad', 'Brennan',
           'Sato', 'Varga', 'Osei'])[n % 13 + 1],
       department, 1 + pick('office', n, 4), CASE WHEN n NOT BETWEEN 17 AND 22 THEN 16 + department END,
       CASE WHEN n > 22 AND chance('contractor', n, 22) THEN 'contractor' ELSE 'employee' END, hired,
       CASE WHEN n > 22 AND chance('left', n, 45) THEN if_past(greatest(hired, '2024-01-01') + 60 + pick('stay', n, 660)) END
FROM (
    SELECT n, CASE WHEN n <= 8 THEN 1 WHEN n <= 16 THEN 2 WHEN n <= 22 THEN n - 16 ELSE 1 + pick('department', n, 6) END,
           CASE WHEN n <= 22 THEN date '2017-01-01' + pick('hired', n, 2000) ELSE day_from('hired', n, '2020-01-01') END
    FROM generate_series(1, 130) n
) e (n, department, hired);

-- Salaries rise each April. Berlin's are per month.
INSERT INTO hr.salary_history
SELECT id, valid_from, coalesce(lead(valid_from) OVER (PARTITION BY id ORDER BY step), left_on),
       (4000 + 10 * pick('salary', id, 500) + step * 10 * (5 + pick('raise', id, 30))) * CASE office_id WHEN 3 THEN 1 ELSE 12 END
FROM hr.employees, LATERAL (VALUES (0, hired_on), (1, '2024-04-01'), (2, '2025-04-01')) s (step, valid_from)
WHERE worker_type = 'employee' AND (step = 0 OR valid_from > hired_on AND valid_from < coalesce(left_on, 'infinity'));

INSERT INTO hr.absences
SELECT n, id, day, 1 + pick('days off', n, 8), one_of('absence', n, '01|01|01|01|02|10|10|11|20|30|40')
FROM (SELECT n, 1 + pick('absent', n, 130), day_from('absence day', n, '2024-01-01') FROM generate_series(1, 700) n) a (n, id, day)
JOIN hr.employees USING (id)
WHERE worker_type = 'employee' AND day >= hired_on AND day + 12 < coalesce(left_on, '2026-01-01');

-- Accounts 1 to 150 are real, 151 to 160 tests, 161 to 172 duplicates of 1 to 12, and 173 to 184 deleted.
INSERT INTO crm.accounts
SELECT n,
       CASE WHEN n > 160 AND n <= 172 THEN upper(name COLLATE "C") || ' LTD' WHEN n > 150 THEN name || ' Group' ELSE name END,
       one_of('country', original, 'US|US|US|US|CA|GB|GB|DE|DE|NL|FR|SG|AU'),
       CASE n WHEN 160 THEN 'enterprise' ELSE one_of('segment', original, 'small|small|mid-market|mid-market|enterprise') END,
       10 * (1 + pick('industry', original, 6)),
       CASE WHEN n <= 100 OR n BETWEEN 151 AND 155 THEN date '2020-01-01' + pick('created', n, 1090)
            WHEN n BETWEEN 161 AND 166 THEN date '2024-02-12' + pick('created', n, 200)
            ELSE day_from('created', n, '2024-04-01') END,
       n BETWEEN 151 AND 160, nullif(original, n), CASE WHEN n > 172 THEN timestamp '2025-12-31 18:00' END
FROM generate_series(1, 184) n,
     LATERAL (SELECT CASE WHEN n BETWEEN 161 AND 172 THEN n - 160 ELSE n END) o (original),
     LATERAL (SELECT (ARRAY['Alder', 'Birchwood', 'Cobalt', 'Dunmore', 'Everly', 'Foxglove', 'Granite', 'Harbor',
                  'Ironside', 'Juniper', 'Kingfisher', 'Larkspur', 'Meridian', 'Northgate', 'Oakhurst'])[original % 15 + 1]
                  || ' ' || (ARRAY['Partners', 'Holdings', 'House', 'Works', 'Collective', 'Associates', 'Ventures',
                  'Centre', 'Company', 'Alliance', 'Union'])[original % 11 + 1]) w (name);

INSERT INTO crm.account_aliases VALUES
    (1, 'BWH'), (162, 'Bluebird Catering Co.'), (3, 'Dunmore & Sons'), (164, 'St. Anne''s'), (5, 'FGA'),
    (14, 'Oak Tree Hotels'), (27, 'The Mill'), (40, 'Kingfisher Leeds');

INSERT INTO crm.tier_history
SELECT id, (ARRAY['bronze', 'silver', 'gold'])[(pick('tier', id, 3) + step * (1 + pick('tier step', id, 2))) % 3 + 1],
       valid_from, lead(valid_from) OVER (PARTITION BY id ORDER BY step)
FROM crm.accounts, LATERAL (VALUES (0, created_on), (1, date '2024-03-01' + pick('review 1', id, 400)),
                                   (2, day_from('review 2', id, '2025-05-01'))) s (step, valid_from)
WHERE id <= 160 AND (step = 0 OR valid_from > created_on AND chance('reviewed' || step, id, 60));

-- Contacts after the 400th repeat an earlier address.
INSERT INTO crm.contacts
SELECT n, 1 + pick('employer', person, 160),
       CASE WHEN n = person THEN email WHEN n % 2 = 0 THEN upper(email) ELSE email || ' ' END,
       chance('opted out', person, 20), CASE WHEN chance('erased', n, 10) THEN timestamp '2025-12-30 09:00' END
FROM generate_series(1, 480) n,
     LATERAL (SELECT CASE WHEN n > 400 THEN 1 + pick('twice', n, 400) ELSE n END) p (person),
     LATERAL (SELECT 'buyer' || person || '@example.com') e (email);

-- Each free-text column has a long value, which keeps its values out of the examples that agents are shown.
INSERT INTO crm.leads
SELECT n, day,
       one_of('lead country', n, 'United States|USA|USA|USA|U.S.A.|Untied States|Germany|Germany|DE|Deutschland|Germnay|'
           'United Kingdom of Great Britain and Northern Ireland|UK|UK|England|Scotland|Netherlands|NL|Holland|Pays-Bas|'
           'France|France|Canada|Singapore|Australia'),
       one_of('heard from', n, 'Trade show|tradeshow|trade fair|Your booth at CoffeeExpo|Fachmesse|exhibition stand|'
           'Podcast|podcast ad|pod cast|Heard you on a Daily Grind episode on Spotify|Google|web search|'
           'A friend told me|Recommended by a colleague|word of mouth|referral|Refered by a customer|Webinar|Newsletter|LinkedIn'),
       (SELECT id FROM marketing.campaigns WHERE day BETWEEN starts_on AND ends_on AND chance('attributed', n, 75)),
       chance('converted', n, 30)
FROM (SELECT n, day_from('lead day', n, '2024-01-01') FROM generate_series(1, 700) n) l (n, day);

INSERT INTO crm.opportunities
SELECT n, a.id, 1 + pick('owner', n, 8),
       CASE WHEN closed IS NULL THEN one_of('open stage', n, '10|20|30|40|90')
            ELSE one_of('closed stage', n, '50|50|50|55|60|60|65|90') END,
       50 * (20 + pick('deal', n, 900)), opened, closed
FROM generate_series(1, 520) n
JOIN crm.accounts a ON a.id = 1 + pick('prospect', n, 160),
     LATERAL (SELECT day_from('opened', n, greatest(a.created_on, '2024-01-01'))) o (opened),
     LATERAL (SELECT CASE WHEN chance('closes', n, 88) THEN if_past(opened + 7 + pick('cycle', n, 120)) END) c (closed);

-- LinkedIn's spend is a running total for the month.
INSERT INTO marketing.ad_spend
SELECT id, platform, day,
       CASE platform WHEN 'linkedin' THEN sum(spend) OVER (PARTITION BY id, platform, extract(month FROM day) ORDER BY day)
            ELSE spend END,
       10 + pick('clicks' || platform, n, 90)
FROM marketing.campaigns, generate_series(0, 39) d, unnest(ARRAY['google', 'meta', 'linkedin']) platform,
     LATERAL (SELECT id * 100 + d, starts_on + d) x (n, day),
     LATERAL (SELECT round((500 + pick(platform, n, CASE platform WHEN 'linkedin' THEN 3000 ELSE 40000 END)) / 100.0, 2)) s (spend);

INSERT INTO marketing.email_sends
SELECT n, m.id, c.id, m.starts_on + pick('mailed', n, 30), result, result <= 'E2' AND chance('clicked', n, 25)
FROM (SELECT n, one_of('result', n, 'E1|E1|E1|E1|E1|E1|E1|E2|E3|E4|E5') FROM generate_series(1, 900) n) s (n, result)
JOIN marketing.campaigns m ON m.id = 1 + n % 8
JOIN crm.contacts c ON c.id = 1 + pick('recipient', n, 400)
WHERE c.account_id <= 150 AND c.deleted_at IS NULL AND NOT c.opted_out;

INSERT INTO marketing.web_events
SELECT n, visitor, moment, one_of('event', n, 'page_view|page_view|page_view|page_view|download|demo_request'),
       jsonb_build_object('client', jsonb_build_object('class', one_of('client', visitor, 'desktop|desktop|desktop|phone|phone|crawler')))
       || CASE WHEN moment < '2025-07-01' THEN jsonb_build_object('utm_source', source)
               ELSE jsonb_build_object('attribution', jsonb_build_object('src', source)) END
FROM (
    SELECT n, 1 + pick('visitor', n, 500), minute_from('visit', n, '2024-07-01'),
           one_of('source', n, 'google|google|direct|direct|linkedin|newsletter')
    FROM generate_series(1, 1200) n
) e (n, visitor, moment, source);

-- Six products to a category. Odd and even ones come from different feeds.
INSERT INTO sales.products
SELECT n, name, (n + 5) / 6, 1 + pick('supplier', n, 6), CASE WHEN n <= 18 THEN 2 ELSE 6 * (1 + pick('case', n, 3)) END,
       CASE WHEN n <= 18 AND n % 2 = 0 THEN jsonb_build_object('warranty_months', 12 * years)
            WHEN n <= 18 THEN jsonb_build_object('guarantee', jsonb_build_object('years', years))
            WHEN n % 2 = 0 THEN jsonb_build_object('certs', CASE WHEN organic THEN '["organic", "kosher"]' ELSE '["kosher"]' END::jsonb)
            ELSE jsonb_build_object('eco', jsonb_build_object('organic', organic)) END,
       CASE WHEN n % 6 > 2 AND chance('discontinued', n, 35) THEN day_from('withdrawn', n, '2025-06-01') END
FROM (
    SELECT place::integer, name, 1 + pick('warranty', place::integer, 3), place <= 30 AND chance('organic', place::integer, 50)
    FROM unnest(ARRAY[
        'Aria One', 'Aria Duo', 'Forte 900', 'Forte 900 XL', 'Piccolo', 'Maestro Pro',
        'Burr 40', 'Burr 64', 'Burr 83', 'Quiet Mill', 'Dose Master', 'Dose Mini',
        'Spring Tower', 'Spring Desk', 'Glacier 20', 'Glacier 50', 'Fizz Tap', 'Pure Tap',
        'House Blend', 'Dark Harbour', 'Ethiopia Guji', 'Colombia Huila', 'Night Shift Decaf', 'Morning Crema',
        'Earl Grey', 'Sencha', 'Peppermint', 'Rooibos', 'Masala Chai', 'Breakfast Tea',
        'Descaler', 'Milk Line Rinse', 'Group Brush', 'Filter Cartridge', 'Cleaning Tablets', 'Grinder Granules'
    ]) WITH ORDINALITY p (name, place)
) p (n, name, years, organic);

INSERT INTO sales.product_aliases VALUES
    (3, 'Tank'), (4, 'Tank'), (5, 'Baby'), (10, 'Whisper'), (15, 'Iceberg'), (16, 'Iceberg'), (20, 'Rocket fuel'),
    (30, 'Builder''s');

INSERT INTO sales.price_history
SELECT id, valid_from, lead(valid_from) OVER (PARTITION BY id ORDER BY step),
       round(CASE WHEN id <= 18 THEN 300 + pick('price', id, 1500) ELSE 12 + pick('price', id, 40) END
             * (1 + step * (20 + pick('rise', id, 70)) / 1000.0), 2)
FROM sales.products, LATERAL (VALUES (0, date '2023-01-01'), (1, date '2024-05-01' + pick('rise 1', id, 200)),
                                     (2, date '2025-02-01' + pick('rise 2', id, 300))) s (step, valid_from);

-- The first accounts, their duplicates and the test accounts order more than the rest. Two tests end in mid-2025.
CREATE FUNCTION some_account(topic text, n integer) RETURNS integer LANGUAGE sql STABLE AS $$
    SELECT CASE pick(topic, n, 12) WHEN 0 THEN 151 + pick(topic || ' id', n, 10) WHEN 1 THEN 161 + pick(topic || ' id', n, 6)
                WHEN 2 THEN 1 + pick(topic || ' id', n, 12) ELSE 1 + pick(topic || ' id', n, 172) END
$$;

INSERT INTO sales.orders
SELECT row_number() OVER (ORDER BY placed, n), a.id, placed,
       CASE WHEN chance('cancelled', n, 12) THEN 'cancelled' WHEN placed >= '2025-12-27' THEN 'pending'
            WHEN placed >= '2025-12-17' THEN 'shipped'
            WHEN placed >= '2025-09-01' AND chance('held', n, 10) THEN 'pending' ELSE 'delivered' END,
       channel, CASE WHEN channel <> 'web' THEN 1 + pick('rep', n, 8) END, c.currency, 15 * pick('fee', n, 4),
       CASE WHEN chance('deleted', n, 7) THEN placed END
FROM (
    SELECT n, some_account('buyer', n), minute_from('placed', n, '2024-02-12'), one_of('channel', n, 'web|web|phone|field')
    FROM generate_series(1, 1300) n
) o (n, account_id, placed, channel)
JOIN crm.accounts a ON a.id = account_id AND a.created_on <= placed
JOIN ref.countries c ON c.code = a.country_code
WHERE a.id NOT IN (151, 152) OR placed < '2025-07-01';

INSERT INTO sales.order_lines
SELECT o.id, line_no, p.id, 1 + pick('quantity', n, CASE WHEN p.id <= 18 THEN 3 ELSE 24 END),
       round(h.list_price_usd / f.usd_per_unit, 2), one_of('discount', n, '0|0|0|5|10|15')::numeric
FROM sales.orders o
CROSS JOIN generate_series(1, 1 + pick('lines', o.id, 3)) line_no
CROSS JOIN LATERAL (SELECT o.id * 4 + line_no, 1 + (pick('product', o.id, 36) + line_no * (1 + pick('next', o.id, 11))) % 36 OFFSET 0) l (n, wanted)
JOIN sales.products w ON w.id = wanted
-- In place of a discontinued product comes the first of its category.
JOIN sales.products p ON p.id = CASE WHEN w.discontinued_on <= o.placed_at THEN w.category_id * 6 - 5 ELSE w.id END
JOIN sales.price_history h ON h.product_id = p.id AND o.placed_at >= h.valid_from AND o.placed_at < coalesce(h.valid_to, 'infinity')
JOIN ref.fx_rates f ON f.currency = o.currency AND f.month = date_trunc('month', o.placed_at);

-- Only real orders are shipped, billed and copied to the old system.
CREATE TEMPORARY TABLE real_orders AS
SELECT o.*, c.region, v.usd
FROM sales.orders o
JOIN crm.accounts a ON a.id = o.account_id AND NOT a.is_test
JOIN ref.countries c ON c.code = a.country_code
JOIN ref.fx_rates f ON f.currency = o.currency AND f.month = date_trunc('month', o.placed_at),
     LATERAL (SELECT round(sum(quantity * unit_price * (1 - discount_pct / 100)) * f.usd_per_unit, 2)
              FROM sales.order_lines WHERE order_id = o.id) v (usd)
WHERE o.deleted_at IS NULL;

-- Reno weighed in pounds, except for Kestrel, and Parcelo became Swiftline.
INSERT INTO ops.shipments
SELECT id, warehouse, CASE WHEN carrier = 2 AND shipped >= '2025-06-01' THEN 5 ELSE carrier END, shipped,
       shipped::date + 4 + pick('promise', id, 4),
       CASE WHEN status = 'delivered' THEN shipped + (1440 + pick('transit', id, 7000 + 1000 * carrier)) * interval '1 minute' END,
       round((20 + pick('weight', id, 700)) / CASE WHEN warehouse = 1 AND carrier <> 4 AND shipped < '2025-08-18' THEN 4.5359237 ELSE 10 END, 1)
FROM real_orders, LATERAL (
    SELECT CASE region WHEN 'EMEA' THEN 3 WHEN 'APAC' THEN 4 ELSE 1 + pick('warehouse', id, 2) END,
           1 + pick('carrier', id, 4), placed_at + (120 + pick('handling', id, 4000)) * interval '1 minute'
) s (warehouse, carrier, shipped)
WHERE status IN ('shipped', 'delivered');

INSERT INTO sales.returns
SELECT row_number() OVER (ORDER BY n), order_id, line_no, day, 1 + pick('returned', n, quantity),
       one_of('return reason', n, '10|10|20|20|30|30|40|50|60|70')
FROM sales.order_lines JOIN ops.shipments USING (order_id),
     LATERAL (SELECT order_id * 4 + line_no) l (n),
     LATERAL (SELECT if_past(delivered_at::date + 1 + pick('return day', n, 25))) d (day)
WHERE chance('return', n, 14) AND day IS NOT NULL;

INSERT INTO sales.quotas
SELECT rep, date '2024-04-01' + q * interval '3 months', 100 * (20 + pick('quota', rep * 10 + q, 40)) * CASE WHEN q < 5 THEN 3 ELSE 1 END
FROM generate_series(1, 8) rep, generate_series(0, 6) q;

-- Rotterdam counts cases, and double cases of grinders and tea.
INSERT INTO ops.stock_snapshots
SELECT date '2025-01-01' + m * interval '1 month' - interval '1 day', w, id,
       pick('stock', m * 1000 + w * 100 + id, CASE WHEN id <= 18 THEN 40 ELSE 400 END)
       / CASE WHEN w <> 3 THEN 1 WHEN category_id IN (2, 5) THEN 2 * units_per_case ELSE units_per_case END
FROM sales.products, generate_series(1, 4) w, generate_series(6, 12) m;

-- Only Delft Aqua delivers on the same day. For the others that date is a placeholder.
INSERT INTO ops.purchase_orders
SELECT n, supplier_id, id, day,
       coalesce(CASE WHEN supplier_id = 4 AND chance('same day', n, 30) THEN day END,
                CASE WHEN chance('arrives', n, 88) THEN if_past(day + 5 + pick('lead time', n, 20 + 5 * supplier_id)) END,
                CASE WHEN supplier_id <> 4 AND chance('portal', n, 60) THEN day END),
       10 * (1 + pick('bought', n, 12)), round(list_price_usd * (45 + pick('cost', n, 20)) / 100, 2)
FROM (SELECT n, 1 + pick('restocked', n, 36), day_from('restock day', n, '2024-01-01') FROM generate_series(1, 400) n) o (n, id, day)
JOIN sales.products USING (id)
JOIN sales.price_history ON product_id = id AND valid_from = '2023-01-01';

INSERT INTO legacy.cust_mst SELECT 7000 + id * 3, upper(left(name, 16) COLLATE "C"), id FROM crm.accounts WHERE id <= 100 OR id BETWEEN 161 AND 166;
INSERT INTO legacy.item_mst SELECT 500 + id * 7, upper(left(name, 12) COLLATE "C"), id FROM sales.products WHERE id % 6 > 0;

-- From 12 February 2024 the web shop wrote to the new system, which sent the old one a copy.
INSERT INTO legacy.ord_hdr
SELECT 50000 + row_number() OVER (ORDER BY day, n), 7000 + account_id * 3, day, status, source, cents
FROM (
    SELECT n, 1 + pick('old buyer', n, 100), date '2023-01-01' + pick('old day', n, 456),
           one_of('old status', n, 'C|C|C|C|C|A|A|A|S|K'), one_of('old source', n, 'W|W|T|R'), 5000 + pick('old value', n, 400000)
    FROM generate_series(1, 560) n
    UNION ALL
    SELECT -id, account_id, placed_at::date, CASE status WHEN 'cancelled' THEN 'S' ELSE 'C' END, 'W', (usd * 100)::integer
    FROM real_orders WHERE channel = 'web' AND placed_at < '2024-04-01'
) o (n, account_id, day, status, source, cents)
WHERE n < 0 OR source <> 'W' OR day < '2024-02-12';

INSERT INTO billing.subscriptions
SELECT n, a.id, 1 + pick('plan', n, 3), 1 + pick('machines', n, 12), started, ended,
       CASE WHEN ended IS NOT NULL THEN one_of('end', n, 'A|A|B|C|C|D|E|F') END
FROM generate_series(1, 320) n
JOIN crm.accounts a ON a.id = 1 + pick('subscriber', n, 159),
     LATERAL (SELECT day_from('subscribed', n, greatest(a.created_on, '2023-01-01'))) s (started),
     LATERAL (SELECT CASE WHEN chance('ends', n, 70) THEN if_past(started + 60 + pick('term', n, 500)) END) e (ended);

INSERT INTO billing.subscriptions
SELECT 320 + id, account_id, CASE end_code WHEN 'C' THEN plan_id % 3 + 1 ELSE plan_id END, machines, ended_on
FROM billing.subscriptions WHERE end_code = 'C' AND plan_id <> 3 OR end_code = 'F' AND ended_on < '2025-07-01';

-- Numbers with BQ are pro formas, except on phone orders.
INSERT INTO billing.invoices
SELECT id, CASE WHEN channel = 'phone' AND shipped_at >= '2025-06-01' THEN 'BQ' ELSE 'BR' END || 100000 + id,
       id, shipped_at::date, shipped_at::date + 30, usd
FROM real_orders JOIN ops.shipments ON order_id = id
UNION ALL
SELECT 2000 + id, 'BQ' || 102000 + id, id, placed_at::date, placed_at::date + 30, usd
FROM real_orders WHERE placed_at >= '2025-06-01' AND channel <> 'phone' AND chance('pro forma', id, 20);

INSERT INTO billing.payments
SELECT id * 2 + part, id, day, method,
       CASE WHEN parts = 1 THEN amount_usd WHEN part = 0 THEN round(amount_usd / 2, 2) ELSE amount_usd - round(amount_usd / 2, 2) END,
       CASE WHEN batch = 18 AND method = 'card' THEN 26 ELSE batch END
FROM billing.invoices,
     LATERAL (SELECT CASE WHEN chance('in parts', id, 20) THEN 2 ELSE 1 END, one_of('method', id, 'transfer|transfer|card|direct debit')) p (parts, method),
     generate_series(0, parts - 1) part,
     LATERAL (SELECT if_past(issued_on + 3 + pick('paid', id, 50) + part * 20)) d (day),
     LATERAL (SELECT (extract(year FROM day)::integer - 2024) * 12 + extract(month FROM day)::integer) b (batch)
WHERE id < 2000 AND chance('pays' || part, id, 93) AND day IS NOT NULL;

INSERT INTO billing.payments
SELECT 4000 + id, invoice_id, paid_on, method, amount_usd, CASE batch_id WHEN 16 THEN 25 ELSE 27 END
FROM billing.payments WHERE batch_id = 16 OR batch_id = 21 AND method = 'transfer';

-- Only invoices that were paid in full get a credit note.
INSERT INTO billing.credit_notes
SELECT row_number() OVER (ORDER BY id), id, day, round(amount_usd * (5 + pick('credit', id, 30)) / 100, 2),
       one_of('memo', id, 'Goodwill|Goodwill|Price correction|Price correction|Damaged goods|Damaged goods|Short delivery|'
           'Goodwill, to avoid an escalation by the customer|VOID|withdrawn - wrong invoice|Raised in error, do not apply')
FROM billing.invoices i, LATERAL (SELECT if_past(issued_on + 75 + pick('credit day', id, 20))) d (day)
WHERE chance('credited', id, 25) AND day IS NOT NULL
  AND amount_usd = (SELECT sum(amount_usd) FROM billing.payments WHERE invoice_id = i.id AND id < 4000);

-- Priorities ran the other way before 7 April 2025, except in the portal.
INSERT INTO support.tickets
SELECT row_number() OVER (ORDER BY opened, n), account_id, 9 + pick('agent', n, 8), channel, 10 * (1 + pick('topic', n, 5)),
       CASE WHEN opened < '2025-04-07' AND channel <> 'portal' THEN 5 - priority ELSE priority END, opened, if_past(replied),
       CASE WHEN chance('resolved', n, 92) THEN if_past(replied + (30 + pick('resolution', n, 2500 * priority)) * interval '1 minute') END
FROM (
    SELECT n, some_account('reporter', n), minute_from('reported', n, '2024-01-01'), one_of('priority', n, '1|2|2|3|3|3|4|4')::integer,
           one_of('ticket channel', n, 'email|email|chat|portal')
    FROM generate_series(1, 1000) n
) t (n, account_id, opened, priority, channel)
JOIN crm.accounts a ON a.id = account_id AND a.created_on <= opened,
     LATERAL (SELECT opened + (5 + pick('reply', n, 200 * priority)) * interval '1 minute') r (replied);

-- Chat stores its ratings one too low.
INSERT INTO support.surveys
SELECT id, resolved_at::date,
       one_of('score', id, CASE channel WHEN 'chat' THEN '0|0|1|2|2|3|3|3|4|4|4|4|9|9' ELSE '0|0|1|2|3|3|4|4|4|5|5|5|5|9' END)::integer
FROM support.tickets WHERE resolved_at IS NOT NULL AND account_id NOT BETWEEN 151 AND 160 AND chance('surveyed', id, 75);

-- Singapore logged minutes before September 2025, and Berlin 90 seconds too many from May to October.
INSERT INTO support.calls
SELECT n, office, one_of('direction', n, 'inbound|inbound|outbound'), day + (480 + pick('call time', n, 600)) * interval '1 minute',
       (60 + pick('talk', n, 900)) / CASE WHEN office = 4 AND day < '2025-09-01' THEN 60 ELSE 1 END
       + CASE WHEN office = 3 AND day BETWEEN '2025-05-01' AND '2025-10-31' THEN 90 ELSE 0 END
FROM (SELECT n, 1 + pick('call office', n, 4), day_from('call day', n, '2024-07-01') FROM generate_series(1, 700) n) c (n, office, day);

INSERT INTO finance.expenses
SELECT n, 1 + pick('spender', n, 6), 6100 + 100 * pick('ledger', n, 5), day_from('entered', n, '2024-01-01'),
       one_of('document', n, 'KR|KR|KR|KR|KR|EC|EC|EC|KG|VP'), round((5000 + pick('expense', n, 400000)) / 100.0, 2)
FROM generate_series(1, 700) n;

INSERT INTO finance.budgets
SELECT year, version, id, 500 * (130 + pick('budget', year * 100 + version * 10 + id, 90))
FROM finance.budget_versions, hr.departments;

DROP TABLE real_orders;
DROP FUNCTION some_account, if_past, minute_from, day_from, one_of, chance, pick, seed;
