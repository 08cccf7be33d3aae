package analysis

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/rangetable"
)

// The segmenter knows Unicode 8, and Lucene Unicode 12. The segmenter is brought up to date by showing
// it an older character of the same class and size in place of each that it would get wrong.
var (
	knownToSegmenter = rangetable.Assigned("8.0.0")
	knownToLucene    = rangetable.Assigned("12.0.0")
)

// class is a word-break class of UAX #29.
type class uint8

const (
	unchanged class = iota
	otherClass
	letterClass
	hebrewClass
	katakanaClass
	numericClass
	extendClass
	connectorClass
	ideographClass
)

// standIns holds a character of each class, by size in bytes.
var standIns = [...][utf8.UTFMax + 1]string{
	otherClass:     {1: " ", 2: "  ", 3: "   ", 4: "    "},
	letterClass:    {2: "é", 3: "ḁ", 4: "𐐀"},
	hebrewClass:    {2: "\u05d0"},
	katakanaClass:  {3: "カ", 4: "\U0001b000"},
	numericClass:   {2: "\u0660", 3: "०", 4: "𝟎"},
	extendClass:    {2: "\u0301", 3: "\u20d0", 4: "\U000e0100"},
	connectorClass: {3: "‿"},
	ideographClass: {3: "一", 4: "𠀀"},
}

const narrowSpace = '\u202f'

// Characters whose class has changed since Unicode 8, or does not follow from their category.
var (
	laterLetters = ranges{
		{0x02c2, 0x02c5}, {0x02d2, 0x02d7}, {0x02de, 0x02df}, {0x02ed, 0x02ed}, {0x02ef, 0x02ff},
		{0x055b, 0x055c}, {0x055e, 0x055e}, {0x1cf2, 0x1cf3}, {0xa720, 0xa721}, {0xa789, 0xa78a},
		{0xab5b, 0xab5b}, {0x16fe3, 0x16fe3},
	}
	laterMarks = ranges{{0x1885, 0x1886}, {0x111c9, 0x111c9}, {0x1f3fb, 0x1f3ff}}
)

// standardClass returns the class that Lucene gives r, if the segmenter's differs.
func standardClass(r rune) class {
	switch {
	case r == narrowSpace:
		return connectorClass
	case !unicode.Is(knownToLucene, r) && textClass(r) != unchanged:
		return otherClass
	}
	return textClass(r)
}

// textClass differs from standardClass in knowing the letters of later Unicode versions, and in taking
// a narrow space for a space: French sets one between a word and its question mark.
func textClass(r rune) class {
	switch {
	case r == utf8.RuneError: // also stands for bytes that are not UTF-8
		return otherClass
	case laterMarks.has(r):
		return extendClass
	case '０' <= r && r <= '９':
		return numericClass
	case laterLetters.has(r):
		return letterClass
	case unicode.Is(unicode.Hangul, r) && unicode.IsSymbol(r):
		return otherClass
	case unicode.Is(knownToSegmenter, r):
		return unchanged
	}
	return classOfNew(r)
}

func classOfNew(r rune) class {
	switch {
	case isMark(r):
		return extendClass
	case unicode.IsDigit(r):
		return numericClass
	case !unicode.IsLetter(r) || unspacedScripts.has(r):
		return unchanged
	case unicode.In(r, unicode.Han, unicode.Hiragana):
		return ideographClass
	case unicode.Is(unicode.Ideographic, r):
		return unchanged
	case unicode.Is(unicode.Katakana, r):
		return katakanaClass
	case unicode.Is(unicode.Hebrew, r):
		return hebrewClass
	}
	return letterClass
}

// isMark reports whether r belongs to the character before it (rule WB4).
func isMark(r rune) bool {
	return unicode.In(r, unicode.M, unicode.Cf) && r != '\u200b' || r == '\uff9e' || r == '\uff9f' || isSkinTone(r)
}
