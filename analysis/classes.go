package analysis

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/rangetable"
)

// class is a word-break class of UAX #29.
type class uint8

const (
	unchanged class = iota
	otherClass
	letterClass
	numericClass
	extendClass
	connectorClass
	ideographClass
)

// standIns holds a character that the segmenter puts in each class, by size in bytes.
var standIns = [...][utf8.UTFMax + 1]string{
	otherClass:     {1: " ", 2: "  ", 3: "   ", 4: "    "},
	letterClass:    {2: "é", 3: "ḁ", 4: "𐐀"},
	numericClass:   {2: "٠", 3: "०", 4: "𝟎"},
	extendClass:    {2: "\u0301", 3: "\u20d0", 4: "\U000e0100"},
	connectorClass: {3: "‿"},
	ideographClass: {3: "一", 4: "𠀀"},
}

// knownToSegmenter holds the characters of the Unicode version that the segmenter was built from.
var knownToSegmenter = rangetable.Assigned("8.0.0")

const narrowSpace = '\u202f'

// correctedClass returns the class of a character that is newer than the segmenter's tables, or whose
// class has changed since.
func correctedClass(r rune, fold bool) class {
	switch {
	case r < 0x2c2, 0x400 <= r && r < 0x530, 0x4e00 <= r && r < 0x9fd0:
		return unchanged
	case r == utf8.RuneError:
		return otherClass
	case r == narrowSpace && !fold:
		// French sets this space before punctuation, so only Lucene's rules glue it to a word.
		return connectorClass
	case isSkinTone(r):
		return extendClass
	case '０' <= r && r <= '９':
		return numericClass
	case unicode.Is(knownToSegmenter, r):
		return unchanged
	case isExtend(r):
		return extendClass
	case isUnspaced(r):
		return unchanged
	case unicode.In(r, unicode.Han, unicode.Hiragana):
		return ideographClass
	case unicode.IsDigit(r):
		return numericClass
	case unicode.IsLetter(r) && !unicode.Is(unicode.Ideographic, r):
		return letterClass
	}
	return unchanged
}

// isExtend reports whether r belongs to the character before it (rule WB4).
func isExtend(r rune) bool {
	if r < 0x300 {
		return r == '\u00ad'
	}
	return unicode.In(r, unicode.M, unicode.Cf) && r != '\u200b' || r == 'ﾞ' || r == 'ﾟ' || isSkinTone(r)
}

func isConnector(r rune) bool {
	return r == '_' || r == narrowSpace || r > 0x2000 && unicode.Is(unicode.Pc, r)
}

func isConnectorOrExtend(r rune) bool { return isConnector(r) || isExtend(r) }

// isUnspaced reports whether r is a letter of a script that writes no spaces between words.
func isUnspaced(r rune) bool {
	return r >= 0xe00 && unicode.Is(unspacedScripts, r)
}

// unspacedScripts is Line_Break=Complex_Context: Thai, Lao, Myanmar, Khmer, the Tai scripts and Ahom.
var unspacedScripts = &unicode.RangeTable{
	R16: []unicode.Range16{{Lo: 0x0e01, Hi: 0x0e3a, Stride: 1}, {Lo: 0x0e40, Hi: 0x0e4e, Stride: 1}},
}
