package search

import (
	"cmp"
	"slices"

	"github.com/lucandra/lucandra/internal/segment"
)

// bind reads what a plan needs of the current segment. It returns nil if nothing there can match,
// and with scoring a scorer.
func (x *execution) bind(p *plan, scoring bool) matcher {
	var fd *segment.Field
	if p.values != nil {
		if fd = p.values.in[x.number]; fd == nil {
			return nil
		}
	}
	var m matcher
	score := p.weight
	switch p.op {
	case opTerm:
		m = x.bindTerm(p, fd, p.term.found[x.number], scoring && fd.HasPositions())
		if fd.HasPositions() || !scoring {
			return m
		}
		score = p.values.table().Score(p.weight, 1, 1)
	case opPhrase:
		return x.bindPhrase(p, fd, scoring)
	case opBool, opDisMax:
		return x.bindBool(p, scoring)
	case opConstant:
		m = x.bind(p.must[0], false)
	case opTerms:
		if !fd.HasPositions() && p.selection.isRange() {
			m = x.bindRanks(fd, p.selection)
		} else {
			m = x.bindTerms(fd, p.selection)
		}
	case opPresent:
		if layout, err := fd.Layout(&x.fetch); x.ok(err) {
			m = &bitsMatcher{layout.Present, fd.Docs + 1}
		}
	case opAll:
		all := x.newBitmap()
		all.Fill(x.docs)
		m = &bitsMatcher{all, x.docs}
	}
	if m == nil || !scoring {
		return m
	}
	return &constantScorer{m, score}
}

// bindAll leaves out the clauses that cannot match, and reports whether there were none.
func (x *execution) bindAll(plans []*plan, scoring bool, room int) (bound []matcher, all bool) {
	if len(plans)+room == 0 {
		return nil, true
	}
	bound = x.matchers.take(len(plans) + room)[:0]
	for _, p := range plans {
		if m := x.bind(p, scoring); m != nil && x.err == nil {
			bound = append(bound, m)
		}
	}
	return bound, len(bound) == len(plans)
}

func (x *execution) bindBool(p *plan, scoring bool) matcher {
	filters, possible := x.bindAll(p.filter, false, 0)
	if !possible {
		return nil
	}
	must, possible := x.bindAll(p.must, scoring, len(filters)+1)
	if !possible {
		return nil
	}
	var should []matcher
	if scoring || p.minShould > 0 {
		if should, _ = x.bindAll(p.should, scoring, 0); len(should) < p.minShould {
			return nil
		}
	}
	excluded, _ := x.bindAll(p.mustNot, false, 0)
	if scoring && len(must)+len(should) == 1 && len(filters)+len(excluded) == 0 {
		return append(must, should...)[0]
	}
	var sum *sumScorer
	if scoring {
		sum = x.newSumScorer(p, must, should, filters, excluded)
	}

	required := append(must, filters...)
	if p.minShould > 0 {
		required = append(required, x.newUnion(should, p.minShould))
	}
	m := required[0]
	if len(required)+len(excluded) > 1 {
		slices.SortFunc(required, fewestFirst)
		both := x.intersections.new()
		both.x, both.required, both.excluded = x, required, excluded
		m = both
	}
	if !scoring {
		return m
	}
	sum.matcher = m
	return sum
}

func fewestFirst[M matcher](a, b M) int { return cmp.Compare(a.size(), b.size()) }

func (x *execution) newUnion(clauses []matcher, minimum int) matcher {
	if len(clauses) == 1 {
		return clauses[0]
	}
	m := x.unions.new()
	m.x, m.clauses, m.minimum = x, clauses, minimum
	for _, clause := range clauses {
		m.total += clause.size()
	}
	return m
}
