package kernel

import "math/bits"

// Bitmap has one bit for each number. Bitmaps that meet in one operation have the same length.
type Bitmap []uint64

// Words returns the length of a bitmap of n bits.
func Words(n int) int { return (n + 63) / 64 }

// Has reports whether v is set.
func (b Bitmap) Has(v uint32) bool { return b[v>>6]>>(v&63)&1 != 0 }

// Add sets v.
func (b Bitmap) Add(v uint32) { b[v>>6] |= 1 << (v & 63) }

// AddAll sets each of the values.
func (b Bitmap) AddAll(values []uint32) {
	for _, v := range values {
		b[v>>6] |= 1 << (v & 63)
	}
}

// RemoveAll clears each of the values.
func (b Bitmap) RemoveAll(values []uint32) {
	for _, v := range values {
		b[v>>6] &^= 1 << (v & 63)
	}
}

// AddNew sets each of the values, and appends to dst those that were not yet set. There must be
// room in dst for them all. It may be values[:0].
func (b Bitmap) AddNew(dst, values []uint32) []uint32 {
	n := uint(len(dst))
	dst = dst[:len(dst)+len(values)]
	for _, v := range values {
		word := b[v>>6]
		b[v>>6] = word | 1<<(v&63)
		*at(dst, n) = v
		n += uint(^word >> (v & 63) & 1)
	}
	return dst[:n]
}

// Fill sets the first n bits, which must be all but the spare ones of the last word.
func (b Bitmap) Fill(n int) {
	for i := range b {
		b[i] = ^uint64(0)
	}
	if n%64 != 0 {
		b[len(b)-1] = 1<<(n%64) - 1
	}
}

// Keep writes to dst the values that are set, or with set false those that are not, and returns
// them. dst must have room for all the values, and may be values itself.
func (b Bitmap) Keep(dst, values []uint32, set bool) []uint32 {
	dst = dst[:len(values)]
	var flip uint64
	if !set {
		flip = 1
	}
	n := uint(0)
	for _, v := range values {
		*at(dst, n) = v
		n += uint(b[v>>6]>>(v&63)&1 ^ flip)
	}
	return dst[:n]
}

// Extract writes the numbers of set bits to dst in ascending order, starting at a word, for as long
// as dst has room for a whole word. It returns them, and the word to go on from.
func (b Bitmap) Extract(dst []uint32, word int) (values []uint32, next int) {
	dst = dst[:cap(dst)]
	var buffer [256]uint32
	n := 0
	for word < len(b) {
		part := b[word:min(word+len(buffer), len(b))]
		done, listed := nonZeroLanes(buffer[:], part, uint32(word))
		for i := done; i < len(part); i++ {
			if part[i] != 0 {
				buffer[listed] = uint32(word + i)
				listed++
			}
		}
		done, found := b.extractListed(dst[n:], buffer[:listed])
		if n += found; done < listed {
			return dst[:n], int(buffer[done])
		}
		word += len(part)
	}
	return dst[:n], word
}

// extractListed writes the numbers of the bits in some words, for as long as dst has room for a word.
func (b Bitmap) extractListed(dst, words []uint32) (done, n int) {
	for done, n = extractLanes(dst, b, words); done < len(words) && n+64 <= len(dst); done++ {
		for w := b[words[done]]; w != 0; w &= w - 1 {
			dst[n] = words[done]<<6 + uint32(bits.TrailingZeros64(w))
			n++
		}
	}
	return done, n
}

// And makes b the intersection of x and y, either of which may be b.
func (b Bitmap) And(x, y Bitmap) {
	x, y = x[:len(b)], y[:len(b)]
	for i := andWords(b, x, y); i < len(b); i++ {
		b[i] = x[i] & y[i]
	}
}

// Or makes b the union of x and y, either of which may be b.
func (b Bitmap) Or(x, y Bitmap) {
	x, y = x[:len(b)], y[:len(b)]
	for i := orWords(b, x, y); i < len(b); i++ {
		b[i] = x[i] | y[i]
	}
}

// AndNot makes b hold what is in x and not in y, either of which may be b.
func (b Bitmap) AndNot(x, y Bitmap) {
	x, y = x[:len(b)], y[:len(b)]
	for i := andNotWords(b, x, y); i < len(b); i++ {
		b[i] = x[i] &^ y[i]
	}
}

// Count returns the number of set bits.
func (b Bitmap) Count() int { return b.CountAnd(b) }

// CountAnd returns the size of the intersection with other.
func (b Bitmap) CountAnd(other Bitmap) int {
	other = other[:len(b)]
	done, count := countAndWords(b, other)
	for i := done; i < len(b); i++ {
		count += bits.OnesCount64(b[i] & other[i])
	}
	return count
}

// SelectRange makes b say which of the values are in [low, low+width).
func (b Bitmap) SelectRange(values []uint32, low, width uint32) {
	b = b[:Words(len(values))]
	for w := rangeWords(b, values, low, width); w < len(b); w++ {
		var word uint64
		for i, v := range values[w*64 : min(w*64+64, len(values))] {
			word |= (uint64(v-low) - uint64(width)) >> 63 << (i & 63)
		}
		b[w] = word
	}
}
