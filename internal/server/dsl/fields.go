// Package dsl translates Elasticsearch's searches and mappings to the library's, and its results
// back. It reads every member of a request or refuses it by name, through the request's wire.Reader.
package dsl

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/lucandra/lucandra/internal/server/wire"
	"github.com/lucandra/lucandra/query"
	"github.com/lucandra/lucandra/schema"
)

// Scope is what a translation depends on besides the request.
type Scope struct {
	Schema *schema.Schema
	// Now is the moment that date math counts from.
	Now time.Time
}

const keywordSuffix = ".keyword"

// kinds returns the ways in which the values under a name are indexed; none for an unknown field.
func (s Scope) kinds(name string) schema.Kinds {
	if field, ok := s.Schema.Field(name); ok {
		return field.Kinds
	}
	whole := schema.Keyword.Kinds()
	if name == schema.IDField || name == schema.OriginField {
		return whole
	}
	if parent, ok := strings.CutSuffix(name, keywordSuffix); ok {
		field, _ := s.Schema.Field(parent)
		return field.Kinds & whole
	}
	return 0
}

// countsMillis reports whether a number under this name stands for a date.
func (s Scope) countsMillis(name string) bool {
	kinds := s.kinds(name)
	return kinds.Has(schema.KindDate) && !kinds.Has(schema.KindNumber)
}

// stringFields returns the fields that hold strings and whose names fit a pattern with a *.
func (s Scope) stringFields(pattern string) (names []string) {
	glob := wire.Glob(pattern)
	for _, field := range s.Schema.Fields() {
		switch {
		case !field.Kinds.Has(schema.KindWhole):
		case glob.Match([]byte(field.Name)):
			names = append(names, field.Name)
		case strings.HasSuffix(pattern, keywordSuffix) && glob.Match([]byte(field.Name+keywordSuffix)):
			names = append(names, field.Name+keywordSuffix)
		}
	}
	return names
}

// expand returns a name as it is, or the fields that it stands for if it has a *.
func (s Scope) expand(name string) []string {
	if strings.Contains(name, "*") {
		return s.stringFields(name)
	}
	return []string{name}
}

var tooManyClauses = fmt.Sprintf("takes the request past its limit of %d clauses", query.MaxClauses)

// spend keeps a short request from growing into a huge query before the library can refuse it. It
// counts some clauses twice, and so leaves the exact limit to query.Check.
func spend(v wire.Value, clauses int) bool {
	return v.Spend(max(clauses, 1), 3*query.MaxClauses, tooManyClauses)
}

// fieldName returns a name that is meant for one field. To the library an empty name means all.
func fieldName(v wire.Value, name string) string {
	if name == "" {
		v.Failf("needs a field name")
	}
	return name
}

type weightedField struct {
	name  string
	boost float32
}

// weightedFields reads a list such as ["title^3", "author.*"]. It is nil only if the list is empty.
func (s Scope) weightedFields(v wire.Value) []weightedField {
	specs := v.Fields()
	if len(specs) == 0 || !spend(v, len(specs)) {
		return nil
	}
	fields := []weightedField{}
	for _, spec := range specs {
		name, boost := spec, 1.0
		if at := strings.LastIndexByte(spec, '^'); at >= 0 {
			var err error
			if boost, err = strconv.ParseFloat(spec[at+1:], 32); err != nil {
				v.Failf("has [%.100s], whose boost is not a number", spec)
			}
			name = spec[:at]
		}
		for _, name := range s.expand(fieldName(v, name)) {
			fields = append(fields, weightedField{name, float32(boost)})
		}
		if !v.FewFields(len(fields)) {
			break
		}
	}
	return fields
}

// bestOf scores by the best of one query for each field, plus tie times the others.
func bestOf(fields []weightedField, tie float32, on func(field string) query.Query) query.Query {
	queries := make([]query.Query, len(fields))
	for i, field := range fields {
		queries[i] = boosted(on(field.name), field.boost)
	}
	switch len(queries) {
	case 0:
		return query.None{}
	case 1:
		return queries[0]
	}
	return query.DisMax{Queries: queries, Tie: tie}
}

func boosted(q query.Query, boost float32) query.Query {
	if boost == 1 {
		return q
	}
	return query.Boost{Query: q, Factor: boost}
}
