package query

import "slices"

// Simplify returns a query with the same matches and, but for rounding, the same scores, without
// needless nesting and without clauses that cannot match.
func Simplify(q Query) Query { return Rewrite(q, simplifyOuter) }

// simplifyOuter may change the lists of q, which are Rewrite's copies.
func simplifyOuter(q Query) Query {
	switch q := q.(type) {
	case Bool:
		return simplifyBool(q)
	case DisMax:
		q.Queries = slices.DeleteFunc(q.Queries, isNone)
		switch len(q.Queries) {
		case 0:
			return None{}
		case 1:
			return q.Queries[0]
		}
		return q
	case Boost:
		if inner, ok := q.Query.(Boost); ok {
			q = Boost{inner.Query, inner.Factor * q.Factor}
		}
		if q.Factor == 1 || isNone(q.Query) {
			return q.Query
		}
		return q
	case Constant:
		switch q.Query.(type) {
		case None, All, Constant:
			return q.Query
		}
	case IDs:
		if len(q.Values) == 0 {
			return None{}
		}
	}
	return q
}

func simplifyBool(b Bool) Query {
	required := len(b.Must)+len(b.Filter) > 0
	switch {
	case b.size() == 0,
		slices.ContainsFunc(b.Must, isNone) || slices.ContainsFunc(b.Filter, isNone),
		slices.ContainsFunc(b.MustNot, isAll),
		!required && len(b.Should) > 0 && !slices.ContainsFunc(b.Should, func(q Query) bool { return !isNone(q) }):
		return None{}
	}
	if required || len(b.Should) > 0 {
		b.MustNot = flatten(b.MustNot, should)
	}
	b.Must, b.Filter = flatten(b.Must, must), flatten(b.Filter, must)
	if b.MinShould.Count != 0 { // depends on the number of clauses
		return b
	}
	b.Should = flatten(b.Should, should)
	if b.size() == 1 && len(b.Must)+len(b.Should) == 1 {
		return slices.Concat(b.Must, b.Should)[0]
	}
	return b
}

// flatten drops None, and replaces each Bool whose clauses all occur in one way by those clauses.
func flatten(list []Query, way occur) []Query {
	var flat []Query
	for _, q := range list {
		b, _ := q.(Bool)
		inner := b.Should
		if way == must {
			inner = b.Must
		}
		if len(inner) > 0 && len(inner) == b.size() && b.MinShould.Count == 0 {
			flat = append(flat, inner...)
		} else if !isNone(q) {
			flat = append(flat, q)
		}
	}
	return flat
}

func isNone(q Query) bool {
	_, ok := q.(None)
	return ok
}

func isAll(q Query) bool {
	_, ok := q.(All)
	return ok
}
