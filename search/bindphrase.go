package search

import (
	"cmp"
	"slices"

	"github.com/lucandra/lucandra/internal/kernel"
	"github.com/lucandra/lucandra/internal/segment"
)

func (x *execution) bindPhrase(p *plan, fd *segment.Field, scoring bool) matcher {
	m := &phraseScorer{x: x, words: make([]boundWord, len(p.words)), width: uint32(p.words[len(p.words)-1].position), weight: p.weight}
	for i, w := range p.words {
		if w.selection == nil && !slices.ContainsFunc(w.terms, func(t term) bool { return t.found[x.number] != nil && t.found[x.number].DocFreq() > 0 }) {
			return nil
		}
		if m.words[i].position = w.position; len(w.terms) == 1 {
			m.words[i].term = x.openTerm(fd, w.terms[0].found[x.number])
			m.narrowed = m.narrowed || !m.words[i].term.list.HasOffsets()
		}
	}
	var candidates []uint32
	if m.narrowed {
		if candidates = x.candidatesOf(p, m.words); len(candidates) == 0 {
			return nil
		}
	}
	var err error
	if m.layout, err = fd.Layout(&x.fetch); !x.ok(err) {
		return nil
	}
	for i := range m.words {
		// A repeated word is known by its set.
		w, first := &m.words[i], slices.IndexFunc(p.words, p.words[i].isSame)
		switch {
		case w.term == nil:
			w.offsets = x.offsetsOfAny(fd, &p.words[i], m.layout)
		case first < i:
			w.offsets = m.words[first].offsets
		default:
			w.offsets, err = w.term.list.OffsetsIn(m.layout, candidates)
		}
		if !x.ok(err) || w.offsets == nil || len(w.offsets.Values) == 0 {
			return nil
		}
	}
	if scoring {
		m.table = p.values.table()
		if m.norms, err = fd.Norms(&x.fetch); !x.ok(err) {
			return nil
		}
	}
	if p.slop > 0 {
		m.sloppy = newSloppyMatcher(m.words, p.slop)
	}
	slices.SortFunc(m.words, func(a, b boundWord) int { return cmp.Compare(len(a.offsets.Values), len(b.offsets.Values)) })
	return m
}

// isSame reports whether both words are the same single term.
func (w *word) isSame(other word) bool {
	return len(w.terms) == 1 && len(other.terms) == 1 && w.terms[0].text == other.terms[0].text
}

// candidatesOf returns, in order, the documents in which a phrase can match and matter: those with each
// of its words that have no alternatives, and with the terms that its parent requires.
func (x *execution) candidatesOf(p *plan, words []boundWord) []uint32 {
	all := x.intersections.new()
	all.x, all.required = x, x.matchers.take(len(words))[:0]
	if p.parent != nil {
		for _, beside := range slices.Concat(p.parent.must, p.parent.filter) {
			if beside.op == opTerm {
				if m := x.bind(beside, false); m != nil {
					all.required = append(all.required, m)
				}
			}
		}
	}
	for _, w := range words {
		if w.term != nil {
			all.required = append(all.required, w.term)
		}
	}
	slices.SortFunc(all.required, fewestFirst)
	found := all.matches(true)
	if found.bits != nil {
		return x.listOf(found.bits, found.count())
	}
	return found.list
}

// offsetsOfAny returns those of a word with alternatives, or nil if the segment has none.
func (x *execution) offsetsOfAny(fd *segment.Field, w *word, layout *segment.Layout) *kernel.Set {
	var terms []*segment.Term
	for _, t := range w.terms {
		terms = append(terms, t.found[x.number])
	}
	if w.selection != nil {
		for _, run := range x.selectTerms(fd, w.selection) {
			for i := run.from; i < run.to; i++ {
				terms = append(terms, fd.PageTerm(&x.fetch, run.page, i))
				fd.Want(&x.fetch, terms[len(terms)-1], segment.NeedOffsets)
			}
		}
	}
	all := kernel.Bitmap(x.words.take(kernel.Words(layout.Size())))
	clear(all)
	for _, t := range terms {
		if t.DocFreq() > 0 && x.running() {
			var list segment.List
			list.Open(&x.fetch, fd, t)
			if offsets, err := list.Offsets(layout); x.ok(err) {
				all.AddAll(offsets.Values)
			}
		}
	}
	count := all.Count()
	if count == 0 {
		return nil
	}
	offsets := kernel.NewSet(x.listOf(all, count), layout.Size())
	return &offsets
}
