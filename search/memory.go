package search

import (
	"github.com/lucandra/lucandra/internal/kernel"
	"github.com/lucandra/lucandra/internal/segment"
)

// maxPooledBytes keeps one huge search from pinning its memory for ever.
const maxPooledBytes = 128 << 20

// stack hands out slices with any contents, and takes back all that came after a mark.
type stack[T any] struct {
	items []T
	used  int
}

func (s *stack[T]) take(n int) []T {
	if s.used+n > len(s.items) {
		// Slices taken before keep the old array alive.
		s.items = make([]T, max(2*(s.used+n), 16))
	}
	s.used += n
	return s.items[s.used-n : s.used : s.used]
}

func (s *stack[T]) release(mark int) { s.used = mark }

// slab is a stack of zeroed values, for types that hold pointers.
type slab[T any] struct{ stack[T] }

func (s *slab[T]) new() *T { return &s.take(1)[0] }

func (s *slab[T]) reset() {
	if s.used > 0 {
		clear(s.items[:s.used])
		s.used = 0
	}
}

// memory is an execution's working space.
type memory struct {
	// These last for the search.
	plans     slab[plan]
	planLists slab[*plan]
	found     slab[*segment.Term]
	text      stack[byte]

	// These last for a segment.
	lists         stack[uint32]
	words         stack[uint64]
	sums          stack[uint16]
	matchers      slab[matcher]
	scorers       slab[scorer]
	terms         slab[termScorer]
	intersections slab[intersection]
	unions        slab[union]
	sumScorers    slab[sumScorer]
	runs          slab[termRun]

	// These are released by whoever takes them.
	batches    stack[uint32]
	scores     stack[float32]
	candidates stack[candidate]
	// marks is all zeros between uses.
	marks kernel.Bitmap
}

func (m *memory) leaveSegment() {
	m.lists.used, m.words.used, m.sums.used = 0, 0, 0
	m.matchers.reset()
	m.scorers.reset()
	m.terms.reset()
	m.intersections.reset()
	m.unions.reset()
	m.sumScorers.reset()
	m.runs.reset()
}

// recycle empties the memory, and reports whether it is small enough to keep.
func (m *memory) recycle() bool {
	m.leaveSegment()
	m.plans.reset()
	m.planLists.reset()
	m.found.reset()
	m.text.used = 0
	return 4*len(m.lists.items)+8*len(m.words.items) < maxPooledBytes
}

// keepText copies a term for the rest of the search.
func (m *memory) keepText(term []byte) string {
	kept := m.text.take(len(term))
	copy(kept, term)
	return kernel.String(kept)
}

// newBitmap returns a bitmap of the segment's documents, with any contents.
func (x *execution) newBitmap() kernel.Bitmap { return x.words.take(kernel.Words(x.docs)) }

func (x *execution) emptyBitmap() kernel.Bitmap {
	b := x.newBitmap()
	clear(b)
	return b
}

// markSpace returns an empty bitmap at no cost, which the caller must leave empty.
func (x *execution) markSpace() kernel.Bitmap {
	if words := kernel.Words(x.docs); len(x.marks) < words {
		x.marks = make(kernel.Bitmap, words)
	}
	return x.marks
}
