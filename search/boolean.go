package search

import (
	"github.com/lucandra/lucandra/internal/kernel"
)

// intersection matches what all of required match and none of excluded.
type intersection struct {
	x        *execution
	required []matcher // fewest matches first
	excluded []matcher
	found    docSet
	done     bool
}

func (m *intersection) bitmap() kernel.Bitmap { return m.found.bits }

// size takes the clauses to be independent.
func (m *intersection) size() int {
	size := float64(m.required[0].size())
	for _, clause := range m.required[1:] {
		size *= min(float64(clause.size())/float64(m.x.docs), 1)
	}
	return int(size) + 1
}

func (m *intersection) matches(walked bool) docSet {
	if m.done {
		return m.found
	}
	x := m.x
	s := m.required[0].matches(walked)
	// Bitmaps go first, being cheap whatever their size.
	for i, clauses := range [...][]matcher{m.required[1:], m.excluded} {
		later := x.matchers.take(len(clauses))[:0]
		for _, clause := range clauses {
			if clause.bitmap() == nil {
				later = append(later, clause)
			} else {
				s = x.narrow(s, clause, i == 0)
			}
		}
		for _, clause := range later {
			s = x.narrow(s, clause, i == 0)
		}
	}
	m.found, m.done = s, true
	return s
}

func (m *intersection) keep(dst, docs []uint32) []uint32 {
	for i, clauses := range [...][]matcher{m.required, m.excluded} {
		for _, clause := range clauses {
			if docs = m.x.sift(dst, docs, clause, i == 0); len(docs) == 0 {
				return docs
			}
		}
	}
	return docs
}

// union matches what at least minimum of its clauses match.
type union struct {
	x       *execution
	clauses []matcher
	minimum int
	total   int
	found   docSet
	done    bool
}

func (m *union) size() int             { return min(m.total, m.x.docs) }
func (m *union) bitmap() kernel.Bitmap { return m.found.bits }

func (m *union) matches(bool) docSet {
	if m.done {
		return m.found
	}
	x := m.x
	var all gathering
	all.start(x, m.total)
	for _, clause := range m.clauses {
		if x.running() {
			all.add(clause.matches(false))
		}
	}
	s := all.finish()
	if m.minimum > 1 {
		s = x.narrow(docSet{list: x.listOf(x.bitmapOf(s), s.count())}, m, true)
	}
	m.found, m.done = s, true
	return s
}

func (m *union) keep(dst, docs []uint32) []uint32 {
	x := m.x
	if m.minimum == 1 && (m.found.bits != nil || len(m.clauses) > 16) {
		m.found = docSet{bits: x.bitmapOf(m.matches(false))}
		return m.found.bits.Keep(dst, docs, true)
	}
	defer x.batches.release(x.batches.used)
	counts, places := x.batches.take(len(docs)), x.batches.take(len(docs))
	clear(counts)
	for _, clause := range m.clauses {
		if bits := clause.bitmap(); bits != nil {
			for i, doc := range docs {
				counts[i] += uint32(bits[doc>>6] >> (doc & 63) & 1)
			}
			continue
		}
		for _, place := range placesOf(clause.keep(places, docs), docs) {
			counts[place]++
		}
	}
	dst = dst[:0]
	for i, doc := range docs {
		if int(counts[i]) >= m.minimum {
			dst = append(dst, doc)
		}
	}
	return dst
}

// placesOf replaces each of kept, a subsequence of docs, with its index there.
func placesOf(kept, docs []uint32) []uint32 {
	place := 0
	for i, doc := range kept {
		for docs[place] != doc {
			place++
		}
		kept[i] = uint32(place)
	}
	return kept
}

// gathering makes the union of sets: a list while they are few, and otherwise a bitmap.
type gathering struct {
	x    *execution
	list []uint32 // with repeats
	bits kernel.Bitmap
	// shared means that bits is still the first bitmap added, and not ours to change.
	shared bool
}

func (g *gathering) start(x *execution, expected int) {
	if g.x = x; x.isFew(4 * expected) {
		g.list = x.lists.take(expected)[:0]
	}
}

func (g *gathering) add(s docSet) {
	switch {
	case s.bits == nil && len(s.list) <= cap(g.list)-len(g.list):
		g.list = append(g.list, s.list...)
	case s.bits == nil:
		g.own().AddAll(s.list)
	case g.bits == nil:
		g.bits, g.shared = s.bits, true
	case g.shared:
		first := g.bits
		g.bits, g.shared = g.x.newBitmap(), false
		g.bits.Or(first, s.bits)
	default:
		g.bits.Or(g.bits, s.bits)
	}
}

func (g *gathering) own() kernel.Bitmap {
	if first := g.bits; first == nil {
		g.bits = g.x.emptyBitmap()
	} else if g.shared {
		g.bits, g.shared = g.x.newBitmap(), false
		copy(g.bits, first)
	}
	return g.bits
}

func (g *gathering) finish() docSet {
	if g.bits == nil {
		marks := g.x.markSpace()
		distinct := marks.AddNew(g.list[:0], g.list)
		marks.RemoveAll(distinct)
		return docSet{list: distinct}
	}
	if len(g.list) > 0 {
		g.own().AddAll(g.list)
	}
	return docSet{bits: g.bits}
}
