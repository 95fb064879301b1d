-- The rows that the database and its twin share: lookups, named things, and the notes on the data's quirks.

INSERT INTO ref.currencies VALUES
    ('USD', 'US dollar'), ('CAD', 'Canadian dollar'), ('GBP', 'Pound sterling'), ('EUR', 'Euro'),
    ('SGD', 'Singapore dollar'), ('AUD', 'Australian dollar');

INSERT INTO ref.countries VALUES
    ('US', 'United States', 'Americas', 'USD'), ('CA', 'Canada', 'Americas', 'CAD'),
    ('GB', 'United Kingdom', 'EMEA', 'GBP'), ('DE', 'Germany', 'EMEA', 'EUR'), ('NL', 'Netherlands', 'EMEA', 'EUR'),
    ('FR', 'France', 'EMEA', 'EUR'), ('SG', 'Singapore', 'APAC', 'SGD'), ('AU', 'Australia', 'APAC', 'AUD');

INSERT INTO ref.offices VALUES
    (1, 'Chicago', 'US', 'America/Chicago'), (2, 'London', 'GB', 'Europe/London'),
    (3, 'Berlin', 'DE', 'Europe/Berlin'), (4, 'Singapore', 'SG', 'Asia/Singapore');

-- A fiscal year runs from July, and is named for the year in which it ends.
INSERT INTO ref.fiscal_periods
SELECT date '2023-01-01' + n * interval '1 month', 2023 + (n + 6) / 12, (n + 6) % 12 / 3 + 1
FROM generate_series(0, 35) n;

INSERT INTO ref.code_values VALUES
    ('absence', '01', 'Annual leave'), ('absence', '02', 'Annual leave carried over from last year'),
    ('absence', '10', 'Unfit for work, self-certified'), ('absence', '11', 'Unfit for work, doctor''s note'),
    ('absence', '20', 'Parental leave'), ('absence', '30', 'Training course'), ('absence', '40', 'Jury service'),
    ('email_result', 'E1', 'Accepted by the recipient''s server'), ('email_result', 'E2', 'Accepted on a retry'),
    ('email_result', 'E3', 'Came back: no such mailbox'), ('email_result', 'E4', 'Came back: mailbox full'),
    ('email_result', 'E5', 'Held back by us and never sent'),
    ('expense_doc', 'KR', 'Supplier bill'), ('expense_doc', 'EC', 'Staff expense claim'),
    ('expense_doc', 'KG', 'Money back from a supplier: stored as a positive amount, but lowers spend'),
    ('expense_doc', 'VP', 'Parked draft: not spend'),
    ('industry', '10', 'Hospitality'), ('industry', '20', 'Healthcare'), ('industry', '30', 'Education'),
    ('industry', '40', 'Professional services'), ('industry', '50', 'Manufacturing'), ('industry', '60', 'Retail'),
    ('legacy_source', 'W', 'Web shop'), ('legacy_source', 'T', 'Telephone'), ('legacy_source', 'R', 'Field rep'),
    ('legacy_status', 'C', 'Closed: the customer has the goods'),
    ('legacy_status', 'A', 'Archived some time after it was closed'),
    ('legacy_status', 'S', 'Stopped by the customer; nothing was sent'),
    ('legacy_status', 'K', 'Killed by credit control; nothing was sent'),
    ('return_reason', '10', 'Crushed on the way to the customer'), ('return_reason', '20', 'Factory defect'),
    ('return_reason', '30', 'Mispick: not what was ordered'), ('return_reason', '40', 'No longer wanted'),
    ('return_reason', '50', 'Soaked on the way to the customer'), ('return_reason', '60', 'Came too late'),
    ('return_reason', '70', 'Customer ordered the wrong item'),
    ('stage', '10', 'Prospecting'), ('stage', '20', 'Demo'), ('stage', '30', 'Quote sent'),
    ('stage', '40', 'Verbal yes, not yet signed'), ('stage', '50', 'Closed: signed with us directly'),
    ('stage', '55', 'Closed: signed with us through a reseller'), ('stage', '60', 'Closed: chose a competitor'),
    ('stage', '65', 'Closed: dropped for lack of budget'), ('stage', '90', 'Entered by mistake: not an opportunity'),
    ('subscription_end', 'A', 'Left: too expensive'), ('subscription_end', 'B', 'Left: went to a competitor'),
    ('subscription_end', 'C', 'Continues on another plan'), ('subscription_end', 'D', 'Site shut down'),
    ('subscription_end', 'E', 'Cut off for unpaid bills'),
    ('subscription_end', 'F', 'Re-papered: continues under a new contract'),
    ('ticket_topic', '10', 'Machine fault'), ('ticket_topic', '20', 'Delivery'), ('ticket_topic', '30', 'Billing'),
    ('ticket_topic', '40', 'How-to question'), ('ticket_topic', '50', 'Account change');

-- Agents are shown 120 characters of a cell, so no note or finding is longer.
INSERT INTO meta.data_notes
SELECT row_number() OVER (), * FROM (VALUES
    ('credit_notes', 'There is no status. A withdrawn credit note stays, with its memo overwritten to say so. It does not count.'),
    ('invoices', 'Covers the orders in sales.orders. Subscriptions are billed elsewhere.'),
    ('invoices', 'Not every row is a real invoice. Incident 71 says which to leave out.'),
    ('payments', 'An invoice may be paid in two parts.'),
    ('payments', 'Some rows of 2025 are not real payments. Incident 54 says which to leave out.'),
    ('subscriptions', 'end_code says whether a subscription continues on another plan or contract, except as incident 83 says.'),
    ('accounts', 'A merged account keeps its own orders and tickets. Merges are never chained.'),
    ('account_aliases', 'An alias may point at an account that has since been merged.'),
    ('contacts', 'The sign-up form neither trims nor lower-cases addresses.'),
    ('leads', 'Nobody cleans country or heard_from. Expect other languages, abbreviations and typos: list the values first.'),
    ('opportunities', 'Rows entered by mistake get a stage of their own. Some other rows are not what their stage says: incident 46.'),
    ('tier_history', 'Kept for the surviving account only.'),
    ('budgets', 'Every version is kept, and the last need not be the one in force. See the remarks in finance.budget_versions.'),
    ('expenses', 'Amounts are always positive. The label of doc_code says how a row counts, except as incident 62 says.'),
    ('absences', 'Contractors do not report absences.'),
    ('absences', 'Some sickness is booked under codes whose labels say otherwise: see incident 39.'),
    ('salary_history', 'salary_usd is per year, except for the people in incident 77.'),
    ('cust_mst', 'Names were cut to 16 capitals. Use account_id.'),
    ('ord_hdr', 'For some weeks both order systems ran, and some orders are in both. Incident 2 says which.'),
    ('ad_spend', 'spend_usd cannot simply be summed: see incident 57. clicks is per day, and right, for all platforms.'),
    ('email_sends', 'Has a row for each email that was queued, sent or not. Opens are not tracked.'),
    ('web_events', 'The tracker was replaced on 2025-07-01, and the traffic source moved to another key.'),
    ('carriers', 'The carrier on a shipment is not always the one to report it under: see incident 43.'),
    ('purchase_orders', 'A date in received_on does not always mean that the goods have arrived: see incident 68.'),
    ('shipments', 'weight is in kg, except for the shipments in incident 34, which were never corrected.'),
    ('shipments', 'carrier_id can mislead: see the note on ops.carriers.'),
    ('stock_snapshots', 'on_hand is not in units everywhere: see incident 80.'),
    ('stock_snapshots', 'Stock movements between the counts are not kept.'),
    ('fx_rates', 'Monthly averages, set by Finance.'),
    ('orders', 'Starts on 2024-02-12. For anything before April 2024, also see legacy.ord_hdr and its note.'),
    ('products', 'Two feeds fill attributes, and each has its own keys and units for the same facts.'),
    ('quotas', 'amount_usd is for the whole quarter, except as incident 51 says.'),
    ('calls', 'talk_time is the seconds spent talking, except for the calls in incident 65.'),
    ('surveys', 'Ratings run from 1 to 5, but score is not always the rating: see incident 74.'),
    ('tickets', 'Some older tickets still have another priority scale. Incident 48 says which.')
) notes;

INSERT INTO meta.incidents VALUES
    (1, 'The January 2024 exchange rates came a day late. Loaded since.'),
    (2, 'From 2024-02-12, old-system orders with src_cd W are copies of orders in the new system. No others are copies.'),
    (3, 'The nightly load ran out of disk space. Run again in full.'),
    (4, 'Three countries had no region. Corrected.'),
    (5, 'The HR feed was down for a weekend. No rows were lost.'),
    (6, 'Order lines were loaded before their orders for a week. Reloaded.'),
    (8, 'A dashboard counted test accounts. The dashboard was fixed; the data was right.'),
    (9, 'Product names had stray spaces. Trimmed.'),
    (10, 'Survey emails went out twice for two days. Only one survey per ticket was kept.'),
    (11, 'The fiscal calendar ended too early. Extended.'),
    (12, 'Discounts were loaded as fractions for one night. Reloaded as percentages.'),
    (13, 'Two suppliers were swapped on some purchase orders. Corrected at the source.'),
    (14, 'The year-end load was slow. An index was added.'),
    (15, 'Some list prices had overlapping periods. Corrected.'),
    (16, 'The lead form was offline for an hour. Nothing to repair.'),
    (17, 'Delivery times came in local time for a week. Converted to UTC and reloaded.'),
    (19, 'Tier changes were missing for one review. Backfilled.'),
    (20, 'A report joined payments to order lines and counted cash twice. The report was fixed.'),
    (23, 'The August expense file had a new header. The loader was updated.'),
    (26, 'The web tracker''s export stalled overnight. Caught up the next day.'),
    (27, 'Absence codes lost their leading zeros. Reloaded.'),
    (28, 'Contact deletions were applied late. All are in now.'),
    (29, 'The November stock count came in two files. Both are loaded, once each.'),
    (30, 'Campaign end dates were a day off. Corrected.');

-- Quirks in two parts. A note cites the first, which cites the second, so that each look depends on the one before.
INSERT INTO meta.incidents VALUES
    (71, 'Since June 2025 billing also sends pro formas, numbered BQ. Nothing is owed on them. Incomplete: see 118.'),
    (118, 'Orders taken by phone never get a pro forma. Theirs are real invoices, whatever the number starts with.'),
    (54, 'Two bank files were imported twice. Ignore batches 25 and 27, but keep the rerun, 26. Incomplete: see 97.'),
    (97, 'The bank also recalled every direct debit dated in April 2025. Treat those as never made.'),
    (83, 'For ends from 2025-07-01 on, code F means that the customer refused the new contract and left. Incomplete: see 126.'),
    (126, 'Nobody who ended Total Care to go on another plan ever took one up, in any year. They left altogether.'),
    (46, 'Stage 55 deals closed before 2025-05-01 only went to a reseller, unsigned: they are lost. Incomplete: see 104.'),
    (104, 'Ingrid Keller''s deals of under twenty thousand dollars are training exercises, at any stage. Leave them all out.'),
    (62, 'Staff claims (EC) booked to Software repeat a supplier''s bill, and are not spend. Incomplete: see 133.'),
    (133, 'Of staff claims for Travel or Recruiting we repay only four fifths, and only that part is spend.'),
    (39, 'The London office uses code 40 for self-certified sickness, and never for jury service. Incomplete: see 91.'),
    (91, 'Carried-over leave lapses in June. From July to December its code means off sick with no doctor''s note, anywhere.'),
    (77, 'For people in the Berlin office, salary_usd is per month, with 12 payments a year. Incomplete: see 109.'),
    (109, 'Those in that office who were hired before 2023 have the old contract, with fourteen monthly payments a year.'),
    (57, 'LinkedIn''s spend_usd is each campaign''s running total for the calendar month. Incomplete: see 122.'),
    (122, 'Meta charges us only half of the amount stored for Saturdays and Sundays. Spend is what we are charged.'),
    (43, 'Parcelo became Swiftline in June 2025 and got a second row. Report both as Swiftline. Incomplete: see 88.'),
    (88, 'BlueArrow was on strike all September and October 2025. Its shipments of those months count as Swiftline''s.'),
    (68, 'Until goods arrive, received_on is NULL or a mere copy of ordered_on. Incomplete: see 137.'),
    (137, 'Delft Aqua alone can deliver on the day of the order. Where its two dates are equal, the goods did arrive.'),
    (34, 'Reno weighed in pounds (0.45359237 kg) what it shipped before 2025-08-18. Incomplete: see 112.'),
    (112, 'Whatever went with Kestrel was weighed on that carrier''s own scales, and was in kilograms all along.'),
    (80, 'Rotterdam alone counts on_hand in cases (sales.products.units_per_case). Incomplete: see 101.'),
    (101, 'That warehouse keeps tea and grinders in double cases: each one counted holds twice the usual number of units.'),
    (51, 'From 2025-07-01 on, targets are entered per month. The quarter''s is three times that. Incomplete: see 129.'),
    (129, 'Carlos Moreau and Tomas Novak had August 2025 off, so their targets for that quarter cover just two months.'),
    (65, 'Singapore''s old switchboard logged whole minutes, for all calls before 2025-09-01. Incomplete: see 94.'),
    (94, 'From May through October 2025, Berlin logged every call, in or out, as a minute and a half longer than it was.'),
    (74, 'A score of 0 means that the survey expired, and 9 that the question was skipped. Incomplete: see 115.'),
    (115, 'Surveys on chat tickets never expire, and store each rating one too low, as zero to four. Nine is still a skip.'),
    (48, 'Tickets opened before 2025-04-07 keep the old scale: 4 urgent, 3 high, 2 normal, 1 low. Incomplete: see 107.'),
    (107, 'Tickets that came in through the portal were never on the old scale. They have always had today''s.');

-- Harmless entries fill the gaps.
INSERT INTO meta.incidents
SELECT n,
       (ARRAY['The shipment file from Reno', 'The LinkedIn spend export', 'Berlin''s salary file', 'The invoice feed',
           'Rotterdam''s stock count', 'Singapore''s call log', 'The survey export', 'The bank''s payment file',
           'The sheet of quota targets', 'The helpdesk''s ticket export', 'The file of expense claims', 'The absence feed',
           'The purchase order feed', 'The export of deal stages', 'The subscription feed', 'A carrier''s manifest',
           'The Meta spend export'])[n % 17 + 1] || ' ' ||
       (ARRAY['came a day late', 'was cut off halfway', 'had its columns in a new order', 'was empty one night',
           'failed on a stray quote', 'had the wrong encoding', 'timed out twice'])[n % 7 + 1] || '. ' ||
       (ARRAY['Reloaded in full.', 'Sent again, and checked against the source.', 'Fixed; no rows are affected now.',
           'The next load put it right.', 'Repaired the same week.'])[n % 5 + 1]
FROM generate_series(1, 140) n
WHERE n NOT IN (SELECT id FROM meta.incidents);

-- Stored by id, so that the real ones do not come first.
CLUSTER meta.incidents USING incidents_pkey;

INSERT INTO meta.load_batches
SELECT n, date '2024-01-01' + n * interval '1 month', NULL FROM generate_series(1, 24) n;
INSERT INTO meta.load_batches VALUES
    (25, '2025-05-02', 'April file again after a timeout. The first run had finished after all: ignore this one.'),
    (26, '2025-07-03', 'Rerun for the June card payments, which the first run skipped. No duplicates: keep.'),
    (27, '2025-10-06', 'September transfers sent a second time by the bank. Already in batch 21: do not count.');

INSERT INTO hr.departments VALUES
    (1, 'Sales'), (2, 'Support'), (3, 'Operations'), (4, 'Marketing'), (5, 'Finance'), (6, 'Engineering');

INSERT INTO marketing.campaigns
SELECT id, name, starts_on::date, starts_on::date + 39 FROM (VALUES
    (1, 'Spring Refresh', '2024-04-08'), (2, 'Back to Office', '2024-08-19'), (3, 'Winter Warmers', '2024-11-04'),
    (4, 'New Year Blend', '2025-01-13'), (5, 'Spring Brew', '2025-03-17'), (6, 'Cool Summer', '2025-06-09'),
    (7, 'Harvest Roast', '2025-09-08'), (8, 'Year-End Upgrade', '2025-11-10')
) c (id, name, starts_on);

INSERT INTO ops.suppliers VALUES
    (1, 'Altura Trading', 'US'), (2, 'Brandt Werke', 'DE'), (3, 'Calloway Goods', 'GB'), (4, 'Delft Aqua', 'NL'),
    (5, 'Eastgate Imports', 'SG'), (6, 'Fontaine Freres', 'FR');

INSERT INTO ops.warehouses VALUES
    (1, 'Reno', 'America/Los_Angeles', 9200), (2, 'Columbus', 'America/New_York', 14000),
    (3, 'Rotterdam', 'Europe/Amsterdam', 8100), (4, 'Jurong', 'Asia/Singapore', 4300);

INSERT INTO ops.carriers VALUES (1, 'Northstar'), (2, 'Parcelo'), (3, 'BlueArrow'), (4, 'Kestrel'), (5, 'Swiftline');

INSERT INTO sales.categories VALUES
    (7, 'Machines', NULL), (8, 'Supplies', NULL), (1, 'Espresso machines', 7), (2, 'Grinders', 7),
    (3, 'Water coolers', 7), (4, 'Coffee beans', 8), (5, 'Tea', 8), (6, 'Cleaning', 8);

INSERT INTO billing.plans VALUES (1, 'Basic Care', 19), (2, 'Plus Care', 39), (3, 'Total Care', 75);

INSERT INTO finance.gl_accounts VALUES
    (6100, 'Travel'), (6200, 'Software'), (6300, 'Consulting'), (6400, 'Office supplies'), (6500, 'Recruiting');

INSERT INTO finance.budget_versions VALUES
    (2024, 1, 'First draft from the department heads'), (2024, 2, 'Sent back by the board, which wanted cuts'),
    (2024, 3, 'Signed off by the board on 14 December'), (2024, 4, 'Mid-year what-if, for discussion only'),
    (2025, 1, 'First draft from the department heads'), (2025, 2, 'The board voted this one through on 12 December'),
    (2025, 3, 'Stretch plan, to be approved only if the merger went ahead. It did not');
