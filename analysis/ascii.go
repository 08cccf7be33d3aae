package analysis

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode/utf8"
)

// ASCII text is split a block at a time, with one bit a byte. A block always starts between words, so
// nothing is carried from one to the next.
const blockSize = 64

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
		words, special, nonASCII := lowerAndClassify(rest[:min(blockSize, (len(text)-at+7)&^7)], &byteClasses, &caseBits)
		if leading := words & special &^ (words << 1); leading != 0 {
			words = dropUnderscoreRuns(words, words&special, leading)
		}
		for inner := special &^ words & (words << 1) & (words>>1 | 1<<63); inner != 0; inner &= inner - 1 {
			i := bits.TrailingZeros64(inner)
			words |= uint64(joins(rest[i-1], rest[i], rest[i+1])) << i
		}

		// The last word waits for the next block if it may go on.
		done := blockSize - bits.LeadingZeros64(^words)
		// A letter just past the block may join the last word across punctuation.
		nonASCII = nonASCII || len(rest) > blockSize && rest[blockSize] >= utf8.RuneSelf
		if nonASCII {
			done = startOfNonASCII(rest)
		}
		dst.addWords(words&(1<<done-1), at)
		if at += done; nonASCII || done == 0 {
			at = a.addUnicodeWords(dst, text, at)
		}
	}
}

// Each class has a byte of an entry in byteClasses.
const (
	wordShift    = 0  // letters, digits and underscores
	specialShift = 8  // underscores, and punctuation that may be inside a word
	upperShift   = 16 // capitals
	highShift    = 24 // bytes that are not ASCII
)

// byteClasses[i][c] has bit i set in the classes of c, so the OR of eight entries is four 8-bit masks.
var byteClasses = func() (classes [8][256]uint32) {
	for c := range 256 {
		var class uint32
		switch {
		case c == '_':
			class = 1<<wordShift | 1<<specialShift
		case 'A' <= c && c <= 'Z':
			class = 1<<wordShift | 1<<upperShift
		case kinds[c] != 0:
			class = 1 << wordShift
		case joinsKinds[c] != 0:
			class = 1 << specialShift
		case c >= utf8.RuneSelf:
			class = 1 << highShift
		}
		for i := range classes {
			classes[i][c] = class << i
		}
	}
	return classes
}()

// caseBits[mask] lowers those of eight bytes that are in the mask.
var caseBits = func() (cases [256]uint64) {
	for mask := 1; mask < len(cases); mask++ {
		cases[mask] = cases[mask>>1]<<8 | uint64(mask&1)*('a'-'A')
	}
	return cases
}()

// lowerAndClassify lowers the ASCII letters of a block whose size is a multiple of 8, and returns the
// masks of its word bytes and special bytes. The tables are arguments to keep them in registers.
func lowerAndClassify(block []byte, t *[8][256]uint32, cases *[256]uint64) (words, special uint64, nonASCII bool) {
	var all uint32
	// Going backwards lets each mask be shifted by a constant.
	for len(block) >= 8 {
		b := (*[8]byte)(block[len(block)-8:])
		block = block[:len(block)-8]
		classes := t[0][b[0]] | t[1][b[1]] | t[2][b[2]] | t[3][b[3]] | t[4][b[4]] | t[5][b[5]] | t[6][b[6]] | t[7][b[7]]
		binary.LittleEndian.PutUint64(b[:], binary.LittleEndian.Uint64(b[:])|cases[uint8(classes>>upperShift)])
		words = words<<8 | uint64(uint8(classes>>wordShift))
		special = special<<8 | uint64(uint8(classes>>specialShift))
		all |= classes
	}
	return words, special, all>>highShift != 0
}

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

// startOfNonASCII returns the offset after the last space before the first byte that is not ASCII.
func startOfNonASCII(text []byte) (start int) {
	for i := 0; text[i] < utf8.RuneSelf; i++ {
		if text[i] <= ' ' {
			start = i + 1
		}
	}
	return start
}

// dropUnderscoreRuns clears the words that have nothing but underscores. Leading has the underscores
// that start a word.
func dropUnderscoreRuns(words, underscores, leading uint64) uint64 {
	for ; leading != 0; leading &= leading - 1 {
		first := leading & -leading
		// The carry stops on the first byte after the run, if that is in the block.
		if after := (underscores + first) &^ underscores; after&^words != 0 {
			words &^= after - first
		}
	}
	return words
}

// addWords adds a token for each run of bits in the block at offset. The top bit is clear.
func (t *Tokens) addWords(words uint64, offset int) {
	starts, ends := words&^(words<<1), ^words&(words<<1)
	position, count := len(t.List), bits.OnesCount64(starts)
	if cap(t.List) < position+count {
		t.List = slices.Grow(t.List, count)
	}
	t.List = t.List[:position+count]
	list, base := t.List, uint32(offset)
	for ; uint(position) < uint(len(list)); position++ {
		start := base + uint32(bits.TrailingZeros64(starts|1<<63))
		end := base + uint32(bits.TrailingZeros64(ends|1<<63))
		token := &list[position]
		token.From, token.To, token.Position, token.Start, token.End = start, end, uint32(position), start, end
		starts &= starts - 1
		ends &= ends - 1
	}
}
