package analysis

import (
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// appendLower lowers one code point at a time, with no locale.
func appendLower(dst, text []byte) []byte {
	for len(text) > 0 {
		if c := text[0]; c < utf8.RuneSelf {
			dst, text = append(dst, lowerASCII(c)), text[1:]
			continue
		}
		r, size := utf8.DecodeRune(text)
		dst, text = utf8.AppendRune(dst, traitsOf(r).lower), text[size:]
	}
	return dst
}

func lowerASCII(c byte) byte { return c | kinds[c]&letter<<5 }

// appendFolded appends text in lower case, with compatibility forms replaced and without the marks
// that writers leave out at will. Marks that spell a different word, as in Indic scripts, Thai and
// kana, are kept and composed.
func appendFolded(dst, text []byte) []byte {
	start := len(dst)
	base, composes := rune(0), false
	for len(text) > 0 {
		if c := text[0]; c < utf8.RuneSelf {
			dst, text, base = append(dst, lowerASCII(c)), text[1:], rune(c)
			continue
		}
		r, size := utf8.DecodeRune(text)
		if t := traitsOf(r); t.flags&foldsToLower != 0 {
			dst, text, base = utf8.AppendRune(dst, t.lower), text[size:], t.lower
			continue
		}
		parts := norm.NFKD.Properties(text).Decomposition()
		if parts == nil || isPictograph(r) && !unicode.IsLetter(r) {
			parts = text[:size]
		}
		text = text[size:]
		for len(parts) > 0 {
			r, size = utf8.DecodeRune(parts)
			if !isOptional(r, base) {
				composes = composes || r >= 0x300 && !norm.NFC.Properties(parts).BoundaryBefore()
				dst = appendPlainLetter(dst, unicode.ToLower(r))
				if !isExtend(r) {
					base = unicode.ToLower(r)
				}
			}
			parts = parts[size:]
		}
	}
	if composes {
		dst = compose(dst, start)
	}
	return dst
}

// foldsByCaseAlone reports whether folding r is the same as lowering it, wherever it stands.
func foldsByCaseAlone(r rune) bool {
	text := utf8.AppendRune(nil, r)
	lower := unicode.ToLower(r)
	return unicode.IsLetter(r) && r != stretch && norm.NFKD.IsNormal(text) && norm.NFC.Properties(text).BoundaryBefore() &&
		string(appendPlainLetter(nil, lower)) == string(lower) || r >= firstSyllable && r <= lastSyllable
}

const (
	stretch                     = '\u0640' // lengthens Arabic words
	firstSyllable, lastSyllable = '가', '힣'
)

// composer is scratch memory, which norm.Form's own methods would allocate for each call.
type composer struct {
	iter norm.Iter
	text []byte
}

var composers = sync.Pool{New: func() any { return new(composer) }}

// compose puts dst[start:] in normal form C.
func compose(dst []byte, start int) []byte {
	c := composers.Get().(*composer)
	defer composers.Put(c)
	c.text = append(c.text[:0], dst[start:]...)
	dst = dst[:start]
	for c.iter.Init(norm.NFC, c.text); !c.iter.Done(); {
		dst = append(dst, c.iter.Next()...)
	}
	return dst
}

// isOptional reports whether r, after the letter base, makes no difference to a search.
func isOptional(r, base rune) bool {
	switch {
	case r == stretch:
		return true
	case r == ' ': // carries a spacing accent once that is decomposed
		return true
	case !isExtend(r) || isSkinTone(r):
		return false
	case r == joiner || r >= 0xe0020 && r <= 0xe007f: // spell emoji
		return !isPictograph(base)
	case unicode.In(r, unicode.Cf, unicode.Variation_Selector):
		return true
	case r == keycap:
		return false
	case unicode.Is(unicode.Cyrillic, base):
		return !makesCyrillicLetter(base, r)
	case unicode.Is(unicode.Arabic, base):
		// A hamza makes a letter of its own, but is often left off an alef.
		return r != '\u0654' || base == 'ا'
	}
	return base < 0x300 && unicode.Is(unicode.Inherited, r) || unicode.In(base, unicode.Latin, unicode.Greek, unicode.Hebrew, unicode.Syriac)
}

// makesCyrillicLetter tells letters such as й, ї and ќ from stress marks and ё, which is usually
// written е.
func makesCyrillicLetter(base, mark rune) bool {
	switch mark {
	case '\u0300':
		return false
	case '\u0301':
		return base == 'г' || base == 'к'
	case '\u0308':
		return base != 'е'
	}
	return true
}

// appendPlainLetter respells the lower-case letters and signs that Unicode does not decompose.
func appendPlainLetter(dst []byte, r rune) []byte {
	switch r {
	case 'ß':
		return append(dst, "ss"...)
	case 'æ':
		return append(dst, "ae"...)
	case 'œ':
		return append(dst, "oe"...)
	case 'þ':
		return append(dst, "th"...)
	case 'ø':
		r = 'o'
	case 'đ', 'ð':
		r = 'd'
	case 'ł':
		r = 'l'
	case 'ħ':
		r = 'h'
	case 'ŧ':
		r = 't'
	case 'ı':
		r = 'i'
	case 'ς':
		r = 'σ'
	case '‘', '’', 'ʼ', 'ʻ', '׳':
		r = '\''
	case '״':
		r = '"'
	}
	return utf8.AppendRune(dst, r)
}
