package analysis

import (
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/segment"
)

// traits is what the analyzers ask about a character, worked out once from many Unicode tables.
type traits struct {
	lower                    rune
	flags                    uint8
	standardClass, textClass class
}

const (
	alphanumeric = 1 << iota // joins any other such character in a word
	ideograph                // is a word by itself
	extend
	unspaced
	pictograph
	connector
	foldsToLower
)

const pageSize = 128

// pages are filled on first use. Goroutines that race to fill one store equal values.
var pages [(unicode.MaxRune + 1) / pageSize]atomic.Pointer[[pageSize]traits]

func traitsOf(r rune) *traits {
	page := pages[uint32(r)/pageSize].Load()
	if page == nil {
		page = fillPage(r)
	}
	return &page[uint32(r)%pageSize]
}

func fillPage(member rune) *[pageSize]traits {
	page := new([pageSize]traits)
	for i := range page {
		r := member&^(pageSize-1) + rune(i)
		t := traits{lower: unicode.ToLower(r), standardClass: standardClass(r), textClass: textClass(r)}
		set := func(flag uint8, on bool) {
			if on {
				t.flags |= flag
			}
		}
		set(extend, isMark(r) && t.isSettled())
		set(unspaced, unspacedScripts.has(r))
		set(pictograph, pictographs.has(r))
		set(connector, unicode.Is(unicode.Pc, r) || r == narrowSpace)
		if t.flags == 0 && t.standardClass == unchanged {
			_, _, kind, _ := segment.SegmentWords(utf8.AppendRune(nil, r), true)
			set(alphanumeric, kind == segment.Letter || kind == segment.Number)
			set(ideograph, kind == segment.Ideo && unicode.In(r, unicode.Han, unicode.Hiragana))
		}
		set(foldsToLower, !isMark(r) && foldsByCaseAlone(r))
		page[i] = t
	}
	pages[member/pageSize].Store(page)
	return page
}

// isSettled reports whether the standard and text analyzers agree on the character's class.
func (t *traits) isSettled() bool { return t.standardClass == t.textClass }

func isAlphanumeric(r rune) bool      { return traitsOf(r).flags&alphanumeric != 0 }
func isExtend(r rune) bool            { return traitsOf(r).flags&extend != 0 }
func isPictograph(r rune) bool        { return traitsOf(r).flags&pictograph != 0 }
func isConnector(r rune) bool         { return traitsOf(r).flags&connector != 0 }
func isConnectorOrExtend(r rune) bool { return traitsOf(r).flags&(connector|extend) != 0 }

// isUnspaced reports whether r is in a script that writes no spaces between words.
func isUnspaced(r rune) bool { return traitsOf(r).flags&unspaced != 0 }
