package owndb

import (
	"slices"
	"strings"
)

// serverStatements are about the server that a script came from, not about its data:
// roles, privileges, other databases, replication. They are skipped.
var serverStatements = []string{
	"grant", "revoke", "alter default privileges", "reassign owned", "drop owned", "security label", "alter system",
	"set role", "set local role", "set session role", "set session authorization", "set local session authorization",
	"set default_tablespace", "set default_with_oids",
	"* database", "* role", "* user", "* group", "* tablespace", "* policy", "* publication", "* subscription",
	"comment on database", "comment on role", "comment on tablespace", "comment on policy", "comment on publication",
	"comment on subscription", "comment on extension",
}

// starts reports whether the statement begins with the words of pattern, where * is any one token.
func (s statement) starts(pattern string) bool {
	i := 0
	for word := range strings.SplitSeq(pattern, " ") {
		if i == len(s.head) || word != "*" && word != s.head[i].text {
			return false
		}
		i++
	}
	return true
}

// index returns the place of a word among the statement's first tokens, or -1.
func (s statement) index(word string) int {
	return slices.IndexFunc(s.head, func(t token) bool { return t.text == word })
}

// name returns the token at i without its double quotes, in lower case, or "".
func (s statement) name(i int) string {
	if i >= len(s.head) {
		return ""
	}
	return strings.ToLower(strings.Trim(s.head[i].text, `"`))
}

func (s statement) isAboutServer() bool {
	defines := s.starts("create") || s.starts("alter") || s.starts("drop")
	if s.starts("alter") && len(s.tail) == 3 && s.tail[0].text == "owner" && s.tail[1].text == "to" {
		return s.index("rename") < 0 // RENAME COLUMN owner TO x changes no owner.
	}
	return slices.ContainsFunc(serverStatements, func(pattern string) bool {
		return (defines || pattern[0] != '*') && s.starts(pattern)
	})
}

// adapt returns the statement as it should run in a new database, or "" if it should not run.
func (s statement) adapt() string {
	switch {
	case s.isAboutServer():
		return ""
	case s.starts("create schema"):
		return s.createSchema()
	}
	return s.text
}

// createSchema drops the owner, and allows for the schema public, which every new database has.
func (s statement) createSchema() string {
	text := s.text
	if i := s.index("authorization"); i >= 0 && i+1 < len(s.head) {
		owner := s.head[i+1]
		rest := owner.offset + len(owner.text)
		if i == 2 || s.head[i-1].text == "exists" { // The schema takes its owner's name.
			rest = owner.offset
		}
		text = text[:s.head[i].offset] + text[rest:]
	}
	if s.name(2) == "public" {
		return "CREATE SCHEMA IF NOT EXISTS " + text[s.head[2].offset:]
	}
	return text
}

// setting returns the parameter that the statement sets, or "".
func (s statement) setting() string {
	if s.starts("set * =") || s.starts("set * to") {
		return s.name(1)
	}
	return ""
}

// parameter returns the name of the parameter that starts at token i, with its prefix if it has one.
func (s statement) parameter(i int) string {
	name := s.name(i)
	for ; s.name(i+1) == "."; i += 2 {
		name += "." + s.name(i+2)
	}
	return name
}

// resultParameters are the built-in parameters that change what a query returns, with SET TIME ZONE and SET SCHEMA.
var resultParameters = []string{
	"search_path", "schema", "timezone", "time", "timezone_abbreviations", "datestyle", "intervalstyle",
	"lc_monetary", "lc_numeric", "lc_time", "default_text_search_config", "transform_null_equals", "array_nulls",
	"xmlbinary", "xmloption", "quote_all_identifiers",
}

// changesResults reports whether a parameter is one of those, or has a prefix, as an application's or extension's does.
func changesResults(parameter string) bool {
	return strings.Contains(parameter, ".") || slices.Contains(resultParameters, parameter)
}

// setsRoleDefault reports whether the statement gives a role a setting that changes what its queries mean.
func (s statement) setsRoleDefault() bool {
	set := s.index("set")
	return (s.starts("alter role") || s.starts("alter user")) && set >= 0 && changesResults(s.parameter(set+1))
}
