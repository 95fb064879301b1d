--
-- PostgreSQL database dump
--

\restrict a90NHIGcyo18jmtdLMvJW3l2EWp0CYcfba1b9L4klyNn8s1uwaa2cPvKTYCidn8

-- Dumped from database version 15.20 (Debian 15.20-0+deb12u1)
-- Dumped by pg_dump version 15.20 (Debian 15.20-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

DROP DATABASE shop;
--
-- Name: shop; Type: DATABASE; Schema: -; Owner: shop_owner
--

CREATE DATABASE shop WITH TEMPLATE = template0 ENCODING = 'UTF8' LOCALE_PROVIDER = libc LOCALE = 'C.UTF-8';


ALTER DATABASE shop OWNER TO shop_owner;

\unrestrict a90NHIGcyo18jmtdLMvJW3l2EWp0CYcfba1b9L4klyNn8s1uwaa2cPvKTYCidn8
\connect shop
\restrict a90NHIGcyo18jmtdLMvJW3l2EWp0CYcfba1b9L4klyNn8s1uwaa2cPvKTYCidn8

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: DATABASE shop; Type: COMMENT; Schema: -; Owner: shop_owner
--

COMMENT ON DATABASE shop IS 'A shop';


--
-- Name: shop; Type: DATABASE PROPERTIES; Schema: -; Owner: shop_owner
--

ALTER DATABASE shop SET "TimeZone" TO 'Asia/Tokyo';


\unrestrict a90NHIGcyo18jmtdLMvJW3l2EWp0CYcfba1b9L4klyNn8s1uwaa2cPvKTYCidn8
\connect shop
\restrict a90NHIGcyo18jmtdLMvJW3l2EWp0CYcfba1b9L4klyNn8s1uwaa2cPvKTYCidn8

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: Back office; Type: SCHEMA; Schema: -; Owner: shop_owner
--

CREATE SCHEMA "Back office";


ALTER SCHEMA "Back office" OWNER TO shop_owner;

--
-- Name: citext; Type: EXTENSION; Schema: -; Owner: -
--

CREATE EXTENSION IF NOT EXISTS citext WITH SCHEMA public;


--
-- Name: EXTENSION citext; Type: COMMENT; Schema: -; Owner: 
--

COMMENT ON EXTENSION citext IS 'data type for case-insensitive character strings';


--
-- Name: shout(text); Type: FUNCTION; Schema: public; Owner: shop_owner
--

CREATE FUNCTION public.shout(t text) RETURNS text
    LANGUAGE plpgsql
    AS $_$ BEGIN RETURN t || ';$$'; END $_$;


ALTER FUNCTION public.shout(t text) OWNER TO shop_owner;

--
-- Name: size(integer); Type: FUNCTION; Schema: public; Owner: shop_owner
--

CREATE FUNCTION public.size(n integer) RETURNS text
    LANGUAGE sql
    BEGIN ATOMIC
 SELECT 1;
 SELECT
         CASE
             WHEN (n < 5) THEN 'small'::text
             ELSE 'big'::text
         END AS "end";
END;


ALTER FUNCTION public.size(n integer) OWNER TO shop_owner;

SET default_tablespace = '';

--
-- Name: events; Type: TABLE; Schema: Back office; Owner: shop_owner
--

CREATE TABLE "Back office".events (
    day date
)
PARTITION BY RANGE (day);


ALTER TABLE "Back office".events OWNER TO shop_owner;

SET default_table_access_method = heap;

--
-- Name: events_rest; Type: TABLE; Schema: Back office; Owner: shop_owner
--

CREATE TABLE "Back office".events_rest (
    day date
);


ALTER TABLE "Back office".events_rest OWNER TO shop_owner;

--
-- Name: notes; Type: TABLE; Schema: public; Owner: shop_owner
--

CREATE TABLE public.notes (
    id integer NOT NULL,
    body public.citext
);


ALTER TABLE public.notes OWNER TO shop_owner;

--
-- Name: TABLE notes; Type: COMMENT; Schema: public; Owner: shop_owner
--

COMMENT ON TABLE public.notes IS 'Two lines;
\connect postgres';


--
-- Name: Totals; Type: MATERIALIZED VIEW; Schema: public; Owner: shop_owner
--

CREATE MATERIALIZED VIEW public."Totals" AS
 SELECT count(*) AS n
   FROM public.notes
  WITH NO DATA;


ALTER TABLE public."Totals" OWNER TO shop_owner;

--
-- Name: notes_id_seq; Type: SEQUENCE; Schema: public; Owner: shop_owner
--

CREATE SEQUENCE public.notes_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER TABLE public.notes_id_seq OWNER TO shop_owner;

--
-- Name: notes_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: shop_owner
--

ALTER SEQUENCE public.notes_id_seq OWNED BY public.notes.id;


--
-- Name: events_rest; Type: TABLE ATTACH; Schema: Back office; Owner: shop_owner
--

ALTER TABLE ONLY "Back office".events ATTACH PARTITION "Back office".events_rest DEFAULT;


--
-- Name: notes id; Type: DEFAULT; Schema: public; Owner: shop_owner
--

ALTER TABLE ONLY public.notes ALTER COLUMN id SET DEFAULT nextval('public.notes_id_seq'::regclass);


--
-- Data for Name: events_rest; Type: TABLE DATA; Schema: Back office; Owner: shop_owner
--

COPY "Back office".events_rest (day) FROM stdin;
2026-01-01
2026-01-02
\.


--
-- Data for Name: notes; Type: TABLE DATA; Schema: public; Owner: shop_owner
--

COPY public.notes (id, body) FROM stdin;
1	a;b
2	line\n\\.\nтекст\t'
3	\N
\.


--
-- Name: notes_id_seq; Type: SEQUENCE SET; Schema: public; Owner: shop_owner
--

SELECT pg_catalog.setval('public.notes_id_seq', 3, true);


--
-- Name: notes notes_pkey; Type: CONSTRAINT; Schema: public; Owner: shop_owner
--

ALTER TABLE ONLY public.notes
    ADD CONSTRAINT notes_pkey PRIMARY KEY (id);


--
-- Name: notes few; Type: POLICY; Schema: public; Owner: shop_owner
--

CREATE POLICY few ON public.notes TO analyst USING ((id = 1));


--
-- Name: notes; Type: ROW SECURITY; Schema: public; Owner: shop_owner
--

ALTER TABLE public.notes ENABLE ROW LEVEL SECURITY;

--
-- Name: FUNCTION shout(t text); Type: ACL; Schema: public; Owner: shop_owner
--

REVOKE ALL ON FUNCTION public.shout(t text) FROM PUBLIC;


--
-- Name: TABLE events; Type: ACL; Schema: Back office; Owner: shop_owner
--

GRANT SELECT ON TABLE "Back office".events TO analyst;


--
-- Name: TABLE events_rest; Type: ACL; Schema: Back office; Owner: shop_owner
--

GRANT SELECT ON TABLE "Back office".events_rest TO analyst;


--
-- Name: TABLE notes; Type: ACL; Schema: public; Owner: shop_owner
--

GRANT SELECT ON TABLE public.notes TO analyst;


--
-- Name: TABLE "Totals"; Type: ACL; Schema: public; Owner: shop_owner
--

GRANT SELECT ON TABLE public."Totals" TO analyst;


--
-- Name: DEFAULT PRIVILEGES FOR TABLES; Type: DEFAULT ACL; Schema: -; Owner: shop_owner
--

ALTER DEFAULT PRIVILEGES FOR ROLE shop_owner GRANT SELECT ON TABLES  TO analyst;


--
-- Name: Totals; Type: MATERIALIZED VIEW DATA; Schema: public; Owner: shop_owner
--

REFRESH MATERIALIZED VIEW public."Totals";


--
-- PostgreSQL database dump complete
--

\unrestrict a90NHIGcyo18jmtdLMvJW3l2EWp0CYcfba1b9L4klyNn8s1uwaa2cPvKTYCidn8

