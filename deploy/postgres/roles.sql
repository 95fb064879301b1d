-- Sets the stack's passwords, and lets Grafana read figures but no reference, prompt or reply. It can be run again.
\set ON_ERROR_STOP on
\getenv results_password POSTGRES_PASSWORD
\getenv dashboards_password DASHBOARDS_PASSWORD

-- A failed statement would otherwise take its password to the log.
SET log_min_error_statement = panic;
ALTER ROLE CURRENT_USER PASSWORD :'results_password';

SELECT 'CREATE ROLE masbench_dashboards' WHERE to_regrole('masbench_dashboards') IS NULL \gexec
ALTER ROLE masbench_dashboards LOGIN PASSWORD :'dashboards_password' CONNECTION LIMIT 20;
ALTER ROLE masbench_dashboards SET default_transaction_read_only = on;
ALTER ROLE masbench_dashboards SET statement_timeout = '30s';
GRANT CONNECT ON DATABASE :"DBNAME" TO masbench_dashboards;

-- The scheduler makes or upgrades the tables as it starts. Wait for the newest column that Grafana reads.
SET statement_timeout = '5min';
DO $$
BEGIN
    WHILE NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = to_regclass('public.runs') AND attname = 'tables_only')
    LOOP
        PERFORM pg_sleep(0.1);
    END LOOP;
END $$;

SELECT format('GRANT SELECT (%s) ON %I TO masbench_dashboards', string_agg(quote_ident(column_name), ', '), table_name)
FROM information_schema.columns
WHERE table_schema = 'public' AND table_name IN ('runs', 'results') AND column_name NOT IN ('body', 'report_dir')
GROUP BY table_name \gexec
