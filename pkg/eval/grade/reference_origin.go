package grade

import (
	"math"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/masbench/masbench/pkg/database/syntax"
)

// origin is what a reference's syntax tree tells of an expression's values: whether they are a constant, and how they
// are rounded.
type origin struct {
	// literal is set when the expression is one quoted constant.
	literal *string
	// steps are the units that it is rounded to: 0.01 for round(x, 2). Branches may differ.
	steps []float64
	// whole is set when it cannot have a fraction, so that casting it rounds nothing.
	whole bool
	// empty says what it gives where it adds up no rows, if it is a sum.
	empty emptySum
	// list is set when it lists values in an order that the query leaves to chance.
	list *listForm
	// displayed is set when an answer may round it for display.
	displayed bool
	// noise is the relative error that it may have from real values, beyond the task's tolerance.
	noise float64
}

// emptySum is the value of a sum of no rows.
type emptySum uint8

const (
	notASum emptySum = iota
	emptyIsNull
	emptyIsZero
)

// mergeOrigins returns the origin of a value that comes from one of two.
func mergeOrigins(a, b origin) origin {
	merged := origin{whole: a.whole && b.whole, steps: slices.Concat(a.steps, b.steps)}
	if a.literal != nil && b.literal != nil && *a.literal == *b.literal {
		merged.literal = a.literal
	}
	if a.empty == b.empty {
		merged.empty = a.empty
	}
	if a.list != nil && b.list != nil && *a.list == *b.list {
		merged.list = a.list
	}
	slices.Sort(merged.steps)
	merged.steps = slices.Compact(merged.steps)
	return merged
}

// computed returns o without its constant, for a value that keeps only o's rounding.
func (o origin) computed() origin { return origin{steps: o.steps, whole: o.whole} }

// passedOn returns o for the same value in a place where it is no caption.
func (o origin) passedOn() origin {
	o.literal = nil
	return o
}

func (o origin) roundedTo(places int) origin {
	step := math.Pow10(-places)
	if o.whole && places >= 0 {
		return o.passedOn()
	}
	rounded := origin{whole: places <= 0, empty: o.empty}
	for _, earlier := range o.steps {
		rounded.steps = append(rounded.steps, max(earlier, step))
	}
	if rounded.steps == nil {
		rounded.steps = []float64{step}
	}
	return rounded
}

func (o origin) times(factor float64) origin {
	product := origin{whole: o.whole && factor == math.Trunc(factor), empty: o.empty}
	for _, step := range o.steps {
		product.steps = append(product.steps, math.Abs(step*factor))
	}
	return product
}

// plus returns the origin of a sum or a difference, which is as fine as its finer term.
func (o origin) plus(other origin) origin {
	sum := origin{whole: o.whole && other.whole}
	if len(o.steps)+len(other.steps) == 0 {
		return sum
	}
	for _, a := range o.units() {
		for _, b := range other.units() {
			sum.steps = append(sum.steps, min(a, b))
		}
	}
	slices.Sort(sum.steps)
	sum.steps = slices.Compact(sum.steps)
	return sum
}

// units returns what the values are multiples of, rounded or not, or nil when that is unknown.
func (o origin) units() []float64 {
	if len(o.steps) == 0 && o.whole {
		return []float64{1}
	}
	return o.steps
}

// concatOrigin returns the origin of text made of parts: a constant, or one value between constants such as a unit.
func concatOrigin(parts ...origin) origin {
	var text string
	var values []origin
	for _, part := range parts {
		if part.literal != nil {
			text += *part.literal
		} else {
			values = append(values, part)
		}
	}
	const longestCaption = 1000 // a chain of CTEs can double a constant at each step
	switch {
	case len(values) == 0 && len(text) <= longestCaption:
		return origin{literal: &text}
	case len(values) == 1:
		return values[0].computed()
	}
	return origin{}
}

func (s *scope) originOf(node *pg.Node) origin {
	switch n := node.GetNode().(type) {
	case *pg.Node_AConst:
		if text := n.AConst.GetSval(); text != nil {
			return origin{literal: &text.Sval}
		}
		// The parser files a whole number past 32 bits under floats.
		long := n.AConst.GetFval()
		return origin{whole: n.AConst.GetIval() != nil || n.AConst.Isnull ||
			long != nil && !strings.ContainsAny(long.Fval, ".eE")}
	case *pg.Node_ColumnRef:
		return s.find(n.ColumnRef)
	case *pg.Node_TypeCast:
		return castOrigin(s.originOf(n.TypeCast.Arg), n.TypeCast.TypeName)
	case *pg.Node_CollateClause:
		return s.originOf(n.CollateClause.Arg)
	case *pg.Node_FuncCall:
		return s.callOrigin(n.FuncCall)
	case *pg.Node_JsonArrayAgg:
		if len(n.JsonArrayAgg.Constructor.GetAggOrder()) == 0 && !s.readsSorted() {
			return origin{list: &listForm{}}
		}
	case *pg.Node_AExpr:
		return s.operatorOrigin(n.AExpr)
	case *pg.Node_CoalesceExpr:
		return s.coalesceOrigin(n.CoalesceExpr.Args)
	case *pg.Node_MinMaxExpr:
		return s.anyOf(n.MinMaxExpr.Args)
	case *pg.Node_CaseExpr:
		var results []*pg.Node
		for _, when := range n.CaseExpr.Args {
			results = append(results, when.GetCaseWhen().GetResult())
		}
		return s.anyOf(append(results, n.CaseExpr.Defresult))
	case *pg.Node_SubLink:
		outputs := s.outputsOf(n.SubLink.Subselect.GetSelectStmt())
		if n.SubLink.SubLinkType == pg.SubLinkType_EXPR_SUBLINK && len(outputs) == 1 {
			return outputs[0].passedOn()
		}
		if n.SubLink.SubLinkType == pg.SubLinkType_ARRAY_SUBLINK && len(outputs) == 1 && !outputs[0].sorted {
			return origin{list: &listForm{}}
		}
	}
	return origin{}
}

func (s *scope) anyOf(nodes []*pg.Node) origin {
	merged := origin{whole: true}
	for _, node := range nodes {
		if node != nil {
			merged = mergeOrigins(merged, s.originOf(node))
		}
	}
	return merged
}

// coalesceOrigin keeps a sum that falls back on zero, and a list that falls back on a constant.
func (s *scope) coalesceOrigin(args []*pg.Node) origin {
	first := s.originOf(args[0])
	merged := mergeOrigins(first, s.anyOf(args[1:]))
	if first.empty != notASum && len(args) == 2 && isZero(args[1]) {
		merged.empty = emptyIsZero
	}
	merged.list = first.list
	return merged
}

func isZero(node *pg.Node) bool {
	value, ok := constantOf(node)
	return ok && value == 0
}

// sumOrigin tells a sum that skips rows from one that adds zero for them.
func sumOrigin(term *pg.Node, whole bool) origin {
	fallbacks := term.GetCoalesceExpr().GetArgs()
	if isZero(term.GetCaseExpr().GetDefresult()) || len(fallbacks) == 2 && isZero(fallbacks[1]) {
		return origin{whole: whole, empty: emptyIsZero}
	}
	return origin{whole: whole, empty: emptyIsNull}
}

func castOrigin(from origin, to *pg.TypeName) origin {
	if name := syntax.LastName(to.Names); len(to.ArrayBounds) > 0 || name == "json" || name == "jsonb" {
		return origin{list: from.list}
	}
	switch syntax.LastName(to.Names) {
	case "text", "varchar", "bpchar", "name":
		return from
	case "int2", "int4", "int8":
		return from.roundedTo(0)
	case "money":
		return from.roundedTo(2)
	case "numeric":
		if len(to.Typmods) == 0 {
			return from.passedOn()
		}
		places := 0.0
		if len(to.Typmods) > 1 {
			places, _ = constantOf(to.Typmods[1])
		}
		return from.roundedTo(int(places))
	case "float4", "float8":
		return from.passedOn()
	}
	return origin{}
}

func (s *scope) callOrigin(call *pg.FuncCall) origin {
	var first origin
	if len(call.Args) > 0 {
		first = s.originOf(call.Args[0])
	}
	switch syntax.LastName(call.Funcname) {
	case "round":
		if len(call.Args) != 2 {
			return first.roundedTo(0)
		}
		if places, ok := constantOf(call.Args[1]); ok {
			return first.roundedTo(int(places))
		}
	case "to_char":
		if len(call.Args) == 2 {
			return formatOrigin(first, call.Args[1].GetAConst().GetSval().GetSval())
		}
	case "min", "max", "abs", "first_value", "last_value", "nth_value", "lag", "lead", "any_value", "btrim",
		"ltrim", "rtrim":
		return first.computed()
	case "concat", "format":
		parts := []origin{first}
		for _, arg := range call.Args[min(1, len(call.Args)):] {
			parts = append(parts, s.originOf(arg))
		}
		return concatOrigin(parts...)
	case "sum":
		if len(call.Args) == 1 {
			return sumOrigin(call.Args[0], first.whole)
		}
	case "string_agg", "array_agg", "json_agg", "jsonb_agg", "json_agg_strict", "jsonb_agg_strict":
		return origin{list: s.aggregatedList(call)}
	case "array_to_string":
		if first.list != nil && len(call.Args) > 1 {
			return origin{list: joinedList(call.Args[0], call.Args[1])}
		}
	case "array_remove", "array_to_json", "to_json", "to_jsonb":
		return origin{list: first.list}
	case "count", "row_number", "rank", "dense_rank", "ntile", "length", "char_length", "floor", "ceil", "ceiling":
		return origin{whole: true}
	case "extract", "date_part":
		return origin{whole: first.literal != nil && !strings.Contains(*first.literal, "second") && *first.literal != "epoch"}
	}
	return origin{}
}

// formatOrigin reads a to_char format such as FM999,990.00.
func formatOrigin(from origin, format string) origin {
	format = strings.TrimPrefix(strings.ToUpper(format), "FM")
	if !strings.ContainsAny(format, "09") || strings.Trim(format, "09.,DGLS$% ") != "" {
		return origin{}
	}
	_, fraction, _ := strings.Cut(strings.ReplaceAll(format, "D", "."), ".")
	return from.roundedTo(strings.Count(fraction, "0") + strings.Count(fraction, "9"))
}

func (s *scope) operatorOrigin(e *pg.A_Expr) origin {
	left, right := s.originOf(e.Lexpr), s.originOf(e.Rexpr)
	leftValue, _ := constantOf(e.Lexpr)
	rightValue, _ := constantOf(e.Rexpr)
	switch operator := syntax.LastName(e.Name); {
	case e.Kind == pg.A_Expr_Kind_AEXPR_NULLIF:
		return left.computed()
	case operator == "||":
		return concatOrigin(left, right)
	case operator == "-" && e.Lexpr == nil:
		return right.computed()
	case operator == "*" && rightValue != 0:
		return left.times(rightValue)
	case operator == "*" && leftValue != 0:
		return right.times(leftValue)
	case operator == "/" && rightValue != 0:
		return left.times(1 / rightValue)
	case operator == "+", operator == "-":
		return left.plus(right)
	case operator == "*":
		return origin{whole: left.whole && right.whole}
	}
	return origin{}
}

// constantOf returns the value of a numeric constant, cast or not.
func constantOf(node *pg.Node) (float64, bool) {
	if cast := node.GetTypeCast(); cast != nil {
		return constantOf(cast.Arg)
	}
	if whole := node.GetAConst().GetIval(); whole != nil {
		return float64(whole.Ival), true
	}
	value, err := strconv.ParseFloat(node.GetAConst().GetFval().GetFval(), 64)
	return value, err == nil
}
