package search

import (
	"cmp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/lucandra/lucandra/analysis"
	"github.com/lucandra/lucandra/index"
	"github.com/lucandra/lucandra/internal/bm25"
	"github.com/lucandra/lucandra/internal/pattern"
	"github.com/lucandra/lucandra/internal/segment"
	"github.com/lucandra/lucandra/schema"
)

const keywordSuffix = ".keyword"

// catalog holds a snapshot's fields with their statistics over all its segments.
type catalog struct {
	byName map[string]*field
	names  []string // the documents' own, sorted
	text   []*field // what a bare word searches
}

// field is what a name in a request stands for.
type field struct {
	name     string
	declared schema.Type
	// searched holds the kinds that a query looks in, and sorted those that sorts and facets use.
	searched, sorted []*values
}

// values is one kind of one field, across the segments.
type values struct {
	name        string
	kind        schema.Kind
	analyzer    analysis.Analyzer // of words
	analyzerErr error
	in          []*segment.Field // by segment; nil where it has none
	derived     bool
	docs        int
	average     float32
	scores      atomic.Pointer[bm25.Table]
}

func newCatalog(r *index.Reader) *catalog {
	c := &catalog{byName: map[string]*field{}}
	builtIn := []schema.Field{
		{Name: schema.IDField, Type: schema.Keyword, Kinds: schema.Keyword.Kinds()},
		{Name: schema.OriginField, Type: schema.Keyword, Kinds: schema.Keyword.Kinds()},
	}
	for _, described := range append(builtIn, r.Schema().Fields()...) {
		f := &field{name: described.Name, declared: described.Type}
		c.byName[f.name] = f
		hasWords := described.Kinds.Has(schema.KindWords)
		// This is also the order in which a sort ranks a field's values of different kinds.
		for _, kind := range []schema.Kind{schema.KindWords, schema.KindURLWords, schema.KindNumber, schema.KindDate, schema.KindBool, schema.KindWhole} {
			if !described.Kinds.Has(kind) {
				continue
			}
			v := &values{name: f.name, kind: kind, in: make([]*segment.Field, len(r.Segments()))}
			for i, s := range r.Segments() {
				v.in[i] = s.Field(f.name, kind)
			}
			v.measure()
			if v.isWords() {
				v.analyzer, v.analyzerErr = r.Schema().Analyzer(described, kind)
			} else {
				f.sorted = append(f.sorted, v)
			}
			if kind != schema.KindWhole || !hasWords {
				f.searched = append(f.searched, v)
			}
			// A real field of this name comes later in the sorted list, and wins.
			if kind == schema.KindWhole {
				c.byName[f.name+keywordSuffix] = &field{f.name, schema.Keyword, []*values{v}, []*values{v}}
			}
		}
		if hasWords {
			c.text = append(c.text, f)
		}
	}
	for _, described := range r.Schema().Fields() {
		c.names = append(c.names, described.Name)
	}
	return c
}

func (v *values) isWords() bool { return v.kind == schema.KindWords || v.kind == schema.KindURLWords }

func (v *values) isText() bool { return v.isWords() || v.kind == schema.KindWhole }

func (v *values) measure() {
	var tokens int64
	for _, fd := range v.in {
		if fd != nil {
			v.docs, tokens, v.derived = v.docs+fd.Docs, tokens+fd.Tokens, v.derived || fd.Derived
		}
	}
	v.average = float32(float64(max(tokens, 1)) / float64(max(v.docs, 1)))
}

func (v *values) table() *bm25.Table {
	table := v.scores.Load()
	if table == nil {
		table = bm25.NewTable(v.average)
		v.scores.Store(table)
	}
	return table
}

// normalize spells a piece of a pattern as the field's terms are spelt.
func (v *values) normalize(dst, text []byte) []byte {
	if v.analyzer == nil {
		return append(dst, text...)
	}
	return v.analyzer.Normalize(dst, text)
}

// nested returns the fields inside an object.
func (c *catalog) nested(name string) []string {
	from, _ := slices.BinarySearch(c.names, name+".")
	to := from
	for to < len(c.names) && strings.HasPrefix(c.names[to], name+".") {
		to++
	}
	return c.names[from:to:to]
}

func (f *field) hasValues() bool {
	return slices.ContainsFunc(f.searched, func(v *values) bool { return v.docs > 0 || v.derived })
}

// isUnknown takes a field from byName. A declared one is known even with no values, as in a new inbox,
// unless the documents have it in another case.
func (c *catalog) isUnknown(f *field) bool { return f == nil || !f.hasValues() && c.otherCase(f) != "" }

// otherCase returns the name of an undeclared field with values that differs from f's only in case, or "".
func (c *catalog) otherCase(f *field) string {
	if f == nil || len(f.searched) == 0 {
		return ""
	}
	for _, name := range c.names {
		if strings.EqualFold(name, f.name) && c.byName[name].declared == schema.Inferred && c.byName[name].hasValues() {
			return name
		}
	}
	return ""
}

func (c *catalog) unknown(name string) UnknownField {
	return UnknownField{name, cmp.Or(c.otherCase(c.byName[name]), pattern.Nearest(name, c.names))}
}

// field returns the field with a name or nil, and notes one that is unknown.
func (x *execution) field(name string) *field {
	f := x.fields.byName[name]
	if x.fields.isUnknown(f) && !slices.ContainsFunc(x.unknown, func(u UnknownField) bool { return u.Name == name }) {
		x.unknown = append(x.unknown, x.fields.unknown(name))
	}
	return f
}

// open makes values ready to search, deriving the whole values that segments do not hold.
func (x *execution) open(v *values) *values {
	if !v.derived {
		x.ok(v.analyzerErr)
		return v
	}
	opened := &values{name: v.name, kind: v.kind, in: make([]*segment.Field, len(v.in))}
	for i, fd := range v.in {
		if derived, err := x.segments[i].Derive(&x.fetch, fd, x.reader.Schema()); x.ok(err) {
			opened.in[i] = derived
		}
	}
	opened.measure()
	return opened
}
