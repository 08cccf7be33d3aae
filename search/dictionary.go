package search

import (
	"math"
	"slices"

	"github.com/lucandra/lucandra/internal/kernel"
	"github.com/lucandra/lucandra/internal/pattern"
	"github.com/lucandra/lucandra/internal/segment"
)

func (x *execution) wantSelection(v *values, s *selection) {
	for _, fd := range v.in {
		if fd == nil || fd.Terms == 0 {
			continue
		}
		if first, last := s.pages(fd); v.isWords() || !s.isRange() {
			fd.WantPages(&x.fetch, first, last)
		} else {
			fd.WantColumn(&x.fetch)
			fd.WantPage(&x.fetch, first)
			fd.WantPage(&x.fetch, last)
		}
	}
	if s.pattern != nil {
		x.wantLexicons(v, s)
	}
}

// termRun is some neighbouring terms of a page.
type termRun struct {
	page     *segment.Page
	docs     *segment.PageDocs
	from, to int
}

// eachPage yields the part of each page that is in the selection's range, read in one round trip.
func (x *execution) eachPage(fd *segment.Field, s *selection, yield func(page *segment.Page, from, to int)) {
	first, last := s.pages(fd)
	wanted := first
	for number := first; number <= last && x.running(); number++ {
		page := fd.WantPage(&x.fetch, number)
		if page == nil {
			for wanted = max(wanted, number+1); wanted <= last; wanted++ {
				fd.WantPage(&x.fetch, wanted)
			}
			var err error
			if page, err = fd.Page(&x.fetch, number); !x.ok(err) {
				return
			}
		}
		from, to := 0, page.Len()
		if number == first {
			from = page.Search(s.low)
		}
		if number == last && s.high != "" {
			to = page.Search(s.high)
		}
		if from < to {
			yield(page, from, to)
		}
	}
}

func (x *execution) wantLexicons(v *values, s *selection) {
	for _, fd := range v.in {
		if fd != nil && fd.Terms > 0 {
			first, last := s.pages(fd)
			for number := first / segment.PagesPerLexicon; number <= last/segment.PagesPerLexicon; number++ {
				fd.WantLexicon(&x.fetch, number)
			}
		}
	}
}

// eachAlike yields the terms in the selection's range that are shortest to longest characters long,
// and whose signatures pass the test for their length. Of one length they come in order.
func (x *execution) eachAlike(fd *segment.Field, s *selection, shortest, longest int, test func(length int) kernel.Likeness, yield func(term string, ord *uint32)) {
	if fd.Terms == 0 {
		return
	}
	low, high := x.ordinals(fd, s)
	first, last := s.pages(fd)
	defer x.batches.release(x.batches.used)
	buffer := x.batches.take(4 * batchSize)
	for number := first / segment.PagesPerLexicon; number <= last/segment.PagesPerLexicon && x.running(); number++ {
		lexicon, err := fd.Lexicon(&x.fetch, number)
		if !x.ok(err) {
			return
		}
		for length := min(max(shortest, 0), segment.LongTerm); length <= min(longest, segment.LongTerm); length++ {
			for from, to := lexicon.OfLength(length, uint32(low), uint32(high)); from < to; from += len(buffer) {
				for _, i := range test(length).Keep(buffer, lexicon.Signatures[from:min(from+len(buffer), to)]) {
					yield(lexicon.Term(from+int(i)), &lexicon.Ords[from+int(i)])
				}
			}
		}
	}
}

// ordinals returns those of the selection's range.
func (x *execution) ordinals(fd *segment.Field, s *selection) (low, high int) {
	var err error
	if high = fd.Terms; s.low != "" {
		low, err = fd.Rank(&x.fetch, s.low)
	}
	if x.ok(err) && s.high != "" {
		high, err = fd.Rank(&x.fetch, s.high)
		x.ok(err)
	}
	return low, high
}

// selectTerms returns the terms of a selection that a segment has.
func (x *execution) selectTerms(fd *segment.Field, s *selection) []termRun {
	runs := x.runs.take(64)[:0]
	add := func(page *segment.Page, from, to int) {
		if len(runs) == cap(runs) {
			runs = append(x.runs.take(4 * len(runs))[:0], runs...)
		}
		runs = append(runs, termRun{page: page, from: from, to: to})
	}
	if p := s.pattern; p == nil {
		x.eachPage(fd, s, add)
	} else {
		longest, likeness := p.MaxLen, kernel.Likeness{Needed: kernel.Signature(p.Literals), Allowed: math.MaxUint32}
		if longest == pattern.Unbounded {
			longest = math.MaxInt
		}
		ranks := x.lists.take(batchSize)[:0]
		x.eachAlike(fd, s, p.MinLen, longest, func(int) kernel.Likeness { return likeness }, func(term string, ord *uint32) {
			if p.Match(kernel.Bytes(term)) {
				ranks = append(ranks, *ord+1)
			}
		})
		slices.Sort(ranks)
		x.eachPlace(fd, ranks, func(_ int, page *segment.Page, i int) {
			if last := len(runs) - 1; last >= 0 && runs[last].page == page && runs[last].to == i {
				runs[last].to++
			} else {
				add(page, i, i+1)
			}
		})
	}
	for _, listed := range [...][]string{s.also, s.exact} {
		for _, text := range listed {
			x.eachPage(fd, &selection{low: text, high: afterTerm(text)}, add)
		}
	}
	return runs
}

// eachTerm yields the terms of some ranks.
func (x *execution) eachTerm(fd *segment.Field, ranks []uint32, yield func(i int, term string)) {
	// Each step is taken for many terms in turn, so that their cache misses overlap.
	var pages [64]*segment.Page
	x.eachPlace(fd, ranks, func(i int, page *segment.Page, place int) {
		page.Prefetch(place)
		if pages[i%len(pages)] = page; (i+1)%len(pages) != 0 && i+1 < len(ranks) {
			return
		}
		for j := i - i%len(pages); j <= i; j++ {
			page := pages[j%len(pages)]
			term := page.Term(int(ranks[j]) - 1 - page.Ord)
			kernel.Prefetch(kernel.Bytes(term), []uint32{0})
			yield(j, term)
		}
	})
}

// eachPlace yields the page of each of some ranks, and its place there. It takes one round trip.
func (x *execution) eachPlace(fd *segment.Field, ranks []uint32, yield func(i int, page *segment.Page, place int)) {
	var page *segment.Page
	wanted := false
	for i, rank := range ranks {
		ord := int(rank) - 1
		if page == nil || ord < page.Ord || ord >= page.Ord+page.Len() {
			number := fd.PageAt(ord)
			if page = fd.WantPage(&x.fetch, number); page == nil {
				for j, last := i, number; !wanted && j < len(ranks); j++ {
					if later := fd.PageAt(int(ranks[j]) - 1); later != last {
						fd.WantPage(&x.fetch, later)
						last = later
					}
				}
				var err error
				if page, err = fd.Page(&x.fetch, number); !x.ok(err) {
					return
				}
				wanted = true
			}
		}
		yield(i, page, ord-page.Ord)
	}
}
