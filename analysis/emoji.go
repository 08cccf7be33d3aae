package analysis

import "unicode/utf8"

const (
	joiner        = '\u200d'
	textStyle     = '\ufe0e'
	emojiStyle    = '\ufe0f'
	keycap        = '\u20e3'
	firstFlagPart = 0x1f1e6
	lastFlagPart  = 0x1f1ff
)

func isSkinTone(r rune) bool { return 0x1f3fb <= r && r <= 0x1f3ff }

func isFlagPart(r rune) bool { return firstFlagPart <= r && r <= lastFlagPart }

// emojiSize measures the emoji sequence (UTS #51) that starts text, or returns 0.
func emojiSize(first rune, text []byte) int {
	switch {
	case first == '#' || first == '*':
		return keycapSize(text)
	case isFlagPart(first):
		second := skip(text, utf8.RuneLen(first), isExtend)
		if r, size := utf8.DecodeRune(text[second:]); isFlagPart(r) {
			return skip(text, second+size, isExtend)
		}
		return 0
	case first == joiner || isPictograph(first) || isSkinTone(first):
		return pictureSize(text)
	}
	return 0
}

func keycapSize(text []byte) int {
	hasKeycap := false
	decorates := func(r rune) bool {
		hasKeycap = hasKeycap || r == keycap
		return isDecoration(r)
	}
	end := skip(text, 1, decorates)
	if styled := skipOne(text, end, emojiStyle); styled > end && skipOne(text, styled, keycap) > styled {
		return skip(text, styled, isDecoration)
	}
	if hasKeycap {
		return end
	}
	return 0
}

// pictureSize measures pictographs that are joined into one picture.
func pictureSize(text []byte) int {
	end := 0
	for at := 0; ; {
		r, size := utf8.DecodeRune(text[at:])
		if afterJoiners := skip(text, at, func(r rune) bool { return r == joiner }); afterJoiners > at {
			r, size = utf8.DecodeRune(text[afterJoiners:])
			if at == 0 && isSkinTone(r) {
				return 0
			}
			at = afterJoiners
		}
		if !isPictograph(r) && !isSkinTone(r) {
			return end
		}
		end = skip(text, at+size, isDecoration)
		if !isSkinTone(r) {
			end = skipOne(text, end, emojiStyle)
		}
		if last, _ := utf8.DecodeLastRune(text[:end]); last != joiner && skipOne(text, end, joiner) == end {
			return max(end, tagsEnd(text, end))
		}
		at = end
	}
}

// tagsEnd returns the end of the tags that name a region's flag, if they are at at.
func tagsEnd(text []byte, at int) int {
	tags := skip(text, at, func(r rune) bool { return 0xe0020 <= r && r <= 0xe007e })
	if end := skipOne(text, tags, 0xe007f); at < tags && tags < end {
		return end
	}
	return 0
}

func isDecoration(r rune) bool { return r != textStyle && r != emojiStyle && isExtend(r) }

func skipOne(text []byte, at int, wanted rune) int {
	if r, size := utf8.DecodeRune(text[at:]); r == wanted {
		return at + size
	}
	return at
}
