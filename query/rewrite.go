package query

import "slices"

// Rewrite returns a copy of q in which each query has been replaced by change, innermost first.
func Rewrite(q Query, change func(Query) Query) Query {
	each := func(list []Query) []Query {
		list = slices.Clone(list)
		for i, inner := range list {
			list[i] = Rewrite(inner, change)
		}
		return list
	}
	switch outer := q.(type) {
	case Bool:
		q = Bool{each(outer.Must), each(outer.Should), each(outer.Filter), each(outer.MustNot), outer.MinShould}
	case DisMax:
		q = DisMax{each(outer.Queries), outer.Tie}
	case Boost:
		q = Boost{Rewrite(outer.Query, change), outer.Factor}
	case Constant:
		q = Constant{Rewrite(outer.Query, change)}
	}
	return change(q)
}

// Fields returns the fields that q names, sorted and each once. The default fields are not among them.
func Fields(q Query) []string {
	var fields []string
	Rewrite(q, func(q Query) Query {
		if field, _ := FieldOf(q); field != "" {
			fields = append(fields, field)
		}
		return q
	})
	slices.Sort(fields)
	return slices.Compact(fields)
}

// FieldOf returns the Field of a query, and whether its type has one.
func FieldOf(q Query) (field string, ok bool) {
	switch q := q.(type) {
	case Match:
		return q.Field, true
	case Term:
		return q.Field, true
	case Phrase:
		return q.Field, true
	case Prefix:
		return q.Field, true
	case Wildcard:
		return q.Field, true
	case Regexp:
		return q.Field, true
	case Fuzzy:
		return q.Field, true
	case Range:
		return q.Field, true
	case Exists:
		return q.Field, true
	}
	return "", false
}

// WithField returns the same query on another field. One whose type has no Field is returned as it is.
func WithField(q Query, field string) Query {
	switch q := q.(type) {
	case Match:
		q.Field = field
		return q
	case Term:
		q.Field = field
		return q
	case Phrase:
		q.Field = field
		return q
	case Prefix:
		q.Field = field
		return q
	case Wildcard:
		q.Field = field
		return q
	case Regexp:
		q.Field = field
		return q
	case Fuzzy:
		q.Field = field
		return q
	case Range:
		q.Field = field
		return q
	case Exists:
		q.Field = field
		return q
	}
	return q
}
