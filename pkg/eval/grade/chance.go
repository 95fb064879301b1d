package grade

import (
	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/proto/pb"
)

// chance looks at whether an answer differs from a reference's result only in what the reference leaves to chance. That
// takes more queries, so it is for an answer that has failed the plain comparison.
type chance struct {
	// run is in the snapshot that gave want and got.
	run    sqltool.QueryFunc
	limits *pb.Limits
	want   *reference
	// sql is the answer's query, and got its result.
	sql       string
	got       *result
	tolerance float64
}

// allows reports whether the answer is right after all.
func (c chance) allows() (bool, error) {
	if len(c.got.Rows) == 0 || len(c.got.columns) < len(c.want.required()) {
		return false, nil
	}
	if stepped := withSteps(c.got, c.sql); stepped != nil {
		if c.got = stepped; c.matches(&c.want.expectation) {
			return true, nil
		}
	}
	if matches, err := c.matchesAnotherCut(); matches || err != nil {
		return matches, err
	}
	if matches, err := c.matchesAnotherPick(); matches || err != nil {
		return matches, err
	}
	return c.matchesWithExactSums()
}

func (c *chance) matches(want *expectation) bool {
	compared := compare(want, c.got, c.tolerance)
	return compared.matches() || compared.matchesByJoinedMonth()
}

// queryLimits gives a further query about as long as the answer had, so that none burdens the server.
func (c *chance) queryLimits() *pb.Limits {
	limits := referenceLimits(c.limits)
	limits.SqlTimeoutNanos = int64(max(c.limits.SQLTimeout(), 4*c.want.took))
	return limits
}

// query returns no table and no error if the query itself fails or passes a limit, or if sql is "".
func (c *chance) query(sql string) (*pb.Table, error) {
	if sql == "" {
		return nil, nil
	}
	ran, err := c.run(sql, c.queryLimits())
	if err != nil {
		return nil, unlessQueryError(err)
	}
	return ran.Table, nil
}

// runVariant runs a rewritten reference. Like query, it may return nothing.
func (c *chance) runVariant(sql string) (*reference, error) {
	if sql == "" {
		return nil, nil
	}
	key := c.want.key
	key.sql = sql
	variant, err := runReference(c.run, key, c.queryLimits(), nil)
	if err != nil || len(variant.columns) != len(c.want.columns) {
		return nil, unlessQueryError(err)
	}
	variant.origins = withTrueCaptions(c.want.origins, variant.Table)
	return variant, nil
}

func unlessQueryError(err error) error {
	if sqltool.AsQueryError(err) == nil {
		return err
	}
	return nil
}
