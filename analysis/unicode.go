package analysis

import (
	"unicode/utf16"
	"unicode/utf8"

	"github.com/blevesearch/segment"
)

// maxWordUnits is the longest word in UTF-16 code units. Longer ones are split, as Lucene does.
const maxWordUnits = 255

// addUnicodeWords adds the words from start, which is between words, up to the next space that ASCII
// follows, and returns where it stopped.
func (a *wordAnalyzer) addUnicodeWords(dst *Tokens, text []byte, start int) int {
	// This part of the copy holds no terms, so it can be respelt for the segmenter.
	run := dst.Bytes[:len(text)]
	end := start
	for end < len(text) {
		if text[end] < utf8.RuneSelf {
			end++
			if text[end-1] <= ' ' && end < len(text) && text[end] < utf8.RuneSelf {
				break
			}
			continue
		}
		r, size := utf8.DecodeRune(text[end:])
		t := traitsOf(r)
		if a.fold {
			copy(run[end:], standIns[t.textClass][size])
		} else {
			copy(run[end:], standIns[t.standardClass][size])
		}
		end += size
	}

	for at := start; at < end; {
		size, isWord := nextWord(text[at:end], run[at:end])
		if isWord {
			from := len(dst.Bytes)
			dst.Bytes = a.Normalize(dst.Bytes, text[at:at+size])
			dst.finish(from, len(dst.List), at, at+size)
		}
		at += size
	}
	return end
}

// nextWord measures the word at the start of text, or else something to skip. Respelt is the same text
// with stand-ins for the characters that the segmenter would get wrong.
func nextWord(text, respelt []byte) (size int, isWord bool) {
	first, firstSize := utf8.DecodeRune(text)
	if first < utf8.RuneSelf && kinds[first] == 0 && first != '_' && first != '#' && first != '*' {
		return 1, false
	}
	if size := simpleWordSize(first, text); size > 0 {
		return size, true
	}
	limit := min(len(text), 4*maxWordUnits)
	for range utf8.UTFMax - 1 {
		if limit < len(text) && !utf8.RuneStart(text[limit]) {
			limit--
		}
	}
	size = longestWord(first, text[:limit], respelt[:limit])
	if size > maxWordUnits {
		limit = wordLimit(text)
		size = longestWord(first, text[:limit], respelt[:limit])
	}
	switch {
	case size == 0:
		return firstSize, false
	case !isConnector(first) || skip(text[:size], 0, isConnectorOrExtend) < size:
		return size, true
	}
	// Connectors alone are no word, but the last ones of a long run may start one.
	connectors := skip(text, 0, isConnector)
	if connectors <= size && size < limit {
		return connectors, false
	}
	next := max(connectors-3*maxWordUnits, firstSize)
	for next < len(text) && !utf8.RuneStart(text[next]) {
		next++
	}
	return next, false
}

// simpleWordSize measures the words that need no segmenter: a lone ideograph, or letters and digits
// with a space after them or after one stop or comma. Otherwise it returns 0.
func simpleWordSize(first rune, text []byte) int {
	if traitsOf(first).flags&ideograph != 0 {
		size := utf8.RuneLen(first)
		if next, _ := utf8.DecodeRune(text[size:]); traitsOf(next).isSettled() && !isExtend(next) {
			return size
		}
		return 0
	}
	size := skip(text[:min(len(text), maxWordUnits)], 0, isAlphanumeric)
	after := size
	if after < len(text) && (text[after] == '.' || text[after] == ',') {
		after++
	}
	if after < len(text) && text[after] > ' ' {
		return 0
	}
	return size
}

// longestWord returns the size of the longest word, emoji or run of an unspaced script that starts the
// text, or 0.
func longestWord(first rune, text, respelt []byte) int {
	if isUnspaced(first) {
		return skip(text, 0, func(r rune) bool { return isUnspaced(r) || isExtend(r) })
	}
	size := emojiSize(first, text)
	if isExtend(first) {
		return size
	}
	if _, word, kind, _ := segment.SegmentWords(respelt, true); kind != segment.None {
		size = max(size, len(word))
	}
	return size
}

// wordLimit returns how many bytes of text fit in a word.
func wordLimit(text []byte) int {
	units := 0
	return skip(text, 0, func(r rune) bool {
		units += utf16.RuneLen(r)
		return units <= maxWordUnits
	})
}

// skip returns the offset of the first character from at on that is not wanted.
func skip(text []byte, at int, wanted func(rune) bool) int {
	for at < len(text) {
		r, size := utf8.DecodeRune(text[at:])
		if !wanted(r) {
			break
		}
		at += size
	}
	return at
}
