package search

import "slices"

const (
	// maxPaired is the most terms whose pairs are worth intersecting.
	maxPaired = 3
	// pairAffinity allows for the words of a query meeting more often than chance would have it, and for
	// a score costing more than a probe.
	pairAffinity = 16
)

// rankUnion takes the clauses with the highest scores one at a time, while that is cheap. It often
// ends there, because the clauses that are left cannot lift a document to the floor between them.
func (r *ranker) rankUnion(m *sumScorer) {
	for budget := r.budget(); len(m.should) > 0 && m.max() >= r.top.floor && r.running(); m.should = m.should[1:] {
		if lead := m.loneTerm(); lead != nil && r.rankHead(m, lead) {
			return
		}
		first := m.should[0]
		if _, isTerm := first.(*termScorer); !isTerm {
			first.matches(true) // for its true size
		}
		if budget -= (first.size() + 8) * len(m.should); budget < 0 {
			if !r.rankPairs(m) {
				r.rankBlocks(m, nil)
			}
			return
		}
		r.settle(m, first.matches(true))
	}
}

// rankOptional deals with the documents of the optional clauses, if they are few. The rest then score
// by the required clauses alone, which is often one term's head.
func (r *ranker) rankOptional(m *sumScorer) {
	total := 0
	for _, clause := range m.should {
		if _, isTerm := clause.(*termScorer); !isTerm {
			return
		}
		total += clause.size()
	}
	if m.minShould > 0 || total > 2*r.budget() || total > 4*m.size() || m.size() < 4*r.top.limit {
		return
	}
	for ; len(m.should) > 0; m.should = m.should[1:] {
		r.settle(m, r.narrow(m.should[0].matches(true), m.matcher, true))
	}
}

// rankPairs ranks a few terms that seldom meet, and reports whether it did. Once the documents with
// two of them are dealt with, each term's head has the best of the others.
func (r *ranker) rankPairs(m *sumScorer) bool {
	terms, meetings := m.should, 0
	if len(terms) > maxPaired {
		return false
	}
	for i, term := range terms {
		if _, isTerm := term.(*termScorer); !isTerm {
			return false
		}
		for _, other := range terms[:i] {
			meetings += term.size() * other.size() / r.docs
		}
	}
	if meetings*pairAffinity > r.budget() {
		return false
	}
	for i, term := range terms {
		for _, other := range terms[:i] {
			pair := [2]scorer{term, other}
			slices.SortFunc(pair[:], fewestFirst)
			r.settle(m, r.narrow(pair[0].matches(true), pair[1], true))
		}
	}
	for i := range terms {
		m.should = terms[i : i+1]
		r.rankRest(m)
	}
	return true
}

// rankRest ranks what earlier steps have left.
func (r *ranker) rankRest(m *sumScorer) {
	if m.max() < r.top.floor {
		return
	}
	if lead := m.loneTerm(); lead == nil || !r.rankHead(m, lead) {
		r.rankMatches(m)
	}
}

// loneTerm returns the one clause whose score varies, if it is a term that every match has.
func (m *sumScorer) loneTerm() (lone *termScorer) {
	if len(m.must) == 0 && len(m.should) == 1 && m.minShould == 1 {
		lone, _ = m.should[0].(*termScorer)
		return lone
	}
	for _, clause := range m.must {
		if _, isConstant := clause.(*constantScorer); !isConstant {
			t, isTerm := clause.(*termScorer)
			if !isTerm || lone != nil || len(m.should) > 0 {
				return nil
			}
			lone = t
		}
	}
	return lone
}
