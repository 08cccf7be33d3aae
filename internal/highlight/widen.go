package highlight

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxRetreat is how many characters of context a cut gives up to fall between words.
const maxRetreat = 24

// widen adds context from free to both sides of core, up to size characters in all.
func widen(text string, core, free Span, size int) Span {
	if free.End-free.Start <= size && free == (Span{0, len(text)}) {
		return free
	}
	var length int
	core.End, length = forward(text[:min(core.End, free.End)], core.Start, size)
	room := size - length
	start, before := backward(text, free.Start, core.Start, room/3)
	end, after := forward(text[:free.End], core.End, room-before)
	start, _ = backward(text, free.Start, start, room-before-after)

	if start > 0 {
		limit, _ := forward(text[:core.Start], start, maxRetreat)
		start = nearestCut(text, start, limit)
		start = core.Start - len(strings.TrimLeftFunc(text[start:core.Start], unicode.IsSpace))
	}
	if end < len(text) {
		limit, _ := backward(text, core.End, end, maxRetreat)
		end = nearestCut(text, end, limit)
		end = core.End + len(strings.TrimRightFunc(text[core.End:end], unicode.IsSpace))
	}
	return Span{start, end}
}

// nearestCut returns the first offset on the way from at to limit that is next to a space, or else the
// first that does not part a letter from its marks.
func nearestCut(text string, at, limit int) int {
	fallback := -1
	for {
		previous, back := utf8.DecodeLastRuneInString(text[:at])
		next, ahead := utf8.DecodeRuneInString(text[at:])
		if unicode.IsSpace(previous) || unicode.IsSpace(next) {
			return at
		}
		if fallback < 0 && (at == limit || !unicode.IsMark(next)) {
			fallback = at
		}
		switch {
		case at < limit:
			at = min(at+ahead, limit)
		case at > limit:
			at = max(at-back, limit)
		default:
			return fallback
		}
	}
}

// forward moves from at over at most n characters.
func forward(text string, at, n int) (offset, moved int) {
	for i := range text[at:] {
		if moved == n {
			return at + i, moved
		}
		moved++
	}
	return len(text), moved
}

// backward moves from at towards limit over at most n characters.
func backward(text string, limit, at, n int) (offset, moved int) {
	for ; moved < n && at > limit; moved++ {
		for at--; at > limit && !utf8.RuneStart(text[at]); {
			at--
		}
	}
	return at, moved
}
