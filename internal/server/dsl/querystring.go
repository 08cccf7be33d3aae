package dsl

import (
	"strings"

	"github.com/lucandra/lucandra/internal/server/wire"
	"github.com/lucandra/lucandra/query"
	"github.com/lucandra/lucandra/schema"
)

// textQuery is a query_string or a simple_query_string, or the URL parameter q.
type textQuery struct {
	text       wire.Value
	simple     bool
	defaultAnd bool
	// fields are searched by clauses that name none. Nil leaves that to the library.
	fields  []weightedField
	tie     float32
	minimum query.Minimum
}

func (c *clause) queryString() query.Query {
	t := textQuery{text: c.Absent(), simple: c.Name() == "simple_query_string"}
	if t.simple {
		t.tie = 1
	}
	c.options(c.Value, func(m wire.Value) bool {
		switch name := m.Name(); {
		case name == "query":
			t.text = m
		case name == "fields", name == "default_field" && !t.simple:
			if t.fields != nil {
				c.Failf("takes either [fields] or [default_field]")
			}
			t.fields = c.weightedFields(m)
		case name == "default_operator":
			t.defaultAnd = m.OneOf("or", "and") == "and"
		case name == "minimum_should_match":
			t.minimum = readMinimum(m)
		case name == "flags" && t.simple:
			m.OneOf("ALL")
		case name == "tie_breaker" && !t.simple:
			t.tie = float32(m.Float())
		case name == "allow_leading_wildcard" && !t.simple:
			m.OneOf("true")
		default:
			return false
		}
		return true
	})
	c.need(t.text.Present(), "query")
	return c.translateText(&t)
}

// Parameters returns the parameter of the URL with a name, which may be absent.
type Parameters func(name string) wire.Value

// QueryParameters are the parameters of a URL that Selection reads.
const QueryParameters = "q df default_operator"

// Selection returns the query of the URL or else that of the body, or nil if there is neither.
func (s Scope) Selection(inBody wire.Value, parameter Parameters) query.Query {
	q, field, operator := parameter("q"), parameter("df"), parameter("default_operator")
	for _, option := range []wire.Value{field, operator} {
		if option.Present() && !q.Present() {
			option.Failf("applies only to the parameter [q]")
		}
	}
	switch {
	case q.Present() && inBody.Present():
		q.Failf("and the body's [query] cannot both be used; give one")
	case q.Present():
		c := clause{Scope: s, Value: q}
		t := textQuery{text: q, fields: s.weightedFields(field), defaultAnd: operator.OneOf("or", "and") == "and"}
		return checked(q, c.translateText(&t))
	case inBody.Present():
		return checked(inBody, s.query(inBody))
	}
	return nil
}

func checked(v wire.Value, q query.Query) query.Query {
	if err := query.Check(q); err != nil {
		v.Failf("cannot be run: %v", err)
	}
	return q
}

func (c *clause) translateText(t *textQuery) query.Query {
	text := t.text.Text()
	if strings.TrimSpace(text) == "" {
		return query.None{}
	}
	var q query.Query
	var err error
	if t.simple {
		q, err = parseSimple(text, t.defaultAnd)
	} else {
		q, err = query.ParseWith(text, query.Options{DefaultAnd: t.defaultAnd})
	}
	if err != nil {
		t.text.Failf("cannot be parsed: %v", err)
		return query.None{}
	}
	if top, ok := q.(query.Bool); ok && len(top.Should) > 0 && t.minimum != (query.Minimum{}) {
		top.MinShould = t.minimum
		q = top
	}
	return query.Rewrite(q, func(q query.Query) query.Query { return c.placeLeaf(q, t) })
}

// placeLeaf gives a clause its default fields, and reads what Elasticsearch adds to Lucene's
// syntax: patterns in field names, and date math.
func (c *clause) placeLeaf(q query.Query, t *textQuery) query.Query {
	name, isLeaf := query.FieldOf(q)
	fields := t.fields
	switch {
	case !isLeaf, name == "" && fields == nil:
		return q
	case name == "":
	case strings.Contains(name, "*"):
		fields = unweighted(c.stringFields(name))
	default:
		return c.withDateMath(q, t.text)
	}
	if !spend(c.Value, len(fields)) {
		return query.None{}
	}
	return bestOf(fields, t.tie, func(field string) query.Query {
		return c.withDateMath(query.WithField(q, field), t.text)
	})
}

func (c *clause) withDateMath(q query.Query, place wire.Value) query.Query {
	between, ok := q.(query.Range)
	if !ok || !c.kinds(between.Field).Has(schema.KindDate) {
		return q
	}
	resolve := func(end *query.Bound, up bool) {
		if date, ok := c.dateMath(place, end.Value, up); ok {
			end.Value = isoDate(date)
		}
	}
	resolve(&between.Low, between.Low.Kind == query.Exclusive)
	resolve(&between.High, between.High.Kind == query.Inclusive)
	return between
}
