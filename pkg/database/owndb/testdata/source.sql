-- To remake dump.sql, run this with psql as a superuser on a scratch server, then: pg_dump --create --clean shop > dump.sql
CREATE ROLE shop_owner;
CREATE ROLE analyst;
CREATE DATABASE shop OWNER shop_owner;
ALTER DATABASE shop SET TimeZone = 'Asia/Tokyo';
COMMENT ON DATABASE shop IS 'A shop';
\connect shop
CREATE EXTENSION citext;
SET ROLE shop_owner;
CREATE SCHEMA "Back office";
CREATE TABLE notes (id serial PRIMARY KEY, body citext);
INSERT INTO notes (body) VALUES ('a;b'), (E'line\n\\.\nтекст\t'''), (NULL);
COMMENT ON TABLE notes IS 'Two lines;
\connect postgres';
ALTER TABLE notes ENABLE ROW LEVEL SECURITY;
CREATE POLICY few ON notes TO analyst USING (id = 1);
GRANT SELECT ON notes TO analyst;
ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO analyst;
CREATE TABLE "Back office".events (day date) PARTITION BY RANGE (day);
CREATE TABLE "Back office".events_rest PARTITION OF "Back office".events DEFAULT;
INSERT INTO "Back office".events VALUES ('2026-01-01'), ('2026-01-02');
CREATE MATERIALIZED VIEW "Totals" AS SELECT count(*) AS n FROM notes;
CREATE FUNCTION size(n int) RETURNS text BEGIN ATOMIC SELECT 1; SELECT CASE WHEN n < 5 THEN 'small' ELSE 'big' END AS "end"; END;
CREATE FUNCTION shout(t text) RETURNS text LANGUAGE plpgsql AS $f$ BEGIN RETURN t || ';$$'; END $f$;
REVOKE EXECUTE ON FUNCTION shout FROM PUBLIC;
