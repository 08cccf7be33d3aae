package dsl

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/lucandra/lucandra/analysis"
	"github.com/lucandra/lucandra/internal/server/wire"
	"github.com/lucandra/lucandra/query"
	"github.com/lucandra/lucandra/schema"
)

// The lengths from which AUTO allows one edit and two.
const autoLow, autoHigh = 3, 6

// fuzziness allows one edit in words of at least low characters, and two from high.
type fuzziness struct {
	low, high    int
	prefixLength int
	asked        bool
}

func (f *fuzziness) read(m wire.Value) bool {
	switch m.Name() {
	case "fuzziness":
		f.asked = true
		if n, _ := fmt.Sscanf(strings.ToUpper(m.Text()), "AUTO:%d,%d", &f.low, &f.high); n == 2 {
			break
		}
		switch m.OneOf("AUTO", "0", "1", "2") {
		case "AUTO":
			f.low, f.high = autoLow, autoHigh
		case "0":
			f.low, f.high = math.MaxInt, math.MaxInt
		case "1":
			f.low, f.high = 0, math.MaxInt
		case "2":
			f.low, f.high = 0, 0
		}
	case "prefix_length":
		f.prefixLength = m.Int()
	case "max_expansions":
		m.OneOf("50")
	case "transpositions", "fuzzy_transpositions":
		m.OneOf("true")
	default:
		return false
	}
	return true
}

func (f *fuzziness) query(field, word string) query.Query {
	q := query.Fuzzy{Field: field, Text: word, PrefixLength: f.prefixLength}
	if length := utf8.RuneCountInString(word); length >= f.high {
		q.Edits = 2
	} else if length >= f.low {
		q.Edits = 1
	}
	return q
}

// matching holds the options of the queries that analyse their text.
type matching struct {
	phrase, prefix bool
	all            bool
	minimum        query.Minimum
	slop           int
	fuzzy          fuzziness
}

func (o *matching) read(m wire.Value) bool {
	switch name := m.Name(); {
	case name == "zero_terms_query":
		m.OneOf("none")
	case name == "slop" && o.phrase:
		o.slop = m.Int()
	case o.phrase:
		return false
	case name == "operator":
		o.all = m.OneOf("or", "and") == "and"
	case name == "minimum_should_match":
		o.minimum = readMinimum(m)
	default:
		return o.fuzzy.read(m)
	}
	return true
}

func (c *clause) match() query.Query {
	o := matching{phrase: c.Name() != "match", prefix: c.Name() == "match_phrase_prefix"}
	field, value := c.onField("query", o.read)
	return c.matchIn(field, value, &o)
}

func (c *clause) multiMatch() query.Query {
	kind := "best_fields"
	for m := range c.Members() {
		if m.Name() == "type" {
			kind = m.OneOf("best_fields", "most_fields", "phrase", "phrase_prefix")
		}
	}
	o := matching{phrase: strings.HasPrefix(kind, "phrase"), prefix: kind == "phrase_prefix"}
	var fields []weightedField
	var tie float32
	if kind == "most_fields" {
		tie = 1
	}
	value := c.Absent()
	c.options(c.Value, func(m wire.Value) bool {
		switch m.Name() {
		case "type":
		case "query":
			value = m
		case "fields":
			fields = c.weightedFields(m)
		case "tie_breaker":
			tie = float32(m.Float())
		default:
			return o.read(m)
		}
		return true
	})
	c.need(value.Present(), "query")
	if fields == nil {
		fields = unweighted(c.stringFields("*"))
	}
	if !spend(c.Value, len(fields)) {
		return query.None{}
	}
	return bestOf(fields, tie, func(field string) query.Query { return c.matchIn(field, value, &o) })
}

func unweighted(names []string) []weightedField {
	fields := make([]weightedField, len(names))
	for i, name := range names {
		fields[i] = weightedField{name, 1}
	}
	return fields
}

func (c *clause) matchIn(field string, v wire.Value, o *matching) query.Query {
	text := v.Text()
	if kinds := c.kinds(field); kinds.Has(schema.KindDate) {
		if v.IsNumber() || !kinds.Has(schema.KindWords) {
			return c.exact(field, v)
		}
		// An inferred date is also text, but its parts are no words to find one by one.
		if _, _, isDate := schema.ParseDate(text); isDate {
			return query.Match{Field: field, Text: text}
		}
	}
	switch {
	case o.phrase:
		return query.Phrase{Field: field, Text: text, Slop: o.slop, Prefix: o.prefix}
	case o.fuzzy.asked && c.kinds(field).Has(schema.KindWhole):
		return c.fuzzyWords(field, text, o)
	case o.all:
		return query.Match{Field: field, Text: text, Join: query.AllWords}
	}
	return query.Match{Field: field, Text: text, Join: query.AnyWord, MinShould: o.minimum}
}

// fuzzyWords spells a fuzzy match as one fuzzy query for each term of the text.
func (c *clause) fuzzyWords(name, text string, o *matching) query.Query {
	analyzer, err := AnalyzerOf(c.Schema, name)
	if err != nil {
		c.Failf("cannot be analysed: %v", err)
		return query.None{}
	}
	var tokens analysis.Tokens
	analyzer.Analyze(&tokens, []byte(text))
	if !spend(c.Value, len(tokens.List)) || len(tokens.List) == 0 {
		return query.None{}
	}
	words := make([]query.Query, len(tokens.List))
	for i := range words {
		words[i] = o.fuzzy.query(name, string(tokens.Term(i)))
	}
	if o.all {
		return query.Bool{Must: words}
	}
	return query.Bool{Should: words, MinShould: o.minimum}
}

// AnalyzerOf returns what makes the terms of a field. A field that is not in the schema gets the
// analyzer that its first string would.
func AnalyzerOf(s *schema.Schema, name string) (analysis.Analyzer, error) {
	field, known := s.Field(name)
	switch {
	case known && field.Kinds.Has(schema.KindWords):
		return s.Analyzer(field, schema.KindWords)
	case known || Scope{Schema: s}.kinds(name) != 0:
		return analysis.Keyword(), nil
	}
	return analysis.Text(), nil
}
