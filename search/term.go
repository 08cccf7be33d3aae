package search

import (
	"github.com/lucandra/lucandra/internal/bm25"
	"github.com/lucandra/lucandra/internal/kernel"
	"github.com/lucandra/lucandra/internal/segment"
)

// termScorer matches one term. It scores only if it has a head.
type termScorer struct {
	x    *execution
	plan *plan
	list segment.List
	head *segment.Head
	// levels is set by blockBounds.
	levels  *segment.Levels
	table   *bm25.Table
	weight  float32
	highest float32
}

// openTerm is for a term that the segment has.
func (x *execution) openTerm(fd *segment.Field, t *segment.Term) *termScorer {
	m := x.terms.new()
	m.x = x
	m.list.Open(&x.fetch, fd, t)
	return m
}

func (x *execution) bindTerm(p *plan, fd *segment.Field, t *segment.Term, scoring bool) matcher {
	if t == nil || t.DocFreq() == 0 {
		return nil
	}
	m := x.openTerm(fd, t)
	if scoring {
		var err error
		if m.head, err = m.list.Head(p.values.average); !x.ok(err) {
			return nil
		}
		m.plan, m.table, m.weight = p, p.values.table(), p.weight
		m.highest = m.bound(m.head.Top)
	}
	if !x.ok(m.list.Hold(p.need)) {
		return nil
	}
	return m
}

func (m *termScorer) bound(level uint8) float32 {
	return m.weight * float32(level) * (roundingSlack / 255.0)
}

func (m *termScorer) size() int    { return m.list.Len() }
func (m *termScorer) max() float32 { return m.highest }

func (m *termScorer) bitmap() kernel.Bitmap {
	if docs := m.list.Decoded(); docs != nil {
		return docs.Bitmap()
	}
	return nil
}

func (m *termScorer) keep(dst, docs []uint32) []uint32 {
	if set := m.list.Decoded(); set != nil {
		return set.Keep(dst, docs, 0)
	}
	x := m.x
	defer x.batches.release(x.batches.used)
	places := x.batches.take(len(docs))
	n, err := m.list.Locate(places, x.batches.take(len(docs)), docs)
	x.ok(err)
	dst = dst[:n]
	for i, place := range places[:n] {
		dst[i] = docs[place]
	}
	return dst
}

func (m *termScorer) matches(walked bool) docSet {
	docs := m.list.Decoded()
	if docs == nil {
		list, err := m.list.Listed(m.x.lists.take)
		if list == nil && err == nil {
			docs, err = m.list.Docs()
		}
		if !m.x.ok(err) {
			return docSet{}
		} else if docs == nil {
			return docSet{list: list}
		}
	}
	if bits := docs.Bitmap(); bits != nil && (!walked || !m.x.isFew(m.size())) {
		return docSet{bits: bits}
	}
	return docSet{list: docs.Values}
}

func (m *termScorer) score(places []uint32, scores []float32, docs []uint32, _ float32) int {
	mark := m.x.batches.used
	impacts, err := m.list.Impacts(places, m.x.batches.take(len(docs)), docs)
	m.x.ok(err)
	table, weight := m.table, m.weight
	scores = scores[:len(impacts)]
	for i, impact := range impacts {
		scores[i] = impact.Score(table, weight)
	}
	m.x.batches.release(mark)
	return len(impacts)
}
