package index

import (
	"encoding/binary"
	"iter"
	"math/bits"
)

// bitmap is a set of a segment's documents. Nil is the empty set.
type bitmap []uint64

func words(docs int) int { return (docs + 63) / 64 }

// copyOf returns a set with b's members and room for all of a segment's documents.
func copyOf(b bitmap, docs int) bitmap {
	c := make(bitmap, words(docs))
	copy(c, b)
	return c
}

func (b bitmap) word(i int) uint64 {
	if i >= len(b) {
		return 0
	}
	return b[i]
}

func (b bitmap) has(doc uint32) bool { return b.word(int(doc/64))>>(doc%64)&1 != 0 }
func (b bitmap) add(doc uint32)      { b[doc/64] |= 1 << (doc % 64) }
func (b bitmap) remove(doc uint32)   { b[doc/64] &^= 1 << (doc % 64) }

func (b bitmap) count() (n int) {
	for _, word := range b {
		n += bits.OnesCount64(word)
	}
	return n
}

// without yields the members that other lacks, ascending.
func (b bitmap) without(other bitmap) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for i, word := range b {
			for word &^= other.word(i); word != 0; word &= word - 1 {
				if !yield(uint32(i*64 + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

func (b bitmap) within(other bitmap) bool {
	for range b.without(other) {
		return false
	}
	return true
}

// complement returns the segment's other documents.
func (b bitmap) complement(docs int) bitmap {
	c := make(bitmap, words(docs))
	for i := range c {
		c[i] = ^b.word(i)
	}
	if spare := docs % 64; spare != 0 {
		c[len(c)-1] &= 1<<spare - 1
	}
	return c
}

// renumbered yields the members that dropped lacks, by the numbers that they have once the dropped
// documents are taken out.
func (b bitmap) renumbered(dropped bitmap) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		counted, before := 0, 0
		for doc := range b.without(dropped) {
			for ; counted < int(doc/64); counted++ {
				before += bits.OnesCount64(dropped.word(counted))
			}
			if !yield(doc - uint32(before+bits.OnesCount64(dropped.word(counted)&(1<<(doc%64)-1)))) {
				return
			}
		}
	}
}

func (b bitmap) bytes() []byte {
	data := make([]byte, 0, 8*len(b))
	for _, word := range b {
		data = binary.LittleEndian.AppendUint64(data, word)
	}
	return data
}

func bitmapOf(data []byte) bitmap {
	b := make(bitmap, len(data)/8)
	for i := range b {
		b[i] = binary.LittleEndian.Uint64(data[8*i:])
	}
	return b
}
