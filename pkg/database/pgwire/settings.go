package pgwire

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/masbench/masbench/pkg/database/sqltool"
)

// Of what a client sets, only the settings that a query can carry reach the database. SHOW gives back any other,
// except the fixed ones.

// fixed are the settings that decide a limit or the text of values. Setting one changes nothing.
var fixed = []string{
	"statement_timeout", "lock_timeout", "transaction_read_only", "default_transaction_read_only", "row_security",
	"client_encoding", "intervalstyle", "extra_float_digits", "bytea_output", "standard_conforming_strings",
}

// reported are the settings that a server tells its clients of.
var reported = []string{
	"server_version", "server_encoding", sqltool.DateStyle, "IntervalStyle", sqltool.TimeZone, "integer_datetimes",
	"standard_conforming_strings", "is_superuser", "session_authorization",
}

// normalized are the reported settings that a query carries, in the form that the database gives them.
var normalized = []string{sqltool.DateStyle, sqltool.TimeZone}

func isNormalized(name string) bool {
	return slices.ContainsFunc(normalized, func(other string) bool { return strings.EqualFold(name, other) })
}

// onlyDateFormat matches a DateStyle that leaves the order of fields as it is.
var onlyDateFormat = regexp.MustCompile(`(?i)^\s*(?:iso|sql|postgres)\s*$`)

const mostSettings, longestSetting = 100, 2000

type settings struct {
	chosen
	// initial is what the client chose when it connected, which RESET goes back to.
	initial map[string]string
	// own has the database's values of the reported settings, by their names in lower case.
	own map[string]string
	// told has what the client was last told of each.
	told map[string]string
}

// chosen has settings by their names in lower case. Savepoints share the maps, so a change makes new ones.
type chosen struct{ session, local map[string]string }

func (s *chosen) valueOf(name string) (string, bool) {
	name = strings.ToLower(name)
	if value, isSet := s.local[name]; isSet {
		return value, true
	}
	value, isSet := s.session[name]
	return value, isSet
}

// with returns a copy of values in which name has value, or is absent if that is nil.
func with(values map[string]string, name string, value *string) map[string]string {
	changed := map[string]string{}
	maps.Copy(changed, values)
	if delete(changed, name); value != nil {
		changed[name] = *value
	}
	return changed
}

// commandLineOption matches -c name=value and --name=value, where a backslash protects a space.
var commandLineOption = regexp.MustCompile(`(?:-c\s*|--)([\w.-]+)=((?:\\.|\S)*)`)

// start tells a client the server's settings, and takes those that it connected with.
func (c *conn) start(parameters map[string]string) error {
	result, err := c.consult("SELECT pg_catalog.current_setting(name) FROM pg_catalog.unnest($1::text[]) name",
		sqltool.Options{Parameters: [][]byte{[]byte("{" + strings.Join(reported, ",") + "}")}})
	if err != nil {
		return err
	}
	c.own, c.told = map[string]string{}, map[string]string{}
	for i, row := range result.Table.GetRows() {
		name, value := reported[i], row.GetCells()[0].GetText()
		c.send(&pgproto3.ParameterStatus{Name: name, Value: value})
		c.own[strings.ToLower(name)], c.told[name] = value, value
	}
	c.send(&pgproto3.ParameterStatus{Name: "client_encoding", Value: "UTF8"})
	for _, option := range commandLineOption.FindAllStringSubmatch(parameters["options"], -1) {
		parameters[strings.ReplaceAll(option[1], "-", "_")] = strings.NewReplacer(`\\`, `\`, `\`, "").Replace(option[2])
	}
	for name, value := range parameters {
		if !slices.Contains([]string{"user", "database", "options", "replication"}, name) {
			if err := c.set(name, &value, false); err != nil {
				return err
			}
		}
	}
	c.initial = c.session
	return nil
}

// reportSettings tells the client of changes to the reported settings that it can change.
func (c *conn) reportSettings() {
	for _, name := range slices.Concat(normalized, []string{"application_name"}) {
		value, _ := c.valueOf(name)
		if value = cmp.Or(value, c.own[strings.ToLower(name)]); value != c.told[name] {
			c.told[name] = value
			c.send(&pgproto3.ParameterStatus{Name: name, Value: withoutNUL(value)})
		}
	}
}

func (c *conn) setStatement(stmt *pg.VariableSetStmt) error {
	switch stmt.GetKind() {
	case pg.VariableSetKind_VAR_SET_VALUE:
		if slices.Contains(fixed[:2], strings.ToLower(stmt.GetName())) {
			c.warn(failure(warningWithoutState, "%s stays as it is: the run sets the limits", stmt.GetName()))
		}
		return c.set(stmt.GetName(), new(valueText(stmt)), stmt.GetIsLocal())
	case pg.VariableSetKind_VAR_SET_DEFAULT, pg.VariableSetKind_VAR_RESET:
		if value, isSet := c.initial[strings.ToLower(stmt.GetName())]; isSet {
			return c.set(stmt.GetName(), &value, stmt.GetIsLocal())
		}
		return c.set(stmt.GetName(), nil, stmt.GetIsLocal())
	case pg.VariableSetKind_VAR_RESET_ALL:
		c.resetAll()
	}
	// What is left sets a transaction's isolation or access, or a setting to the value that it has.
	return nil
}

func (c *conn) resetAll() { c.chosen = chosen{session: c.initial} }

var plainName = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)

// valueText returns the arguments of SET as one text.
func valueText(stmt *pg.VariableSetStmt) string {
	var parts []string
	for _, argument := range stmt.GetArgs() {
		constant := argument.GetAConst()
		text := constant.GetSval().GetSval() + constant.GetFval().GetFval()
		switch {
		case argument.GetTypeCast() != nil:
			text = "INTERVAL " + quoted(argument.GetTypeCast().GetArg().GetAConst().GetSval().GetSval(), "'")
		case constant.GetIval() != nil:
			text = strconv.Itoa(int(constant.GetIval().GetIval()))
		case strings.EqualFold(stmt.GetName(), sqltool.SearchPath) && !plainName.MatchString(text):
			text = quoted(text, `"`)
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, ", ")
}

// set gives a setting a value, or its default if that is nil.
func (c *conn) set(name string, value *string, local bool) error {
	name = strings.ToLower(name)
	switch {
	case slices.Contains(fixed, name), name == "datestyle" && value != nil && onlyDateFormat.MatchString(*value):
		return nil
	case name == "role" || name == "session_authorization":
		if value == nil || *value == "none" {
			return nil
		}
		return failure(noPrivilege, "the role cannot be changed: every query runs as the reader")
	case value != nil && len(name)+len(*value) > longestSetting:
		return failure(invalidValue, "a setting may have %d bytes", longestSetting)
	case value != nil && len(c.session)+len(c.local) >= mostSettings:
		return failure(limitExceeded, "a connection may have %d settings: reset some", mostSettings)
	}
	before := c.chosen
	choose := func(value *string) {
		if local && value != nil {
			c.local = with(c.local, name, value)
		} else {
			c.session, c.local = with(c.session, name, value), with(c.local, name, nil)
		}
	}
	choose(value)
	if value == nil || name == "application_name" || strings.Contains(name, ".") {
		return nil
	}
	// The database knows which names there are, and checks the values that reach it.
	actual, err := c.consultOne("SELECT pg_catalog.current_setting($1)", name)
	switch {
	case err != nil:
		c.chosen = before
	case !isNormalized(name):
	case actual == c.own[name] && !local:
		choose(nil)
	default:
		choose(&actual)
	}
	return err
}

// showQuery returns a query that gives what SHOW should, or "" if the database knows best.
func (c *conn) showQuery(name string) string {
	value, isSet := c.valueOf(name)
	if !isSet || isNormalized(name) {
		return ""
	}
	return "SELECT " + quoted(value, "'") + " AS " + quoted(name, `"`)
}
