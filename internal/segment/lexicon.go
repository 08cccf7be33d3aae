package segment

import (
	"slices"
	"unicode/utf8"

	"github.com/lucandra/lucandra/internal/kernel"
)

const (
	// PagesPerLexicon is how many pages make one Lexicon.
	PagesPerLexicon = 12
	// LongTerm is the length, in characters, from which terms are no longer told apart by length.
	LongTerm = 31
)

// Lexicon holds the terms of some pages by length and then in order, so that a pattern looks at few
// of them, and reads those from one stretch of memory.
type Lexicon struct {
	// Ords has each term's ordinal, and Signatures its kernel.Signature.
	Ords, Signatures []uint32

	text    string
	starts  []uint32
	lengths [LongTerm + 2]int
}

// Term returns the i-th term.
func (l *Lexicon) Term(i int) string { return l.text[l.starts[i]:l.starts[i+1]] }

// OfLength locates the terms of a length up to LongTerm whose ordinals are in [low, high).
func (l *Lexicon) OfLength(length int, low, high uint32) (from, to int) {
	from, to = l.lengths[length], l.lengths[length+1]
	if from < to && high <= l.Ords[to-1] {
		kept, _ := slices.BinarySearch(l.Ords[from:to], high)
		to = from + kept
	}
	if from < to && low > l.Ords[from] {
		skipped, _ := slices.BinarySearch(l.Ords[from:to], low)
		from += skipped
	}
	return from, to
}

func (fd *Field) lexiconPages(number int) (from, to int) {
	return number * PagesPerLexicon, min((number+1)*PagesPerLexicon, fd.Pages())
}

// WantLexicon adds a lexicon to the next round trip.
func (fd *Field) WantLexicon(f *Fetch, number int) {
	if !f.has(fd.key(lexiconPiece, number)) {
		for page, end := fd.lexiconPages(number); page < end; page++ {
			fd.WantPage(f, page)
		}
	}
}

// Lexicon returns the terms of the pages from number × PagesPerLexicon on.
func (fd *Field) Lexicon(f *Fetch, number int) (*Lexicon, error) {
	return cached(f, fd.key(lexiconPiece, number), func() (*Lexicon, int64, error) {
		fd.WantLexicon(f, number)
		var pages []*Page
		for number, end := fd.lexiconPages(number); number < end; number++ {
			page, err := fd.Page(f, number)
			if err != nil {
				return nil, 0, err
			}
			pages = append(pages, page)
		}
		l := newLexicon(pages)
		return l, int64(512 + len(l.text) + 12*len(l.Ords)), nil
	})
}

func newLexicon(pages []*Page) *Lexicon {
	l := &Lexicon{}
	var bytes [LongTerm + 2]int
	var lengths []uint8
	for _, p := range pages {
		for i := range p.Len() {
			length := min(utf8.RuneCountInString(p.Term(i)), LongTerm)
			lengths = append(lengths, uint8(length))
			l.lengths[length+1]++
			bytes[length+1] += len(p.Term(i))
		}
	}
	for i := range LongTerm + 1 {
		l.lengths[i+1] += l.lengths[i]
		bytes[i+1] += bytes[i]
	}
	next, text := l.lengths, make([]byte, bytes[LongTerm+1])
	l.Ords, l.Signatures, l.starts = make([]uint32, len(lengths)), make([]uint32, len(lengths)), make([]uint32, len(lengths)+1)
	for _, p := range pages {
		for i, length := range lengths[:p.Len()] {
			term, at := p.Term(i), next[length]
			bytes[length] += copy(text[bytes[length]:], term)
			l.Ords[at], l.Signatures[at], l.starts[at+1] = uint32(p.Ord+i), kernel.Signature(term), uint32(bytes[length])
			next[length]++
		}
		lengths = lengths[p.Len():]
	}
	l.text = kernel.String(text)
	return l
}
