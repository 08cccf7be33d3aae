package schema

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf16"
	"unicode/utf8"
)

// at returns source[i], or 0 outside the source.
func at(source []byte, i int) byte {
	if uint(i) < uint(len(source)) {
		return source[i]
	}
	return 0
}

func skipSpace(source []byte, i int) int {
	const spaces uint64 = 1<<' ' | 1<<'\t' | 1<<'\n' | 1<<'\r'
	for uint(i) < uint(len(source)) && source[i] <= ' ' && spaces>>source[i]&1 != 0 {
		i++
	}
	return i
}

// scanText returns the position of the first quote, backslash or control character from i on, or the
// length of the source. If ascii is true, all that lies before it is ASCII.
func scanText(source []byte, i int) (end int, ascii bool) {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	var seen uint64
	for ; i <= len(source)-8; i += 8 {
		word := binary.LittleEndian.Uint64(source[i : i+8 : i+8])
		seen |= word
		// Flipping bit 1 turns the quote into 0x20 and keeps control characters below it. A borrow
		// can flag a wrong byte, but only after a right one.
		flagged := (((word ^ 0x02*ones) - 0x21*ones) | ((word ^ '\\'*ones) - ones)) &^ word & highs
		if flagged != 0 {
			return i + bits.TrailingZeros64(flagged)/8, seen&highs == 0
		}
	}
	for ; i < len(source) && source[i] >= ' ' && source[i] != '"' && source[i] != '\\'; i++ {
		seen |= uint64(source[i])
	}
	return i, seen&highs == 0
}

var escapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// unescape appends the rest of a JSON string, from source[i] on. It returns the position of the closing
// quote, or else of the fault. Half a surrogate pair becomes U+FFFD.
func unescape(dst, source []byte, i int) (_ []byte, end int, ok bool) {
	for {
		end, _ = scanText(source, i)
		dst, i = append(dst, source[i:end]...), end
		if at(source, i) != '\\' {
			return dst, i, at(source, i) == '"'
		}
		if c := escapes[at(source, i+1)]; c != 0 {
			dst, i = append(dst, c), i+2
			continue
		}
		r := unicodeEscape(source, i)
		if r < 0 {
			return dst, i, false
		}
		if i += len(`\u0000`); utf16.IsSurrogate(r) {
			if r = utf16.DecodeRune(r, unicodeEscape(source, i)); r != utf8.RuneError {
				i += len(`\u0000`)
			}
		}
		dst = utf8.AppendRune(dst, r)
	}
}

// unicodeEscape returns the value of the \uXXXX at source[i], or -1.
func unicodeEscape(source []byte, i int) (r rune) {
	if i+6 > len(source) || source[i] != '\\' || source[i+1] != 'u' {
		return -1
	}
	for _, c := range source[i+2 : i+6] {
		switch letter := (c | 0x20) - 'a'; {
		case isDigit(c):
			r = r<<4 | rune(c-'0')
		case letter < 6:
			r = r<<4 | rune(letter+10)
		default:
			return -1
		}
	}
	return r
}
