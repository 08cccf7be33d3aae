package search

import (
	"math"
	"math/bits"
	"slices"
)

// topScores keeps the best documents. A key is a score's bits above the complement of a document's
// number, so that a greater key is a better hit, and documents may come in any order.
type topScores struct {
	keys  []uint64 // a heap with the worst first, once it is full
	limit int
	// Only keys strictly between these are wanted: better than the worst kept, and past the cursor.
	worst, ceiling uint64
	// floor is the least score that may still be wanted.
	floor float32
}

func scoreKey(score float32, doc uint32) uint64 {
	return uint64(math.Float32bits(score))<<32 | uint64(^doc)
}

func splitKey(key uint64) (score float32, doc uint32) {
	return math.Float32frombits(uint32(key >> 32)), ^uint32(key)
}

func (t *topScores) reset(limit int) {
	*t = topScores{keys: t.keys[:0], limit: limit, ceiling: math.MaxUint64}
}

func (t *topScores) offer(score float32, doc uint32) {
	if key := scoreKey(score, doc); key > t.worst {
		t.insert(key)
	}
}

func (t *topScores) insert(key uint64) {
	switch {
	case key >= t.ceiling:
		return
	case len(t.keys) == t.limit:
		t.sink(0, key)
	default:
		if t.keys = append(t.keys, key); len(t.keys) < t.limit {
			return
		}
		// Hits tend to come best first, and reversed they are nearly a heap already.
		slices.Reverse(t.keys)
		for i := t.limit/2 - 1; i >= 0; i-- {
			t.sink(i, t.keys[i])
		}
	}
	t.worst = t.keys[0]
	t.floor, _ = splitKey(t.worst)
}

func (t *topScores) sink(i int, key uint64) {
	keys := t.keys
	for child := 2*i + 1; child < len(keys); child = 2*i + 1 {
		// The borrow picks the lower child, where a branch would be mispredicted half the time.
		_, borrow := bits.Sub64(keys[min(child+1, len(keys)-1)], keys[child], 0)
		child += int(borrow)
		if key <= keys[child] {
			break
		}
		keys[i], i = keys[child], child
	}
	keys[i] = key
}

// sorted ends the collecting, and returns the keys with the best last.
func (t *topScores) sorted() []uint64 {
	slices.Sort(t.keys)
	return t.keys
}
