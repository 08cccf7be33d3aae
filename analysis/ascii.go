package analysis

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// ASCII text is split a block at a time, with one bit a byte. A block always starts between words, so
// nothing is carried from one to the next.
const blockSize = 64

const (
	eachByte = 0x0101010101010101
	topBits  = 0x80 * eachByte
)

// Analyze lowers a copy of the text in place, so the term of an ASCII word is at the word's own
// offsets. Other terms follow the copy.
func (a *wordAnalyzer) Analyze(dst *Tokens, text []byte) {
	padded := len(text) + 8
	dst.Bytes = slices.Grow(dst.Bytes[:0], padded+Spare)[:padded]
	copy(dst.Bytes, text)
	binary.LittleEndian.PutUint64(dst.Bytes[len(text):], 0)
	dst.List = dst.List[:0]

	for at := 0; at < len(text); {
		rest := dst.Bytes[at:padded]
		words, visible, unusual := lowerAndClassify(rest[:min(blockSize, (len(text)-at+7)&^7)])
		for inner := visible &^ words & (words << 1) & (words>>1 | 1<<63); inner != 0; inner &= inner - 1 {
			i := bits.TrailingZeros64(inner)
			words |= uint64(joins(rest[i-1], rest[i], rest[i+1])) << i
		}

		// The last word waits for the next block if it may go on.
		done := blockSize - bits.LeadingZeros64(^words)
		needsUnicode := done == 0
		// A byte just past the block may also join the last word, across punctuation.
		if unusual != 0 || len(rest) > blockSize && rest[blockSize] >= 0x80 {
			if i := firstNonASCII(text[at:min(at+blockSize+1, len(text))]); i >= 0 {
				// Go back to the space before it.
				done, needsUnicode = bits.Len64(^visible&(1<<i-1)), true
			}
			words = dropUnderscoreRuns(words, rest)
		}
		dst.addWords(words&(1<<done-1), at)
		at += done
		if needsUnicode {
			at = a.addUnicodeWords(dst, text, at)
		}
	}
}

// lowerAndClassify lowers the ASCII letters of a block whose size is a multiple of 8. It returns masks
// of the letters, digits and underscores, and of the bytes above space, which are right up to the
// first byte that is not ASCII. Unusual is not 0 if there is such a byte or an underscore.
func lowerAndClassify(block []byte) (words, visible, unusual uint64) {
	// Going backwards lets each mask be shifted by a constant.
	for i := len(block); i >= 8; i -= 8 {
		eight := block[i-8 : i : i]
		x := binary.LittleEndian.Uint64(eight)
		low := x &^ topBits
		letters := between(low|0x20*eachByte, 'a', 'z') &^ x & topBits
		binary.LittleEndian.PutUint64(eight, x|letters>>2)
		underscores := ^(low ^ '_'*eachByte + 0x7f*eachByte)
		unusual |= x | underscores
		words = words<<8 | gather(letters|underscores|between(low, '0', '9'))
		visible = visible<<8 | gather(low+(0x7f-' ')*eachByte)
	}
	return words, visible, unusual & topBits
}

// between sets the top bit of each 7-bit byte that is from low to high. Other bits are noise.
func between(x, low, high uint64) uint64 {
	return (x + (0x80-low)*eachByte) &^ (x + (0x7f-high)*eachByte)
}

// gather packs the top bits of 8 bytes into one.
func gather(x uint64) uint64 { return (x & topBits) * 0x0002040810204081 >> 56 }

// Punctuation stays inside a word between two letters or two digits (rules WB6 and WB11 of UAX #29).
const (
	letter = 1 << iota
	digit
)

var (
	joinsKinds = [256]uint8{'.': letter | digit, '\'': letter | digit, ':': letter, ',': digit, ';': digit}
	kinds      = func() (kinds [256]uint8) {
		for c := 'a'; c <= 'z'; c++ {
			kinds[c], kinds[c-'a'+'A'] = letter, letter
		}
		for c := '0'; c <= '9'; c++ {
			kinds[c] = digit
		}
		return kinds
	}()
)

// joins returns 1 if middle keeps its neighbours in one word, and otherwise 0.
func joins(before, middle, after byte) uint8 {
	return (kinds[before]&joinsKinds[middle]&kinds[after] + 1) >> 1
}

func firstNonASCII(text []byte) int {
	i := 0
	for i+8 <= len(text) && binary.LittleEndian.Uint64(text[i:])&topBits == 0 {
		i += 8
	}
	for ; i < len(text); i++ {
		if text[i] >= 0x80 {
			return i
		}
	}
	return -1
}

// dropUnderscoreRuns clears the words that have nothing but underscores.
func dropUnderscoreRuns(words uint64, block []byte) uint64 {
	for starts := words &^ (words << 1); starts != 0; starts &= starts - 1 {
		start := bits.TrailingZeros64(starts)
		end := start
		for end < blockSize && block[end] == '_' {
			end++
		}
		if words>>end&1 == 0 {
			words &^= 1<<end - 1<<start
		}
	}
	return words
}

// addWords adds a token for each run of bits in the block at offset. The top bit is clear.
func (t *Tokens) addWords(words uint64, offset int) {
	starts, ends := words&^(words<<1), ^words&(words<<1)
	first := len(t.List)
	t.List = slices.Grow(t.List, blockSize/2)
	list := t.List[:first+blockSize/2]
	n := first
	for ; starts != 0 && ends != 0; n++ {
		start := uint32(offset + bits.TrailingZeros64(starts))
		end := uint32(offset + bits.TrailingZeros64(ends))
		token := &list[n]
		token.From, token.To, token.Position, token.Start, token.End = start, end, uint32(n), start, end
		starts &= starts - 1
		ends &= ends - 1
	}
	t.List = list[:n]
}
