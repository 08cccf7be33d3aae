// Package kernel holds the inner loops: bit packing, and operations on sets and bitmaps.
//
// All assembly and all use of unsafe are here. Each vector kernel has a plain Go twin, which is both
// its fallback and its test oracle.
package kernel

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// GroupSize is how many values share one bit width in a packed list.
const GroupSize = 32

// AppendPacked appends values in groups, each a byte that gives the bit width and then the values,
// lowest bit first. The number of values is not stored.
func AppendPacked(dst []byte, values []uint32) []byte {
	for len(values) > 0 {
		group := values[:min(len(values), GroupSize)]
		values = values[len(group):]
		var all uint32
		for _, v := range group {
			all |= v
		}
		width := uint(bits.Len32(all))
		dst = append(slices.Grow(dst, 1+4*GroupSize+8), byte(width))
		if width == 0 {
			continue
		}
		out := (*[4*GroupSize + 8]byte)(dst[len(dst):cap(dst)])
		var pending uint64
		var filled, at uint
		for _, v := range group {
			pending |= uint64(v) << (filled & 63)
			filled += width
			binary.LittleEndian.PutUint64(out[at&(4*GroupSize-1):], pending)
			at += filled >> 3
			pending >>= filled & 56
			filled &= 7
		}
		dst = dst[:len(dst)+(len(group)*int(width)+7)/8]
	}
	return dst
}

// Unpack fills dst from a packed list and returns the bytes after it. It reports false if src is
// too short or malformed.
func Unpack(dst []uint32, src []byte) (rest []byte, ok bool) {
	for len(dst) > 0 {
		if len(dst) >= GroupSize {
			done, used := unpackGroups(dst, src)
			if dst, src = dst[done:], src[used:]; len(dst) == 0 {
				break
			}
		}
		if len(src) == 0 || src[0] > 32 {
			return nil, false
		}
		group, width := dst[:min(len(dst), GroupSize)], uint(src[0])
		size := (len(group)*int(width) + 7) / 8
		if src = src[1:]; len(src) < size {
			return nil, false
		}
		unpackGroup(group, src, width)
		dst, src = dst[len(group):], src[size:]
	}
	return src, true
}

func unpackGroup(group []uint32, in []byte, width uint) {
	for i := range group {
		group[i] = unpackOne(in, uint(i)*width, width)
	}
}

func unpackOne(in []byte, bit, width uint) uint32 {
	var word uint64
	if rest := in[bit>>3:]; len(rest) >= 8 {
		word = binary.LittleEndian.Uint64(rest)
	} else {
		for j, b := range rest {
			word |= uint64(b) << (8 * j & 63)
		}
	}
	return uint32(word >> (bit & 7) & (1<<(width&63) - 1))
}

// ZigZag maps a small difference of either sign to a small number.
func ZigZag(value, previous uint32) uint32 {
	d := int32(value - previous)
	return uint32(d<<1 ^ d>>31)
}

// UnZigZag reverses ZigZag.
func UnZigZag(code, previous uint32) uint32 { return previous + (code>>1 ^ -(code & 1)) }
