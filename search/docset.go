package search

import (
	"github.com/lucandra/lucandra/internal/kernel"
	"github.com/lucandra/lucandra/internal/segment"
)

// batchSize keeps a batch of documents, with its scores, in the processor's first cache.
const batchSize = 1024

// matcher finds documents in the current segment, hidden ones included.
type matcher interface {
	// size estimates the number of matches.
	size() int
	// matches returns them all. A caller that will walk them one by one says so.
	matches(walked bool) docSet
	// keep writes the docs that match to dst, in their order. dst has room for all, and may be docs.
	keep(dst, docs []uint32) []uint32
	// bitmap returns the matches if that takes no work, and otherwise nil.
	bitmap() kernel.Bitmap
}

// docSet is distinct documents, as a bitmap or else as a list in any order. It may belong to the
// cache, and must not be changed.
type docSet struct {
	list []uint32
	bits kernel.Bitmap
}

func (s docSet) count() int {
	if s.bits != nil {
		return s.bits.Count()
	}
	return len(s.list)
}

func (x *execution) isFew(count int) bool { return count*segment.ListRatio < x.docs }

// eachBatch yields the documents until told to stop. Those of a bitmap come in ascending order.
func (x *execution) eachBatch(s docSet, yield func(docs []uint32) bool) {
	for list := s.list; len(list) > 0; {
		n := min(len(list), batchSize)
		if !yield(list[:n]) {
			return
		}
		list = list[n:]
	}
	defer x.batches.release(x.batches.used)
	buffer := x.batches.take(batchSize)
	for word := 0; word < len(s.bits); {
		var docs []uint32
		if docs, word = s.bits.Extract(buffer, word); len(docs) > 0 && !yield(docs) {
			return
		}
	}
}

func (x *execution) bitmapOf(s docSet) kernel.Bitmap {
	if s.bits != nil {
		return s.bits
	}
	b := x.emptyBitmap()
	b.AddAll(s.list)
	return b
}

func (x *execution) listOf(bits kernel.Bitmap, count int) []uint32 {
	list, _ := bits.Extract(x.lists.take(count+2*64), 0)
	return list
}

// narrow returns the documents of s that match m, or with wanted false those that do not.
func (x *execution) narrow(s docSet, m matcher, wanted bool) docSet {
	if s.bits == nil && len(s.list) == 0 || x.err != nil {
		return docSet{}
	}
	other := m.bitmap()
	if s.bits != nil && other == nil {
		if !wanted && x.isFew(m.size()) {
			if few := m.matches(false); few.bits == nil {
				rest := x.newBitmap()
				copy(rest, s.bits)
				rest.RemoveAll(few.list)
				return docSet{bits: rest}
			}
		}
		if count := s.bits.Count(); x.isFew(count) {
			s = docSet{list: x.listOf(s.bits, count)}
		} else {
			other = x.bitmapOf(m.matches(false))
		}
	}
	if s.bits == nil {
		kept := x.lists.take(len(s.list))[:0]
		x.eachBatch(s, func(docs []uint32) bool {
			kept = kept[:len(kept)+len(x.sift(kept[len(kept):], docs, m, wanted))]
			return x.running()
		})
		return docSet{list: kept}
	}
	result := x.newBitmap()
	if wanted {
		result.And(s.bits, other)
	} else {
		result.AndNot(s.bits, other)
	}
	return docSet{bits: result}
}

// sift is m.keep, or with wanted false its opposite.
func (x *execution) sift(dst, docs []uint32, m matcher, wanted bool) []uint32 {
	if wanted {
		return m.keep(dst, docs)
	}
	if bits := m.bitmap(); bits != nil {
		return bits.Keep(dst, docs, false)
	}
	defer x.batches.release(x.batches.used)
	unwanted := m.keep(x.batches.take(len(docs)), docs)
	dst = dst[:0]
	for i, doc := range docs {
		if len(unwanted) == 0 {
			return append(dst, docs[i:]...)
		} else if doc == unwanted[0] {
			unwanted = unwanted[1:]
		} else {
			dst = append(dst, doc)
		}
	}
	return dst
}

func (x *execution) visibleMatches(m matcher, walked bool) docSet {
	s := m.matches(walked)
	if x.live != nil {
		s = x.narrow(s, &bitsMatcher{x.live, x.visible}, true)
	}
	return s
}

func (x *execution) countVisible(m matcher) int {
	if t, isTerm := m.(*termScorer); isTerm && x.live == nil {
		return t.size()
	}
	s := m.matches(false)
	switch {
	case x.live == nil:
		return s.count()
	case s.bits != nil:
		return s.bits.CountAnd(x.live)
	}
	return len(x.live.Keep(x.lists.take(len(s.list)), s.list, true))
}

// bitsMatcher matches the documents of a bitmap.
type bitsMatcher struct {
	bits  kernel.Bitmap
	count int
}

func (m *bitsMatcher) size() int                        { return m.count }
func (m *bitsMatcher) matches(bool) docSet              { return docSet{bits: m.bits} }
func (m *bitsMatcher) keep(dst, docs []uint32) []uint32 { return m.bits.Keep(dst, docs, true) }
func (m *bitsMatcher) bitmap() kernel.Bitmap            { return m.bits }
