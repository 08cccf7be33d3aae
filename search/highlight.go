package search

import (
	"cmp"
	"slices"

	"github.com/lucandra/lucandra/internal/highlight"
	"github.com/lucandra/lucandra/internal/kernel"
	"github.com/lucandra/lucandra/schema"
)

const (
	defaultSnippetSize  = 160
	defaultSnippetCount = 3
)

// sought is what a query looks for in one kind of one field.
type sought struct {
	values  *values
	targets []highlight.Target
}

// appendSought lists the terms and phrases of a plan, apart from those that only filter or exclude.
func appendSought(list []sought, p *plan, fields []string) []sought {
	for _, clauses := range [...][]*plan{p.must, p.should} {
		for _, clause := range clauses {
			list = appendSought(list, clause, fields)
		}
	}
	v := p.values
	if v == nil || !v.isText() || len(fields) > 0 && !slices.Contains(fields, v.name) {
		return list
	}
	target := highlight.Target{Slop: p.slop, Weight: max(p.weight, 0.01)}
	switch {
	case p.op == opTerm:
		target.Words = []highlight.Word{{Term: p.term.text}}
	case p.op == opTerms && (p.selection.low != "" || p.selection.high != "" || p.selection.pattern != nil):
		target.Words = []highlight.Word{{Match: p.selection.has}}
	case p.op == opPhrase:
		for _, w := range p.words {
			target.Words = append(target.Words, w.highlighted())
		}
	default:
		return list
	}
	i := slices.IndexFunc(list, func(s sought) bool { return s.values.name == v.name && s.values.kind == v.kind })
	if i < 0 {
		return append(list, sought{v, []highlight.Target{target}})
	}
	list[i].targets = append(list[i].targets, target)
	return list
}

func (w word) highlighted() highlight.Word {
	if w.selection != nil {
		return highlight.Word{Match: w.selection.has, Position: w.position}
	} else if len(w.terms) == 1 {
		return highlight.Word{Term: w.terms[0].text, Position: w.position}
	}
	return highlight.Word{Position: w.position, Match: func(text []byte) bool {
		return slices.ContainsFunc(w.terms, func(t term) bool { return t.text == string(text) })
	}}
}

func (x *execution) highlight(p *plan, options *Highlight, hits []Hit) {
	list := appendSought(nil, p, options.Fields)
	if len(list) == 0 {
		return
	}
	slices.SortStableFunc(list, func(a, b sought) int { return cmp.Compare(a.values.name, b.values.name) })
	if fields := x.reader.Schema(); x.mapper == nil || x.mapperSchema != fields {
		x.mapper, x.mapperSchema = schema.NewMapper(fields), fields
	}
	size, count := cmp.Or(options.Size, defaultSnippetSize), cmp.Or(options.Count, defaultSnippetCount)
	for _, hit := range hits {
		values, err := x.mapper.Map(&schema.Document{ID: hit.ID, Source: hit.Source})
		if !x.ok(err) || !x.running() {
			return
		}
		for rest := list; len(rest) > 0; {
			name, n := rest[0].values.name, 1
			for n < len(rest) && rest[n].values.name == name {
				n++
			}
			if marked := x.mark(values, rest[:n]); len(marked) > 0 {
				if hit.Highlights == nil {
					hit.Highlights = map[string][]Snippet{}
				}
				hit.Highlights[name] = highlight.Best(marked, size, count)
			}
			rest = rest[n:]
		}
	}
}

// mark returns the texts of one field in which something sought is found.
func (x *execution) mark(values []schema.Value, list []sought) []highlight.Value {
	var marked []highlight.Value
	slots := x.mapper.Slots()
	for _, value := range values {
		for _, s := range list {
			if slot := &slots[value.Slot]; slot.Kind != s.values.kind || slot.Field != s.values.name {
				continue
			}
			if s.values.isWords() {
				s.values.analyzer.Analyze(&x.tokens, value.Bytes)
			} else {
				x.tokens.Reset()
				x.tokens.Add(schema.AppendWhole(nil, value.Bytes), 0, 0, len(value.Bytes))
			}
			matches := highlight.Find(nil, &x.tokens, s.targets)
			if len(matches) == 0 {
				continue
			}
			// The kinds of one value come together.
			if last := len(marked) - 1; last >= 0 && marked[last].Text == kernel.String(value.Bytes) {
				marked[last].Matches = append(marked[last].Matches, matches...)
			} else {
				marked = append(marked, highlight.Value{Text: string(value.Bytes), Matches: matches})
			}
		}
	}
	return marked
}
