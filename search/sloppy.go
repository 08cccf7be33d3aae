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

	// firsts has the index of its first offset in each value of a batch.
	firsts, rest []uint32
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

// locate finds each word in a batch of values, all at once so that the cache misses overlap.
func (m *sloppyMatcher) locate(starts, room []uint32) {
	for i := range m.walkers {
		w := &m.walkers[i]
		w.firsts, room = room[:len(starts)], room[len(starts):]
		w.offsets.Ranks(w.firsts, starts, 0)
		kernel.Prefetch(w.offsets.Values, w.firsts)
	}
}

// frequency sums 1/(1+moves) over the matches in one value of the batch, which ends at an offset.
func (m *sloppyMatcher) frequency(value int, to uint32) (freq float32) {
	m.end = -1 << 62
	for i := range m.walkers {
		w := &m.walkers[i]
		w.rest = w.offsets.Values[min(int(w.firsts[value])+w.earlier, len(w.offsets.Values)):]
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

// nearPairs keeps the ranks of the offsets that have the other word in reach, in the same value.
func (m *phraseScorer) nearPairs(ranks, offsets []uint32) []uint32 {
	other, starts, slop, n := m.words[1].offsets, m.layout.Values.Values, m.sloppy.slop, 0
	apart := m.words[1].position - m.words[0].position
	for i, rank := range ranks {
		right := int(offsets[i]) + apart
		if ranks[n] = rank; other.HasBetween(max(right-slop, int(starts[rank-1])), min(right+slop+1, int(starts[rank]))) {
			n++
		}
	}
	return ranks[:n]
}

// addSloppy walks each of some values, except the one before. With more, the last may have further offsets.
func (m *phraseScorer) addSloppy(found *phraseMatches, ranks []uint32, before uint32, floor float32, more bool) {
	starts, bounded := m.layout.Values.Values, floor > 0 && m.sloppy.isPair() && m.layout.ValueDocs == nil
	walked := ranks[:0]
	for from, to := 0, 1; from < len(ranks); from, to = to, to+1 {
		rank := ranks[from]
		for to < len(ranks) && ranks[to] == rank {
			to++
		}
		// An offset of a pair is in at most two matches, of which at most one is exact.
		beaten := bounded && (to < len(ranks) || !more) && m.table.Score(m.weight, 1.5*float32(to-from), m.norms[rank-1])*roundingSlack < floor
		if rank != before && !beaten {
			walked = append(walked, rank)
		}
	}

	defer m.x.batches.release(m.x.batches.used)
	firsts := m.x.batches.take(len(walked))
	for i, rank := range walked {
		firsts[i] = starts[rank-1]
	}
	m.sloppy.locate(firsts, m.x.batches.take(len(walked)*len(m.words)))
	for i, rank := range walked {
		doc, freq := m.docOf(rank), m.sloppy.frequency(i, starts[rank])
		if last := len(found.docs) - 1; freq > 0 && (last < 0 || found.docs[last] != doc) {
			if found.docs = append(found.docs, doc); found.freqs != nil {
				found.freqs = append(found.freqs, freq)
			}
		} else if freq > 0 && found.freqs != nil {
			found.freqs[last] += freq
		}
	}
}
