package segment

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math"
	"math/bits"

	"github.com/lucandra/lucandra/analysis"
	"github.com/lucandra/lucandra/internal/kernel"
)

// termTable numbers distinct terms in the order they are met.
type termTable struct {
	slots []termSlot // open addressing, at most half full
	bytes []byte
	ends  []uint32 // by number
	salt  uint64
}

// termSlot settles a lookup of a short term with no second memory access.
type termSlot struct {
	// head is a short term's first eight bytes, and a long one's hash.
	head uint64
	// tail is a short term's other bytes under its length plus one. It is 0 in an empty slot.
	tail   uint32
	number uint32
}

const (
	shortTerm = 11
	longTail  = math.MaxUint32
)

// shortMasks keeps the bytes of a term of each length, in a head and in a tail.
var shortMasks = func() (masks [shortTerm + 1]struct{ head, tail uint64 }) {
	for size := range masks {
		masks[size].head, masks[size].tail = 1<<(8*min(size, 8))-1, 1<<(8*max(size-8, 0))-1
	}
	return masks
}()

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

func slotOf(term []byte) termSlot {
	if len(term) > shortTerm {
		return termSlot{head: maphash.Bytes(termSeed, term[:min(len(term), maxTermSize)]), tail: longTail}
	}
	var padded [shortTerm + 1]byte
	copy(padded[:], term)
	return shortSlot(&padded, len(term))
}

// shortSlot takes a term with whatever follows it.
func shortSlot(term *[shortTerm + 1]byte, size int) termSlot {
	mask := &shortMasks[size]
	return termSlot{
		head: binary.LittleEndian.Uint64(term[:]) & mask.head,
		tail: binary.LittleEndian.Uint32(term[8:])&uint32(mask.tail) | uint32(size+1)<<24,
	}
}

func (t *termTable) home(key termSlot) uint32 {
	high, low := bits.Mul64(key.head^t.salt, 0x9e3779b97f4a7c15^uint64(key.tail)<<1)
	return uint32(high^low>>32) & uint32(len(t.slots)-1)
}

// number returns a term's number, adding it if it is new.
func (t *termTable) number(term []byte) uint32 {
	t.reserve(1)
	key := slotOf(term)
	key.number = t.home(key)
	return t.find(key, term)
}

// numbers is number for each token. It first asks for all their slots, so that the cache misses
// overlap; with one lookup after another they are a third of indexing.
func (t *termTable) numbers(dst []uint32, list []analysis.Token, text []byte) {
	var keys [64]termSlot
	for len(list) > 0 {
		part := list[:min(len(list), len(keys))]
		t.reserve(len(part))
		for i := range part {
			from, size := int(part[i].From), int(part[i].To-part[i].From)
			var key termSlot
			if size <= shortTerm && from+shortTerm < cap(text) {
				key = shortSlot((*[shortTerm + 1]byte)(text[from:from+shortTerm+1]), size)
			} else {
				key = slotOf(text[from : from+size])
			}
			key.number = t.home(key)
			keys[i], dst[i] = key, key.number
		}
		kernel.Prefetch(t.slots, dst[:len(part)])
		for i, key := range keys[:len(part)] {
			if slot := &t.slots[key.number]; slot.head == key.head && slot.tail == key.tail && key.tail != longTail {
				dst[i] = slot.number
			} else {
				dst[i] = t.find(key, text[part[i].From:part[i].To])
			}
		}
		dst, list = dst[len(part):], list[len(part):]
	}
}

// find takes a key whose number is its home.
func (t *termTable) find(key termSlot, term []byte) uint32 {
	term = term[:min(len(term), maxTermSize)]
	for i := int(key.number); ; i = (i + 1) & (len(t.slots) - 1) {
		slot := &t.slots[i]
		if slot.head == key.head && slot.tail == key.tail && (key.tail != longTail || bytes.Equal(t.term(slot.number), term)) {
			return slot.number
		}
		if slot.tail == 0 {
			*slot = termSlot{key.head, key.tail, t.add(term)}
			return slot.number
		}
	}
}

// add gives a term a new number, whether or not it has one.
func (t *termTable) add(term []byte) uint32 {
	t.bytes = append(grown(t.bytes, len(term)), term...)
	t.ends = append(grown(t.ends, 1), uint32(len(t.bytes)))
	return uint32(len(t.ends) - 1)
}

func (t *termTable) reserve(terms int) {
	for 2*(len(t.ends)+terms) > len(t.slots) {
		t.grow()
	}
}

func (t *termTable) grow() {
	old := t.slots
	t.slots, t.salt = kernel.MakeLarge[termSlot](max(2*len(old), 16)), maphash.String(termSeed, "")
	for _, slot := range old {
		if slot.tail != 0 {
			i := int(t.home(slot))
			for t.slots[i].tail != 0 {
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
	return append(kernel.MakeLarge[T](max(2*cap(s), len(s)+n, 16))[:0], s...)
}
