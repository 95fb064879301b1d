package pgwire

import (
	"bytes"
	"encoding/binary"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"
	"pgregory.net/rapid"

	"github.com/masbench/masbench/pkg/testenv/property"
)

func parse(name, sql string, types ...uint32) *pgproto3.Parse {
	return &pgproto3.Parse{Name: name, Query: sql, ParameterOIDs: types}
}

func bind(portal, statement string, values ...string) *pgproto3.Bind {
	m := &pgproto3.Bind{DestinationPortal: portal, PreparedStatement: statement}
	for _, value := range values {
		m.Parameters = append(m.Parameters, []byte(value))
	}
	return m
}

var (
	describeStatement, describePortal = &pgproto3.Describe{ObjectType: 'S'}, &pgproto3.Describe{ObjectType: 'P'}
	execute, synchronize              = &pgproto3.Execute{}, &pgproto3.Sync{}
)

// conversations get the same replies from this server as from PostgreSQL.
var conversations = map[string]messages{
	"rows":       simple("TABLE t", "SELECT NULL, '', 1.50, ARRAY[1]", "SELECT", "SELECT n FROM t WHERE false"),
	"empty":      simple("", " ; -- nothing"),
	"statements": simple("SELECT 'я;'; /* a */ SELECT nope FROM t; SELECT 2", "SELECT 1 +", "SELECT 1/0"),
	"transaction": simple("BEGIN", "BEGIN", "SELECT nope", "SELECT 1", "SET a.b = 1", "COMMIT", "COMMIT",
		"START TRANSACTION ISOLATION LEVEL SERIALIZABLE", "COMMIT AND CHAIN", "END", "SAVEPOINT a"),
	"savepoints": simple("BEGIN; SET a.b = 1; SAVEPOINT s; SET a.b = 2; SELECT nope", "ROLLBACK TO s; SHOW a.b",
		"RELEASE s", "RELEASE s", "ABORT"),
	"settings": simple("SET application_name = 'it''s'", "/* c */ SHOW application_name", "RESET ALL",
		"SET nonsense = 1", "SHOW nonsense", "SET work_mem = '8MB'", "SHOW work_mem", "SHOW server_version",
		"SET SESSION CHARACTERISTICS AS TRANSACTION NOT DEFERRABLE", "DISCARD ALL", "UNLISTEN *", "CLOSE ALL"),
	"zones": simple("SET TIME ZONE 'asia/tokyo'", "SELECT '2026-01-01 20:00Z'::timestamptz::date", "SHOW TimeZone",
		"SET TIME ZONE 'Nowhere'", "BEGIN", "SET LOCAL TIME ZONE -7", "SHOW timezone", "COMMIT",
		"SET TIME ZONE INTERVAL '+02:00' HOUR TO MINUTE", "SELECT '2026-01-01Z'::timestamptz", "RESET timezone"),
	"dates": simple("SET datestyle = 'ISO, DMY'", "SELECT '03/02/2026'::date", "SET DateStyle TO ISO", "SHOW datestyle",
		"SET datestyle = nonsense", "BEGIN", "SET LOCAL datestyle = ymd", "SELECT '03/02/01'::date", "COMMIT",
		"RESET datestyle", "SELECT '03/02/2026'::date"),
	"paths": simple(`SET search_path TO "Old", public`, "TABLE t", "SHOW search_path", "SELECT nope FROM t",
		"BEGIN; RESET search_path; ROLLBACK", "SELECT current_schema()", "SET search_path TO DEFAULT", "TABLE t"),
	"cursors": simple("BEGIN", "DECLARE c CURSOR FOR TABLE t", "FETCH 2 FROM c", "MOVE c", "FETCH ALL c", "CLOSE c",
		"DECLARE h CURSOR WITH HOLD FOR TABLE t", "COMMIT", "FETCH h", "FETCH c", "DECLARE d CURSOR WITH HOLD FOR SELECT no"),
	"explain": simple("EXPLAIN (COSTS OFF) TABLE t"),
	"parameters": {
		parse("", "SELECT $1, n FROM t WHERE n < $2 AND mood = $3 /* $1 */ ORDER BY $2, '$2' || n LIMIT $2"),
		describeStatement, bind("", "", `a'b\`, "3", "glad"), describePortal, execute, synchronize,
		bind("", "", "a"), execute, synchronize,
	},
	"types with a length": {
		parse("", "SELECT $1::text, $2::text, $3::text", pgtype.BitOID, pgtype.BPCharOID, pgtype.QCharOID),
		bind("", "", "101", "abc", "x"), describePortal, execute, synchronize,
	},
	"binary": {
		parse("", "SELECT $1::int4, $2::date, $3::mood, $4::text, 1.5"), &pgproto3.Bind{
			ParameterFormatCodes: []int16{1}, ResultFormatCodes: []int16{1, 0, 1, 1, 1},
			Parameters: [][]byte{{255, 255, 255, 254}, {0, 0, 1, 0}, []byte("sad"), nil},
		}, describePortal, execute, synchronize,
	},
	"a portal in parts": {
		&pgproto3.Query{String: "BEGIN"}, parse("s", "TABLE t"), bind("p", "s"), &pgproto3.Execute{Portal: "p", MaxRows: 2},
		synchronize, &pgproto3.Execute{Portal: "p", MaxRows: 3}, &pgproto3.Execute{Portal: "p", MaxRows: 3}, synchronize,
		&pgproto3.Query{String: "COMMIT"}, &pgproto3.Execute{Portal: "p"}, synchronize,
	},
	"skipping to Sync": {
		parse("", "SELECT 1"), bind("", ""), execute, bind("", "none"), execute, parse("s", "SELECT 2"), synchronize,
		bind("", "s"), synchronize, parse("", "SELECT 3"), bind("", ""), execute, synchronize,
	},
	"named statements": {
		parse("s", "SELECT 1"), parse("s", "SELECT 2"), synchronize, &pgproto3.Query{String: "DEALLOCATE s"},
		parse("s", "BEGIN"), &pgproto3.Describe{ObjectType: 'S', Name: "s"}, bind("", "s"), describePortal, execute,
		&pgproto3.Close{ObjectType: 'S', Name: "s"}, synchronize, &pgproto3.Query{String: "DEALLOCATE ALL; DEALLOCATE s"},
	},
	"no statement": {parse("", ""), describeStatement, bind("", ""), describePortal, execute, synchronize},
}

func TestRepliesAreThoseOfPostgreSQL(t *testing.T) {
	address, _ := listen(t)
	for name, sent := range conversations {
		const named = "application_name=test"
		want := converse(t, directURL(t)+"&"+named, sent)
		if diff := cmp.Diff(want, converse(t, address+"?"+named, sent)); diff != "" {
			t.Errorf("%s (-PostgreSQL +ours):\n%s", name, diff)
		}
	}
}

func TestAQueryMeansTheSameWhenItIsRunAgain(t *testing.T) {
	address, d := listen(t)
	conn := connect(t, address+`?options=-c%20search_path%3D%22Old%22&timezone=Asia/Tokyo`)
	property.Check(t, func(r *rapid.T) {
		pieces := rapid.SampledFrom([]string{"'", `\`, "$1", "$$", "--", "/*", "\n", ";", "я", `"`, "a", "```"})
		value := strings.Join(rapid.SliceOfN(pieces, 0, 6).Draw(r, "value"), "")
		var got [3]string
		if err := conn.QueryRow(t.Context(), "SELECT $1, $2::timestamptz::date::text, n::text FROM t",
			value, time.Date(2026, 1, 1, 20, 0, 0, 0, time.UTC)).Scan(&got[0], &got[1], &got[2]); err != nil {
			r.Fatal(err)
		}
		want := [3]string{value, "2026-01-02", "9"}
		if again := [3]string(d.rerun(t)[0].Texts()); got != want || again != want {
			r.Fatalf("the client saw %q and a grader %q, want %q", got, again, want)
		}
	})
}

func TestADateStyleChangesHowDatesAreReadAndNotWritten(t *testing.T) {
	address, d := listen(t)
	var got string
	err := connect(t, address+"?datestyle=German").QueryRow(t.Context(), "SELECT '03/02/2026'::date::text").Scan(&got)
	if err != nil {
		t.Fatal(err)
	}
	if again := d.rerun(t)[0].Texts()[0]; got != "2026-02-03" || again != got {
		t.Errorf("the client saw %q and a grader %q", got, again)
	}
}

func TestNoSettingOpensAnything(t *testing.T) {
	address, _ := listen(t)
	conn := connect(t, address)
	for sql, want := range map[string]string{
		"SET ROLE postgres":                                           noPrivilege,
		"SET SESSION AUTHORIZATION postgres":                          noPrivilege,
		"SELECT set_config('role', 'postgres', false)":                noPrivilege,
		`SET search_path = "Old"; TABLE others`:                       noPrivilege,
		"SET default_transaction_read_only = off; DELETE FROM t":      "25006",
		"EXPLAIN ANALYZE TABLE t":                                     "25006",
		"DECLARE c CURSOR WITH HOLD FOR SELECT pg_advisory_lock(1)":   noPrivilege,
		"COPY t TO STDOUT":                                            "25006",
		"PREPARE TRANSACTION 'a'":                                     "25006",
		"SELECT generate_series(1, 501)":                              limitExceeded,
		"SET a.b = '" + strings.Repeat("x", longestSetting) + "'":     invalidValue,
		"BEGIN;" + strings.Repeat("SAVEPOINT a;", mostSavepoints+1):   limitExceeded,
		"SET standard_conforming_strings = off; SELECT '\\'; TABLE u": "42P01",
	} {
		if _, err := conn.PgConn().Exec(t.Context(), sql).ReadAll(); codeOf(err) != want {
			t.Errorf("%.80s: got %v, want %s", sql, err, want)
		}
		_, _ = conn.Exec(t.Context(), "ROLLBACK")
	}
	got := converse(t, address, simple("SET statement_timeout = 0; SHOW statement_timeout", "SHOW search_path"))
	if !strings.Contains(got, "1min") || strings.Contains(got, "Old") {
		t.Errorf("another connection got\n%s", got)
	}
	for address, want := range map[string]string{
		strings.Replace(address, "token", "guess", 1): "28P01", address + "?role=postgres": noPrivilege,
	} {
		if _, err := pgx.Connect(t.Context(), address); codeOf(err) != want {
			t.Errorf("%s: got %v, want %s", address, err, want)
		}
	}
}

func TestACancelRequestStopsOneQuery(t *testing.T) {
	address, d := listen(t)
	conn := connect(t, address+"?max_protocol_version=3.2")
	go func() {
		<-d.running
		_ = conn.PgConn().CancelRequest(t.Context())
	}()
	if _, err := conn.Exec(t.Context(), "SELECT pg_sleep(50)"); codeOf(err) != queryCancelled {
		t.Errorf("got %v, want it cancelled", err)
	}
	if err := conn.Ping(t.Context()); err != nil {
		t.Error(err)
	}
}

// script is a client that has sent all its bytes.
type script struct {
	net.Conn
	sent    io.Reader
	replies bytes.Buffer
}

func (s *script) Read(p []byte) (int, error)     { return s.sent.Read(p) }
func (s *script) Write(p []byte) (int, error)    { return s.replies.Write(p) }
func (*script) Close() error                     { return nil }
func (*script) SetDeadline(time.Time) error      { return nil }
func (*script) SetWriteDeadline(time.Time) error { return nil }

func encode(sent ...pgproto3.FrontendMessage) (bytes []byte) {
	for _, message := range sent {
		bytes, _ = message.Encode(bytes)
	}
	return bytes
}

// FuzzServer sends any bytes, before and after a login. The server must not panic, and must reply in whole messages,
// with no error of its own making.
func FuzzServer(f *testing.F) {
	login := encode(&pgproto3.StartupMessage{
		ProtocolVersion: pgproto3.ProtocolVersion30, Parameters: map[string]string{"user": "a", "options": "-c a.b=c"},
	}, &pgproto3.PasswordMessage{Password: "token"})
	for _, sent := range conversations {
		f.Add(true, encode(sent...))
	}
	f.Add(true, encode(simple("\u00a0;", "SELECT '")...))
	f.Add(true, encode(&pgproto3.FunctionCall{Arguments: [][]byte{{1}}}))
	f.Add(true, []byte("Q\x7f\xff\xff\xff"))
	f.Add(false, append(encode(&pgproto3.GSSEncRequest{}, &pgproto3.SSLRequest{}), login...))
	f.Add(false, encode(&pgproto3.CancelRequest{ProcessID: 1, SecretKey: []byte("1234")}))
	server, _ := newServer(f)
	f.Fuzz(func(t *testing.T, loggedIn bool, sent []byte) {
		if bytes.Contains(sent, []byte("sleep")) {
			return
		}
		client := &script{sent: bytes.NewReader(sent)}
		if loggedIn {
			client.sent = io.MultiReader(bytes.NewReader(login), client.sent)
		}
		server.Serve(client)
		replies := bytes.TrimLeft(client.replies.Bytes(), "N")
		for frontend := pgproto3.NewFrontend(bytes.NewReader(replies), nil); len(replies) > 0; {
			reply, err := frontend.Receive()
			// PostgreSQL itself takes a type that does not exist for an internal error.
			failure, failed := reply.(*pgproto3.ErrorResponse)
			if err != nil || failed && failure.Code == internalError && !strings.HasPrefix(failure.Message, "cache lookup") {
				t.Fatalf("got %+v, %v", reply, err)
			}
			replies = replies[1+binary.BigEndian.Uint32(replies[1:]):]
		}
	})
}
