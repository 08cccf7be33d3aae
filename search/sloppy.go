package search

import "github.com/lucandra/lucandra/internal/kernel"

// sloppyMatcher counts the loose matches of a phrase in one value. It makes Lucene's greedy walk, and
// not a search of all alignments, because that decides the score.
type sloppyMatcher struct {
	walkers []walker // in the phrase's order
	slop    int
	// end is the furthest place of any walker.
	end int
}

// walker steps through one word's offsets.
type walker struct {
	offsets  *kernel.Set
	position int
	// earlier counts the same word's places before this one in the phrase.
	earlier  int
	repeated bool

	rest []uint32
	// place is where the phrase would start if this word stood exactly right.
	place int
}

func newSloppyMatcher(words []boundWord, slop int) *sloppyMatcher {
	m := &sloppyMatcher{walkers: make([]walker, len(words)), slop: slop}
	for i, w := range words {
		m.walkers[i] = walker{offsets: w.offsets, position: w.position}
		for j := range i {
			if words[j].offsets == w.offsets {
				m.walkers[i].earlier++
				m.walkers[i].repeated, m.walkers[j].repeated = true, true
			}
		}
	}
	return m
}

// isPair reports whether the phrase is two different words.
func (m *sloppyMatcher) isPair() bool { return len(m.walkers) == 2 && !m.walkers[0].repeated }

func (m *sloppyMatcher) advance(w *walker, to uint32) bool {
	if len(w.rest) == 0 || w.rest[0] >= to {
		return false
	}
	w.place, w.rest = int(w.rest[0])-w.position, w.rest[1:]
	m.end = max(m.end, w.place)
	return true
}

// separate moves the walkers of a repeated word on until no two stand on one offset.
func (m *sloppyMatcher) separate(w *walker, to uint32) bool {
	for i := 0; i < len(m.walkers); i++ {
		other := &m.walkers[i]
		if other != w && other.offsets == w.offsets && other.place+other.position == w.place+w.position {
			if other.place < w.place {
				w = other
			}
			if !m.advance(w, to) {
				return false
			}
			i = -1
		}
	}
	return true
}

// hindmost returns the walker furthest behind, and the place of the next.
func (m *sloppyMatcher) hindmost() (last *walker, next int) {
	last, next = &m.walkers[0], m.end
	for i := 1; i < len(m.walkers); i++ {
		if w := &m.walkers[i]; w.place < last.place {
			last, next = w, last.place
		} else {
			next = min(next, w.place)
		}
	}
	return last, next
}

// frequency sums 1/(1+moves) over the matches among the offsets from one up to another.
func (m *sloppyMatcher) frequency(from, to uint32) (freq float32) {
	m.end = -1 << 62
	for i := range m.walkers {
		w := &m.walkers[i]
		w.rest = w.offsets.Values[min(w.offsets.Rank(from)+w.earlier, len(w.offsets.Values)):]
		if !m.advance(w, to) {
			return 0
		}
	}
	for more := true; more; {
		w, next := m.hindmost()
		moves := m.end - w.place
		for {
			if more = m.advance(w, to) && (!w.repeated || m.separate(w, to)); !more || w.place > next {
				break
			}
			moves = min(moves, m.end-w.place)
		}
		if moves <= m.slop {
			freq += 1 / (1 + float32(moves))
		}
	}
	return freq
}
