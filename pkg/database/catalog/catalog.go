// Package catalog describes a database's schema, as its reader role sees it, in few tokens.
package catalog

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

// Schema is what agents are told about a database.
type Schema struct {
	// Text has a line for each table, with types, keys, comments and example values.
	Text string
	// Tables point into Text.
	Tables []*pb.BriefTable
}

type relation struct {
	oid, schema, name string
	// written is the name as a query must write it: quoted, and qualified if it is not on the search path.
	written string
	// kind is pg_class.relkind.
	kind    string
	comment string
	columns []*column
	// keys are the primary and foreign keys that span several columns, as text.
	keys []string
	// sources are the columns that a view is built from, directly or through other views.
	sources []source
}

type column struct {
	number, name, written string
	// typeName is the base type, and domain the domain over it, if any.
	typeName, domain string
	comment          string
	primary          bool
	references       []string
	// listed says that a CHECK constraint lists the values that it may hold.
	listed bool
	// values are an enum's labels or examples of the data. partial says that there may be others.
	values  []string
	partial bool
}

type source struct {
	table, column string
	inView        bool
}

// Options narrow a schema. With the zero value it has all that the reader may read.
type Options struct {
	// Tables are patterns: a name or schema.name in any letter case, where * and ? are wildcards.
	Tables []string
	// NoExamples leaves out example values. No row of any table is then read.
	NoExamples bool
}

// Read describes a database's tables.
func Read(ctx context.Context, tool *sqltool.Tool, database *pb.Database, options Options) (Schema, error) {
	var relations []*relation
	err := tool.Snapshot(ctx, database, func(query sqltool.QueryFunc) (err error) {
		if relations, err = readRelations(query); err != nil {
			return err
		}
		if relations, err = filterByPatterns(relations, options.Tables); err != nil {
			return err
		}
		if err := readDetails(query, relations); err != nil || options.NoExamples {
			return err
		}
		return addExamples(query, relations)
	})
	if err != nil {
		return Schema{}, err
	}
	return render(relations), nil
}

func filterByPatterns(relations []*relation, patterns []string) ([]*relation, error) {
	if len(relations) == 0 {
		return nil, usererr.New("the database has no table that its role may read: check the database's name, or run " +
			"GRANT USAGE ON SCHEMA public TO the role, and GRANT SELECT ON ALL TABLES IN SCHEMA public TO it")
	}
	if len(patterns) == 0 {
		return relations, nil
	}
	chosen := map[*relation]bool{}
	for _, pattern := range patterns {
		matches, found := matcher(pattern), false
		for _, r := range relations {
			if matches(r) {
				chosen[r], found = true, true
			}
		}
		if !found {
			return nil, usererr.New("the table pattern %q matches nothing that the role may read, such as %s",
				pattern, someNames(relations))
		}
	}
	return slices.DeleteFunc(relations, func(r *relation) bool { return !chosen[r] }), nil
}

func matcher(pattern string) func(*relation) bool {
	pattern = strings.ToValidUTF8(strings.TrimSpace(pattern), "?")
	wildcards := strings.NewReplacer(`\*`, ".*", `\?`, ".", `"`, `"?`)
	glob := regexp.MustCompile("(?is)^" + wildcards.Replace(regexp.QuoteMeta(pattern)) + "$")
	qualified := strings.Contains(pattern, ".")
	return func(r *relation) bool {
		return glob.MatchString(r.name) || qualified && glob.MatchString(r.schema+"."+r.name)
	}
}

func someNames(relations []*relation) string {
	var names []string
	for _, r := range relations[:min(len(relations), 5)] {
		names = append(names, fmt.Sprintf("%q", r.schema+"."+r.name))
	}
	return strings.Join(names, ", ")
}
