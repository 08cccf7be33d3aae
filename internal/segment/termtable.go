package segment

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"slices"
)

// termTable numbers distinct terms in the order they are met.
type termTable struct {
	slots []termSlot // open addressing, at most half full
	bytes []byte
	ends  []uint32 // by number
	salt  uint64
}

// termSlot settles a lookup of up to eight bytes with no second memory access.
type termSlot struct {
	// key is a short term itself, and a longer one's hash.
	key uint64
	// size is the term's length plus one, or 0 in an empty slot.
	size, number uint32
}

var termSeed = maphash.MakeSeed()

func (t *termTable) reset() {
	clear(t.slots)
	t.bytes, t.ends = t.bytes[:0], t.ends[:0]
}

func (t *termTable) term(number uint32) []byte {
	if number == 0 {
		return t.bytes[:t.ends[0]]
	}
	return t.bytes[t.ends[number-1]:t.ends[number]]
}

// firstWord returns a term's first eight bytes, padded with zeros, the first one lowest.
func firstWord(term []byte) uint64 {
	if cap(term) >= 8 {
		return binary.LittleEndian.Uint64(term[:8]) &^ (^uint64(0) << (8 * uint(len(term))))
	}
	var word uint64
	for i, b := range term {
		word |= uint64(b) << (8 * i)
	}
	return word
}

func (t *termTable) home(key uint64) int {
	high, low := bits.Mul64(key^t.salt, 0x9e3779b97f4a7c15)
	return int(high^low>>32) & (len(t.slots) - 1)
}

// number returns a term's number, adding it if it is new.
func (t *termTable) number(term []byte) uint32 {
	if 2*len(t.ends) >= len(t.slots) {
		t.grow()
	}
	var key uint64
	if len(term) <= 8 {
		key = firstWord(term)
	} else {
		term = term[:min(len(term), maxTermSize)]
		key = maphash.Bytes(termSeed, term)
	}
	size := uint32(len(term) + 1)
	for i := t.home(key); ; i = (i + 1) & (len(t.slots) - 1) {
		slot := &t.slots[i]
		if slot.key == key && slot.size == size && (len(term) <= 8 || bytes.Equal(t.term(slot.number), term)) {
			return slot.number
		}
		if slot.size == 0 {
			*slot = termSlot{key, size, uint32(len(t.ends))}
			t.bytes = append(grown(t.bytes, len(term)), term...)
			t.ends = append(grown(t.ends, 1), uint32(len(t.bytes)))
			return slot.number
		}
	}
}

func (t *termTable) grow() {
	old := t.slots
	t.slots, t.salt = make([]termSlot, max(2*len(old), 16)), maphash.String(termSeed, "")
	for _, slot := range old {
		if slot.size != 0 {
			i := t.home(slot.key)
			for t.slots[i].size != 0 {
				i = (i + 1) & (len(t.slots) - 1)
			}
			t.slots[i] = slot
		}
	}
}

// grown makes room for n more elements by doubling, which leaves far less garbage than append does.
func grown[T any](s []T, n int) []T {
	if len(s)+n <= cap(s) {
		return s
	}
	return append(make([]T, 0, max(2*cap(s), len(s)+n, 16)), s...)
}

// sortKey is eight bytes of a term, the first one highest.
type sortKey struct {
	word   uint64
	number uint32
}

// sort puts keys in the order of their terms, all of which agree on their first depth bytes.
func (t *termTable) sort(keys, spare []sortKey, depth int) {
	longest := 0
	for i := range keys {
		term := t.term(keys[i].number)
		keys[i].word = bits.ReverseBytes64(firstWord(term[min(depth, len(term)):]))
		longest = max(longest, len(term))
	}
	if len(keys) < 128 || longest <= depth {
		slices.SortFunc(keys, func(a, b sortKey) int {
			if a.word < b.word {
				return -1
			} else if a.word > b.word {
				return 1
			}
			return bytes.Compare(t.term(a.number), t.term(b.number))
		})
		return
	}
	radixSort(keys, spare[:len(keys)])
	for from, to := 0, 1; from < len(keys); from, to = to, to+1 {
		for to < len(keys) && keys[to].word == keys[from].word {
			to++
		}
		if to-from > 1 {
			t.sort(keys[from:to], spare, depth+8)
		}
	}
}

func radixSort(keys, spare []sortKey) {
	var counts [8][256]uint32
	for _, key := range keys {
		for i := range counts {
			counts[i][byte(key.word>>(8*i))]++
		}
	}
	from, to := keys, spare
	for i := range counts {
		next, shift := &counts[i], 8*uint(i)&63
		if int(next[byte(keys[0].word>>shift)]) == len(keys) {
			continue
		}
		var sum uint32
		for b, count := range next {
			next[b], sum = sum, sum+count
		}
		for _, key := range from {
			b := byte(key.word >> shift)
			to[next[b]] = key
			next[b]++
		}
		from, to = to, from
	}
	if &from[0] != &keys[0] {
		copy(keys, from)
	}
}
