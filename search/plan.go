package search

import (
	"github.com/lucandra/lucandra/internal/bm25"
	"github.com/lucandra/lucandra/internal/segment"
	"github.com/lucandra/lucandra/query"
)

type op uint8

const (
	opNone op = iota
	opAll
	opTerm     // term
	opPhrase   // words, slop
	opTerms    // every term in selection
	opPresent  // the documents with a value in a field of words
	opConstant // must[0]
	opBool
	opDisMax // should, tie
)

// plan is a query in the terms of one snapshot.
type plan struct {
	op op
	// weak marks a word that is a stop word in some of the fields that it is looked for in.
	weak bool
	// need is what was wanted of a term.
	need segment.Need
	// boost is the plan's own. weight also has those above it, and for terms and phrases the idf.
	boost, weight, tie float32
	values             *values
	term               term
	words              []word
	slop               int
	selection          *selection

	must, should, filter, mustNot []*plan
	minShould                     int
	// parent is the compound plan that this is a clause of, or nil.
	parent *plan
}

// term is one term, looked up in every segment.
type term struct {
	text  string
	found []*segment.Term // by segment
	// docFreq is what the idf is taken from. A fuzzy query sets it beforehand.
	docFreq int
}

// word is one place in a phrase. Any of its terms will do there, and so will any in selection.
type word struct {
	position  int
	terms     []term
	selection *selection
}

func (x *execution) newPlan(o op, v *values) *plan {
	p := x.plans.new()
	p.op, p.boost, p.values = o, 1, v
	return p
}

func (x *execution) termPlan(v *values, text string) *plan {
	p := x.newPlan(opTerm, v)
	p.term.text = text
	return p
}

func (x *execution) constantPlan(inner *plan) *plan {
	if inner == nil || inner.op == opNone {
		return inner
	}
	p := x.newPlan(opConstant, nil)
	p.must = append(x.planLists.take(1)[:0], inner)
	return p
}

// purpose says what a search does with its matches.
type purpose struct {
	// scoring needs their scores, and counting their number.
	scoring, counting bool
	// listing needs more of them than the best few.
	listing bool
}

// prepare compiles a query and looks its terms up, in one round trip for all the segments.
func (x *execution) prepare(q query.Query, use purpose) *plan {
	if q == nil {
		q = query.All{}
	}
	if err := query.Check(q); err != nil {
		x.refuse("%w", err)
	}
	var p *plan
	if x.err == nil {
		p = x.compile(q)
	}
	if p == nil || x.err != nil {
		return x.newPlan(opNone, nil)
	}
	x.want(p, x.need(p, use))
	x.weigh(p, 1, use.scoring)
	return p
}

func (x *execution) need(p *plan, use purpose) segment.Need {
	switch {
	case use.scoring && (use.listing || p.op != opTerm || !p.values.isWords()):
		return segment.NeedDocs | segment.NeedImpacts
	case use.listing || p.matching().op != opTerm:
		return segment.NeedDocs
	}
	// One term's count is in the dictionary, and its best matches are in its head.
	need := segment.NeedCount
	if use.scoring {
		need = segment.NeedHead
	}
	if use.counting && x.hidesAny() {
		need |= segment.NeedDocs
	}
	return need
}

func (x *execution) hidesAny() bool {
	for _, s := range x.segments {
		if live, _, err := s.Visible(&x.fetch, x.now); !x.ok(err) || live != nil {
			return true
		}
	}
	return false
}

// matching returns the simplest plan within p that has the same matches.
func (p *plan) matching() *plan {
	for len(p.must) == 1 && len(p.filter)+len(p.mustNot)+p.minShould == 0 {
		p = p.must[0]
	}
	return p
}

// clauses returns the lists of a compound plan. Without scoring, optional clauses do not matter.
func (p *plan) clauses(scoring bool) [4][]*plan {
	if !scoring && p.minShould == 0 {
		return [...][]*plan{p.must, nil, p.filter, p.mustNot}
	}
	return [...][]*plan{p.must, p.should, p.filter, p.mustNot}
}

func (x *execution) want(p *plan, need segment.Need) {
	switch p.op {
	case opTerm:
		p.need = need
		x.wantTerm(p.values, &p.term, need)
	case opPhrase:
		wanted := segment.NeedDocs | segment.NeedOffsets
		if need&segment.NeedImpacts != 0 {
			wanted |= segment.NeedNorms
		}
		for _, w := range p.words {
			for i := range w.terms {
				x.wantTerm(p.values, &w.terms[i], wanted)
			}
			if w.selection != nil {
				x.wantCompletions(p.values, w.selection)
			}
		}
	case opTerms:
		x.wantSelection(p.values, p.selection)
	case opPresent:
		for _, fd := range p.values.in {
			if fd != nil {
				fd.WantLayout(&x.fetch)
			}
		}
	case opConstant:
		x.want(p.must[0], min(need, segment.NeedDocs))
	case opBool, opDisMax:
		for i, clauses := range p.clauses(need&segment.NeedImpacts != 0) {
			if i == 2 {
				need = segment.NeedDocs
			}
			for _, clause := range clauses {
				x.want(clause, need)
			}
		}
	}
}

func (x *execution) wantTerm(v *values, t *term, need segment.Need) {
	known := t.found != nil
	if !known {
		t.found = x.found.take(len(v.in))
	}
	for i, fd := range v.in {
		if known && t.found[i] != nil {
			fd.Want(&x.fetch, t.found[i], need)
		} else if !known && fd != nil {
			t.found[i] = fd.WantTerm(&x.fetch, t.text, need)
		}
	}
}

// wantCompletions is for the prefix that ends a phrase.
func (x *execution) wantCompletions(v *values, s *selection) {
	for _, fd := range v.in {
		if fd != nil {
			fd.WantOffsetsBetween(&x.fetch, s.low, s.high)
			for _, stem := range s.also {
				fd.WantOffsetsBetween(&x.fetch, stem, afterTerm(stem))
			}
		}
	}
}

// wantBeyondHead is for a term whose head falls short in the current segment, and so may in later ones.
func (x *execution) wantBeyondHead(p *plan) {
	const all = segment.NeedDocs | segment.NeedImpacts
	if p.need == all {
		return
	}
	p.need = all
	for i := x.number; i < len(p.values.in); i++ {
		if t := p.term.found[i]; t != nil {
			p.values.in[i].Want(&x.fetch, t, all)
		}
	}
}

// lookUp finishes what wantTerm began.
func (x *execution) lookUp(v *values, t *term) {
	if t.docFreq > 0 {
		return
	}
	for i, fd := range v.in {
		if fd != nil && t.found[i] == nil {
			found, err := fd.Term(&x.fetch, t.text)
			if !x.ok(err) {
				return
			}
			t.found[i] = found
		}
		if fd != nil {
			t.docFreq += t.found[i].DocFreq()
		}
	}
}

func (x *execution) weigh(p *plan, boost float32, scoring bool) {
	p.weight = boost * p.boost
	switch p.op {
	case opTerm:
		if x.lookUp(p.values, &p.term); scoring {
			p.weight *= bm25.IDF(p.term.docFreq, p.values.docs)
		}
	case opPhrase:
		var idf float64
		for _, w := range p.words {
			for i := range w.terms {
				if x.lookUp(p.values, &w.terms[i]); w.terms[i].docFreq > 0 && w.selection == nil {
					idf += float64(bm25.IDF(w.terms[i].docFreq, p.values.docs))
				}
			}
		}
		p.weight *= float32(idf)
	case opConstant, opBool, opDisMax:
		for i, clauses := range p.clauses(scoring) {
			for _, clause := range clauses {
				clause.parent = p
				x.weigh(clause, p.weight, scoring && i < 2 && p.op != opConstant)
			}
		}
	}
}
