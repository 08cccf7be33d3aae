package dsl

import (
	"strconv"
	"strings"

	"github.com/lucandra/lucandra/internal/server/wire"
	"github.com/lucandra/lucandra/query"
	"github.com/lucandra/lucandra/schema"
)

// query translates an object that holds one query. After a fault the result means nothing.
func (s Scope) query(v wire.Value) query.Query {
	c := clause{Scope: s, Value: v.Sole("query"), boost: 1}
	var q query.Query = query.None{}
	switch c.Name() {
	case "match_all":
		q = query.All{}
		c.options(c.Value, nil)
	case "match_none":
		c.options(c.Value, nil)
	case "match", "match_phrase", "match_phrase_prefix":
		q = c.match()
	case "multi_match":
		q = c.multiMatch()
	case "query_string", "simple_query_string":
		q = c.queryString()
	case "term", "prefix", "wildcard", "regexp", "fuzzy":
		q = c.term()
	case "terms":
		q = c.terms()
	case "range":
		q = c.between()
	case "exists":
		field := c.required("field")
		q = query.Exists{Field: fieldName(c.Value, field.Text())}
	case "ids":
		q = query.IDs{Values: c.required("values").Texts()}
	case "constant_score":
		q = query.Constant{Query: s.query(c.required("filter"))}
	case "bool":
		q = c.boolean()
	case "dis_max":
		q = c.disMax()
	default:
		c.Refuse()
	}
	return boosted(q, c.boost)
}

// clause is one query being read, such as the value of "match".
type clause struct {
	Scope
	wire.Value
	boost float32
}

// options reads the boost that every query takes, and refuses whatever read does not accept.
func (c *clause) options(object wire.Value, read func(wire.Value) bool) {
	for m := range object.Members() {
		if m.Name() == "boost" {
			c.boost = float32(m.Float())
		} else if read == nil || !read(m) {
			m.Refuse()
		}
	}
}

// required reads a query that has one option besides its boost.
func (c *clause) required(name string) wire.Value {
	found := c.Absent()
	c.options(c.Value, func(m wire.Value) bool {
		found = m
		return m.Name() == name
	})
	c.need(found.Present(), name)
	return found
}

func (c *clause) need(present bool, name string) {
	if !present {
		c.Failf("needs [%s]", name)
	}
}

// onField reads {FIELD: VALUE} or {FIELD: {key: VALUE, options}}.
func (c *clause) onField(key string, read func(wire.Value) bool) (field string, value wire.Value) {
	inner := c.Sole("field")
	value = inner
	if inner.IsObject() {
		value = c.Absent()
		c.options(inner, func(m wire.Value) bool {
			if name := m.Name(); name == key || name == "wildcard" && c.Name() == name {
				value = m
				return true
			}
			return read(m)
		})
	}
	c.need(value.Present(), key)
	return fieldName(c.Value, inner.Name()), value
}

func (c *clause) term() query.Query {
	kind, fuzzy := c.Name(), fuzziness{low: autoLow, high: autoHigh}
	field, value := c.onField("value", func(m wire.Value) bool {
		switch {
		case kind == "fuzzy":
			return fuzzy.read(m)
		case m.Name() == "case_insensitive":
			m.OneOf("false")
		case m.Name() == "flags" && kind == "regexp":
			m.OneOf("ALL")
		default:
			return false
		}
		return true
	})
	switch kind {
	case "prefix":
		return query.Prefix{Field: field, Text: value.Text()}
	case "wildcard":
		return query.Wildcard{Field: field, Pattern: value.Text()}
	case "regexp":
		return query.Regexp{Field: field, Pattern: value.Text()}
	case "fuzzy":
		return fuzzy.query(field, value.Text())
	}
	return c.exact(field, value)
}

// exact finds one value. Date math that rounds, such as now/d, stands for the whole unit.
func (c *clause) exact(field string, v wire.Value) query.Query {
	first := c.value(field, v, false)
	if strings.Contains(v.Text(), "/") {
		if last := c.value(field, v, true); last != first {
			return query.Range{Field: field, Low: bound(first, true), High: bound(last, true)}
		}
	}
	return query.Term{Field: field, Value: first}
}

func (c *clause) terms() query.Query {
	values := c.Absent()
	c.options(c.Value, func(m wire.Value) bool {
		if values.Present() {
			c.Failf("takes one field, but has both [%.100s] and [%.100s]", values.Name(), m.Name())
		} else if !m.IsList() {
			m.Failf("must be a list of values; a terms lookup is not supported")
		}
		values = m
		return true
	})
	c.need(values.Present(), "FIELD")
	field := fieldName(c.Value, values.Name())
	if field == schema.IDField {
		return query.IDs{Values: values.Texts()}
	}
	var either query.Bool
	for value := range values.Elements() {
		if spend(c.Value, 1) {
			either.Should = append(either.Should, c.exact(field, value))
		}
	}
	if len(either.Should) == 0 {
		return query.None{}
	}
	return query.Constant{Query: either}
}

func (c *clause) between() query.Query {
	inner := c.Sole("field")
	q := query.Range{Field: fieldName(c.Value, inner.Name())}
	c.options(inner, func(m wire.Value) bool {
		name, end := m.Name(), &q.Low
		switch name {
		case "gt", "gte":
		case "lt", "lte":
			end = &q.High
		case "format":
			readDateFormat(m)
			return true
		default:
			return false
		}
		if end.Kind != query.Open {
			m.Failf("is a second bound on the same side; give one")
		}
		*end = bound(c.value(q.Field, m, name == "gt" || name == "lte"), strings.HasSuffix(name, "e"))
		return true
	})
	return q
}

func bound(value string, inclusive bool) query.Bound {
	if inclusive {
		return query.Bound{Value: value, Kind: query.Inclusive}
	}
	return query.Bound{Value: value, Kind: query.Exclusive}
}

func (c *clause) boolean() query.Query {
	var q query.Bool
	c.options(c.Value, func(m wire.Value) bool {
		switch m.Name() {
		case "must":
			q.Must = c.list(m)
		case "should":
			q.Should = c.list(m)
		case "filter":
			q.Filter = c.list(m)
		case "must_not":
			q.MustNot = c.list(m)
		case "minimum_should_match":
			q.MinShould = readMinimum(m)
		default:
			return false
		}
		return true
	})
	if len(q.Must)+len(q.Should)+len(q.Filter) == 0 {
		if len(q.MustNot) == 0 {
			return query.All{}
		}
		q.Filter = []query.Query{query.All{}} // A pure negation scores 0.
	}
	return q
}

func (c *clause) disMax() query.Query {
	var q query.DisMax
	c.options(c.Value, func(m wire.Value) bool {
		switch m.Name() {
		case "queries":
			q.Queries = c.list(m)
		case "tie_breaker":
			q.Tie = float32(m.Float())
		default:
			return false
		}
		return true
	})
	c.need(len(q.Queries) > 0, "queries")
	return q
}

func (s Scope) list(v wire.Value) (queries []query.Query) {
	for element := range v.Elements() {
		if spend(v, 1) {
			queries = append(queries, s.query(element))
		}
	}
	return queries
}

func readMinimum(v wire.Value) query.Minimum {
	digits, percent := strings.CutSuffix(v.Text(), "%")
	count, err := strconv.ParseInt(digits, 10, 16)
	if err != nil {
		v.Failf("does not support [%.100s]; give a count or a percentage, such as 2, -1 or 75%%", v.Text())
	}
	return query.Minimum{Count: int(count), Percent: percent}
}
