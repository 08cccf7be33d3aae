package search

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lucandra/lucandra/internal/bm25"
)

func (x *execution) explainHits(p *plan, hits []Hit) {
	for number := range x.segments {
		var docs []uint32
		var explained []*Stored
		for i := range hits {
			if in, doc := x.locate(&hits[i]); in == number {
				docs, explained = append(docs, doc), append(explained, hits[i].Stored)
			}
		}
		for from := 0; from < len(docs) && x.enter(number); from += batchSize {
			for i, e := range x.explain(p, docs[from:min(from+batchSize, len(docs))]) {
				explained[from+i].Explanation = e
			}
		}
	}
}

// explain returns an explanation for each document, or nil where the plan does not match it.
func (x *execution) explain(p *plan, docs []uint32) []*Explanation {
	explanations := make([]*Explanation, len(docs))
	m, _ := x.bind(p, true).(scorer)
	if m == nil || !x.running() {
		return explanations
	}
	places, scores := make([]uint32, len(docs)), make([]float32, len(docs))
	for i, place := range places[:m.score(places, scores, docs, 0)] {
		explanations[place] = &Explanation{Score: scores[i], Description: x.describePlan(p, m, docs[place])}
	}
	if p.op != opBool && p.op != opDisMax {
		return explanations
	}
	for _, clause := range slices.Concat(p.must, p.should) {
		for i, part := range x.explain(clause, docs) {
			if part != nil && explanations[i] != nil {
				explanations[i].Parts = append(explanations[i].Parts, *part)
			}
		}
	}
	for _, e := range explanations {
		if e != nil && p.op == opDisMax && len(e.Parts) > 1 {
			slices.SortStableFunc(e.Parts, func(a, b Explanation) int { return cmp.Compare(b.Score, a.Score) })
			for i, part := range e.Parts[1:] {
				e.Parts[i+1] = Explanation{Score: part.Score * p.tie, Description: fmt.Sprintf("%g × %g, not the best: %s", p.tie, part.Score, part.Description)}
			}
		}
	}
	return explanations
}

func (x *execution) describePlan(p *plan, m scorer, doc uint32) string {
	switch p.op {
	case opBool:
		return "sum of"
	case opDisMax:
		return "best of"
	case opAll:
		return "every document"
	case opTerms, opPresent:
		return p.values.name + ": constant score"
	case opConstant:
		return "constant score"
	}
	text, freq, norm := p.term.text, float32(1), uint8(1)
	switch m := m.(type) {
	case *termScorer:
		if found, err := m.list.Impacts(make([]uint32, 1), make([]uint32, 1), []uint32{doc}); x.ok(err) && len(found) == 1 {
			freq, norm = float32(found[0]>>8), uint8(found[0])
		}
	case *phraseScorer:
		found := phraseMatches{make([]uint32, 0, 1), make([]float32, 0, 1)}
		if m.within(&found, []uint32{doc}); len(found.freqs) == 1 {
			freq, norm = found.freqs[0], m.norms[doc]
		}
		var words []string
		for _, w := range p.words {
			if w.selection != nil {
				words = append(words, w.selection.low+"*")
			} else {
				words = append(words, w.terms[0].text)
			}
		}
		text = strings.Join(words, " ")
	}
	description := fmt.Sprintf("%s:%q: weight %.4g (boost × idf), frequency %g, length %d against an average of %.4g",
		p.values.name, text, p.weight, freq, bm25.Length(norm), p.values.average)
	if p.op == opTerm {
		description += fmt.Sprintf(", in %d of %d documents", p.term.docFreq, p.values.docs)
	}
	return description
}
