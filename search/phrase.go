package search

import (
	"math"

	"github.com/lucandra/lucandra/internal/bm25"
	"github.com/lucandra/lucandra/internal/kernel"
	"github.com/lucandra/lucandra/internal/segment"
)

// phraseScorer matches words by their offsets in the field's layout. The offsets of the rarest word
// are probed, shifted, in each other word's set.
type phraseScorer struct {
	x      *execution
	layout *segment.Layout
	words  []boundWord // rarest first
	width  uint32      // the last word's position
	sloppy *sloppyMatcher
	// narrowed means that some words have only their offsets in the candidate documents.
	narrowed bool

	norms  []uint8
	table  *bm25.Table
	weight float32

	found phraseMatches
	done  bool
}

type boundWord struct {
	offsets  *kernel.Set
	term     *termScorer // nil for a word with alternatives
	position int
}

// phraseMatches lists documents, with their frequencies unless freqs is nil. Both have room for all.
type phraseMatches struct {
	docs  []uint32
	freqs []float32
}

func (m *phraseScorer) max() float32          { return m.weight }
func (m *phraseScorer) bitmap() kernel.Bitmap { return nil }

// phraseAffinity guesses how much more often the words of a phrase meet than chance would have it.
const phraseAffinity = 4

func (m *phraseScorer) size() int {
	if m.done {
		return len(m.found.docs)
	}
	size := float64(len(m.words[0].offsets.Values))
	for _, w := range m.words[1:] {
		size *= min(phraseAffinity*float64(len(w.offsets.Values))/float64(m.layout.Size()), 1)
	}
	return min(int(size)+1, m.x.docs)
}

func (m *phraseScorer) matches(bool) docSet {
	if x, lead := m.x, m.words[0].offsets.Values; !m.done {
		m.found.docs = x.lists.take(min(len(lead), x.docs) + 1)[:0]
		if m.norms != nil && m.sloppy == nil {
			m.found.freqs = kernel.Floats(x.lists.take(cap(m.found.docs)))[:0]
		}
		m.evaluate(&m.found, lead, 0)
		m.done = true
	}
	return docSet{list: m.found.docs}
}

// evaluate appends the matches around some of the rarest word's offsets, which come a document at a
// time and ascend within one. It may leave out those that score below floor.
func (m *phraseScorer) evaluate(found *phraseMatches, offsets []uint32, floor float32) {
	x, lead := m.x, m.words[0].position
	defer x.batches.release(x.batches.used)
	buffer, ranks := x.batches.take(batchSize), x.batches.take(batchSize)
	previous := uint32(0)
	for len(offsets) > 0 && x.running() {
		batch := offsets[:min(len(offsets), batchSize)]
		offsets = offsets[len(batch):]
		for _, w := range m.words[1:] {
			if m.sloppy == nil {
				batch = w.offsets.Keep(buffer, batch, uint32(w.position-lead))
			} else {
				batch = w.offsets.KeepNear(buffer, batch, w.position-lead-m.sloppy.slop, uint32(2*m.sloppy.slop))
			}
		}
		// A rank here is the number of the value that an offset is in, plus one.
		ranks = ranks[:len(batch)]
		m.layout.Values.Ranks(ranks, batch, 1)
		switch {
		case m.sloppy == nil:
			m.addAll(found, m.withinValues(ranks, batch))
		case found.freqs == nil && m.sloppy.isPair():
			m.addAll(found, m.nearPairs(ranks, batch))
		case len(ranks) > 0:
			last := ranks[len(ranks)-1]
			m.addSloppy(found, ranks, previous, floor, len(offsets) > 0)
			previous = last
		}
	}
}

// withinValues drops the ranks of the matches that step over the gap between two values, as only a
// phrase with holes can.
func (m *phraseScorer) withinValues(ranks, offsets []uint32) []uint32 {
	if int(m.width) < len(m.words) {
		return ranks
	}
	starts, kept := m.layout.Values.Values, ranks[:0]
	for i, rank := range ranks {
		if first := int(offsets[i]) - m.words[0].position; first >= int(starts[rank-1]) && first+int(m.width) < int(starts[rank]) {
			kept = append(kept, rank)
		}
	}
	return kept
}

func (m *phraseScorer) docOf(rank uint32) uint32 {
	if m.layout.ValueDocs != nil {
		return m.layout.ValueDocs[rank-1]
	}
	return rank - 1
}

// addAll counts a match in each of some values.
func (m *phraseScorer) addAll(found *phraseMatches, ranks []uint32) {
	docs, freqs := found.docs[:cap(found.docs)], found.freqs[:cap(found.freqs)]
	last, previous, count := len(found.docs)-1, uint32(math.MaxUint32), uint32(0)
	if last >= 0 {
		if previous = docs[last]; found.freqs != nil {
			count = uint32(freqs[last])
		}
	}
	for _, rank := range ranks {
		// Arithmetic takes the place of a branch that could not be predicted.
		doc := m.docOf(rank)
		isNew := uint32((uint64(doc^previous) + math.MaxUint32) >> 32)
		last, count, previous = last+int(isNew), count&(isNew-1)+1, doc
		if docs[last] = doc; len(freqs) > 0 {
			freqs[last] = float32(count)
		}
	}
	if found.docs = docs[:last+1]; found.freqs != nil {
		found.freqs = freqs[:last+1]
	}
}

// within evaluates the phrase in some documents only.
func (m *phraseScorer) within(found *phraseMatches, docs []uint32) {
	x := m.x
	defer x.batches.release(x.batches.used)
	buffer := x.batches.take(len(docs))
	for _, w := range m.words {
		if w.term != nil && !m.narrowed {
			docs = w.term.keep(buffer, docs)
		}
	}
	lead, offsets := m.words[0].offsets, x.batches.take(batchSize)[:0]
	for _, doc := range docs {
		from, to := lead.Rank(m.layout.DocStarts[doc]), lead.Rank(m.layout.DocStarts[doc+1])
		offsets = append(offsets, lead.Values[from:to]...)
	}
	m.evaluate(found, offsets, 0)
}

func (m *phraseScorer) keep(dst, docs []uint32) []uint32 {
	found := phraseMatches{docs: dst[:0]}
	m.within(&found, docs)
	return found.docs
}

func (m *phraseScorer) score(places []uint32, scores []float32, docs []uint32, _ float32) int {
	found := phraseMatches{places[:0], scores[:0]}
	m.within(&found, docs)
	for i, doc := range found.docs {
		scores[i] = m.table.Score(m.weight, scores[i], m.norms[doc])
	}
	return len(placesOf(found.docs, docs))
}
