package search

import (
	"slices"

	"github.com/lucandra/lucandra/internal/kernel"
	"github.com/lucandra/lucandra/internal/segment"
)

// termsMatcher matches any of the terms of a selection.
type termsMatcher struct {
	x     *execution
	runs  []termRun
	dense []kernel.Bitmap
	total int
	found docSet
	done  bool
}

func (x *execution) bindTerms(fd *segment.Field, s *selection) matcher {
	m := &termsMatcher{x: x, runs: x.selectTerms(fd, s)}
	for i, run := range m.runs {
		if i == 0 || run.page != m.runs[i-1].page {
			fd.WantPageDocs(&x.fetch, run.page)
		}
	}
	for i := range m.runs {
		run := &m.runs[i]
		var err error
		if run.docs, err = fd.PageDocs(&x.fetch, run.page); !x.ok(err) {
			return nil
		}
		m.total += len(run.list())
		for _, dense := range run.docs.Dense {
			if run.from <= dense && dense < run.to {
				term := x.openTerm(fd, fd.PageTerm(&x.fetch, run.page, dense))
				docs, err := term.list.Docs()
				if !x.ok(err) {
					return nil
				}
				m.dense, m.total = append(m.dense, docs.Bitmap()), m.total+term.size()
			}
		}
	}
	if m.total == 0 {
		return nil
	}
	return m
}

// list returns the documents of the run's sparse terms, with repeats.
func (r *termRun) list() []uint32 { return r.docs.Docs[r.docs.Starts[r.from]:r.docs.Starts[r.to]] }

func (m *termsMatcher) size() int             { return min(m.total, m.x.docs) }
func (m *termsMatcher) bitmap() kernel.Bitmap { return m.found.bits }

func (m *termsMatcher) matches(bool) docSet {
	if !m.done {
		var all gathering
		all.start(m.x, m.total)
		for _, bits := range m.dense {
			all.add(docSet{bits: bits})
		}
		for i := range m.runs {
			all.add(docSet{list: m.runs[i].list()})
		}
		m.found, m.done = all.finish(), true
	}
	return m.found
}

func (m *termsMatcher) keep(dst, docs []uint32) []uint32 {
	m.found = docSet{bits: m.x.bitmapOf(m.matches(false))}
	return m.found.bits.Keep(dst, docs, true)
}

// earliest returns the matches in the first words of a bitmap. It visits only the terms that start
// so early, which makes it far cheaper than finding them all.
func (m *termsMatcher) earliest(words int) kernel.Bitmap {
	x := m.x
	found, limit := kernel.Bitmap(x.words.take(words)), uint32(64*words)
	clear(found)
	for _, bits := range m.dense {
		found.Or(found, bits)
	}
	defer x.batches.release(x.batches.used)
	var early []uint32
	for i := range m.runs {
		run := &m.runs[i]
		if firsts := run.page.FirstDocs[run.from:run.to]; cap(early) < len(firsts) {
			early = kernel.Below(x.batches.take(len(firsts)), firsts, limit)
		} else {
			early = kernel.Below(early, firsts, limit)
		}
		for _, term := range early {
			starts := run.docs.Starts[run.from+int(term):]
			for _, doc := range run.docs.Docs[starts[0]:starts[1]] {
				if doc >= limit {
					break
				}
				found.Add(doc)
			}
		}
	}
	return found
}

// ranksMatcher matches the documents with a value in a range of a column's ranks.
type ranksMatcher struct {
	x          *execution
	column     *segment.Column
	low, width uint32
	// docs has a document for each value in the range.
	docs  []uint32
	found kernel.Bitmap
}

func (x *execution) bindRanks(fd *segment.Field, s *selection) matcher {
	low, high := x.ordinals(fd, s)
	if x.err != nil || low >= high {
		return nil
	}
	column, err := fd.Column(&x.fetch)
	if !x.ok(err) {
		return nil
	}
	order, err := fd.Order(&x.fetch)
	if !x.ok(err) {
		return nil
	}
	return &ranksMatcher{x: x, column: column, low: uint32(low + 1), width: uint32(high - low), docs: order.Docs[order.Starts[low+1]:order.Starts[high+1]]}
}

func (m *ranksMatcher) size() int             { return min(len(m.docs), m.x.docs) }
func (m *ranksMatcher) bitmap() kernel.Bitmap { return m.found }

func (m *ranksMatcher) matches(bool) docSet {
	switch {
	case m.found != nil:
	case !m.column.HasLists() && m.x.isFew(len(m.docs)):
		return docSet{list: m.docs}
	case m.column.HasLists() || 8*len(m.docs) < m.x.docs:
		m.found = m.x.bitmapOf(docSet{list: m.docs})
	default:
		m.found = m.x.newBitmap()
		m.found.SelectRange(m.column.Lowest, m.low, m.width)
	}
	return docSet{bits: m.found}
}

func (m *ranksMatcher) keep(dst, docs []uint32) []uint32 {
	if m.found != nil {
		return m.found.Keep(dst, docs, true)
	}
	if !m.column.HasLists() {
		return kernel.KeepInRange(dst, docs, m.column.Lowest, m.low, m.width)
	}
	inRange := func(rank uint32) bool { return rank-m.low < m.width }
	dst = dst[:0]
	for _, doc := range docs {
		if inRange(m.column.Lowest[doc]) || slices.ContainsFunc(m.column.More(doc), inRange) {
			dst = append(dst, doc)
		}
	}
	return dst
}
