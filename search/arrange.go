package search

import (
	"fmt"
	"slices"
)

// Clauses are arranged as Lucene arranges them, since that decides how scores round.

func (p *plan) isPlainOr() bool {
	return p.op == opBool && p.boost == 1 && len(p.must)+len(p.filter)+len(p.mustNot) == 0 && p.minShould <= 1
}

func (p *plan) isPlainAnd() bool {
	return p.op == opBool && p.boost == 1 && len(p.should) == 0 && p.minShould == 0 && len(p.must) > 0
}

// arrange flattens and simplifies an opBool, whose minShould may be 0 for the default.
func (x *execution) arrange(p *plan) *plan {
	if p.minShould <= 1 && slices.ContainsFunc(p.should, (*plan).isPlainOr) {
		var flat []*plan
		for _, clause := range p.should {
			if clause.isPlainOr() {
				flat = append(flat, clause.should...)
			} else {
				flat = append(flat, clause)
			}
		}
		p.should = flat
	}
	if slices.ContainsFunc(p.must, (*plan).isPlainAnd) {
		var flat []*plan
		for _, clause := range p.must {
			if clause.isPlainAnd() {
				flat, p.filter, p.mustNot = append(flat, clause.must...), append(p.filter, clause.filter...), append(p.mustNot, clause.mustNot...)
			} else {
				flat = append(flat, clause)
			}
		}
		p.must = flat
	}
	if p.must = mergeDuplicates(p.must); p.minShould <= 1 {
		p.should = mergeDuplicates(p.should)
	}

	required := len(p.must) + len(p.filter)
	switch {
	case required == 0 && len(p.should) > 0:
		p.minShould = max(p.minShould, 1)
	case required == 0 && len(p.mustNot) > 0:
		p.must = append(p.must, x.newPlan(opAll, nil))
	case required == 0:
		return nil
	}
	if len(p.must)+len(p.should) == 1 && len(p.filter)+len(p.mustNot) == 0 && p.minShould <= len(p.should) {
		return append(p.must, p.should...)[0]
	}
	return p
}

// identity is equal for clauses that are the same term or phrase, and zero for all others.
type identity struct {
	values *values
	op     op
	text   string
}

func (p *plan) identity() identity {
	switch {
	case p.op == opTerm && p.term.docFreq == 0:
		return identity{p.values, p.op, p.term.text}
	case p.op == opPhrase && p.words[len(p.words)-1].selection == nil:
		text := fmt.Append(nil, p.slop)
		for _, w := range p.words {
			for _, t := range w.terms {
				text = fmt.Appendf(text, " %d%q", w.position, t.text)
			}
		}
		return identity{p.values, p.op, string(text)}
	}
	return identity{}
}

// mergeDuplicates makes one clause of equal ones, adding their boosts.
func mergeDuplicates(clauses []*plan) []*plan {
	if len(clauses) < 2 {
		return clauses
	}
	var few [16]identity
	var many map[identity]int
	kept := clauses[:0]
	for _, clause := range clauses {
		id := clause.identity()
		twin := slices.Index(few[:min(len(kept), len(few))], id)
		if i, found := many[id]; found {
			twin = i
		}
		switch {
		case id.values != nil && twin >= 0:
			kept[twin].boost += clause.boost
			continue
		case len(kept) < len(few):
			few[len(kept)] = id
		case id.values != nil && many == nil:
			many = map[identity]int{id: len(kept)}
		case id.values != nil:
			many[id] = len(kept)
		}
		kept = append(kept, clause)
	}
	return kept
}
