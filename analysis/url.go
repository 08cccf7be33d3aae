package analysis

import (
	"encoding/hex"
	"slices"
	"unicode"
	"unicode/utf8"
)

// urlAnalyzer makes a token of each run of letters and digits, and splits one at about 255 bytes.
type urlAnalyzer struct{}

func (urlAnalyzer) Normalize(dst, text []byte) []byte { return appendFolded(dst, text) }

func (urlAnalyzer) Analyze(dst *Tokens, text []byte) {
	dst.List, dst.Bytes = dst.List[:0], slices.Grow(dst.Bytes[:0], len(text)+Spare)
	for at := 0; at < len(text); {
		start, from := at, len(dst.Bytes)
		for end := min(len(text), at+maxWordUnits); at < end && kinds[text[at]] != 0; at++ {
			dst.Bytes = append(dst.Bytes, lowerASCII(text[at]))
		}
		if at < len(text) && (text[at] == '%' || text[at] >= utf8.RuneSelf) {
			at = appendURLWord(dst, text, from, at)
		}
		if dst.finish(from, len(dst.List), start, at); at == start {
			_, size := decodeURLRune(text[at:])
			at += size
		}
	}
}

// appendURLWord goes on with the term at dst.Bytes[from:] over any script and any escapes, folds it,
// and returns the end of its word.
func appendURLWord(dst *Tokens, text []byte, from, at int) int {
	afterIdeograph := false
	for at < len(text) && len(dst.Bytes)-from < maxWordUnits {
		r, size := decodeURLRune(text[at:])
		started := len(dst.Bytes) > from
		if !started || !isExtend(r) {
			isIdeograph := traitsOf(r).flags&ideograph != 0
			if !unicode.IsLetter(r) && !unicode.IsDigit(r) || started && (isIdeograph || afterIdeograph) {
				break
			}
			afterIdeograph = isIdeograph
		}
		dst.Bytes = utf8.AppendRune(dst.Bytes, r)
		at += size
	}
	decoded := len(dst.Bytes)
	dst.Bytes = appendFolded(dst.Bytes, dst.Bytes[from:])
	dst.Bytes = append(dst.Bytes[:from], dst.Bytes[decoded:]...)
	return at
}

// decodeURLRune reads one character, which may be written as percent escapes.
func decodeURLRune(text []byte) (r rune, size int) {
	const escapeSize = len("%20")
	var decoded [utf8.UTFMax]byte
	n := 0
	for rest := text; n < len(decoded) && len(rest) >= escapeSize && rest[0] == '%'; rest = rest[escapeSize:] {
		if _, err := hex.Decode(decoded[n:], rest[1:escapeSize]); err != nil {
			break
		}
		n++
	}
	if n == 0 {
		return utf8.DecodeRune(text)
	}
	r, size = utf8.DecodeRune(decoded[:n])
	return r, size * escapeSize
}
