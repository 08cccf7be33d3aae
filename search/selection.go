package search

import (
	"slices"

	"github.com/lucandra/lucandra/internal/kernel"
	"github.com/lucandra/lucandra/internal/pattern"
	"github.com/lucandra/lucandra/internal/segment"
	"github.com/lucandra/lucandra/query"
)

// selection picks terms from a field's dictionary. The zero value picks them all.
type selection struct {
	// The terms from low up to but not including high, unless that is empty, which fit the pattern.
	low, high string
	pattern   *pattern.Pattern
	// also lists terms outside that range. If exact is not nil, it is the whole selection instead.
	also, exact []string
}

// afterTerm returns the least string above a term.
func afterTerm(term string) string { return term + "\x00" }

// afterPrefix returns the least string above all that have a prefix, or "" if there is none.
func afterPrefix(prefix string) string {
	for i := len(prefix) - 1; i >= 0; i-- {
		if prefix[i] != 0xff {
			return prefix[:i] + string([]byte{prefix[i] + 1})
		}
	}
	return ""
}

func patternSelection(p *pattern.Pattern) *selection {
	return &selection{low: p.Prefix, high: afterPrefix(p.Prefix), pattern: p}
}

// rangeSelection reports false if spell cannot read a bound as the terms that it stands for.
func rangeSelection(q query.Range, spell func(string) (first, last string, ok bool)) (*selection, bool) {
	s := &selection{}
	if q.Low.Kind != query.Open {
		first, last, ok := spell(q.Low.Value)
		if s.low = first; !ok {
			return nil, false
		} else if q.Low.Kind == query.Exclusive {
			s.low = afterTerm(last)
		}
	}
	if q.High.Kind != query.Open {
		first, last, ok := spell(q.High.Value)
		if s.high = first; !ok {
			return nil, false
		} else if q.High.Kind == query.Inclusive {
			s.high = afterTerm(last)
		}
		if s.high <= s.low {
			s.exact = []string{}
		}
	}
	return s, true
}

// isRange reports whether the terms are neighbours.
func (s *selection) isRange() bool { return s.pattern == nil && s.also == nil && s.exact == nil }

func (s *selection) has(term []byte) bool {
	text := kernel.String(term)
	if s.exact != nil {
		_, found := slices.BinarySearch(s.exact, text)
		return found
	}
	return slices.Contains(s.also, text) || s.low <= text && (s.high == "" || text < s.high) && (s.pattern == nil || s.pattern.Match(term))
}

// pages returns the first and last page of the range.
func (s *selection) pages(fd *segment.Field) (first, last int) {
	if s.exact != nil {
		return 0, -1
	} else if s.high == "" {
		return fd.PageOf(s.low), fd.Pages() - 1
	}
	return fd.PageOf(s.low), min(fd.PageOf(s.high), fd.Pages()-1)
}

func (x *execution) wantSelection(v *values, s *selection) {
	for _, fd := range v.in {
		if fd == nil || fd.Terms == 0 {
			continue
		}
		first, last := s.pages(fd)
		if !v.isWords() && s.isRange() {
			fd.WantColumn(&x.fetch)
			fd.WantPage(&x.fetch, first)
			fd.WantPage(&x.fetch, last)
		} else if len(v.in) > 1 {
			for page := first; page <= last; page++ {
				fd.WantPage(&x.fetch, page)
			}
		}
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

// eachNear yields the terms in a part of a page that are shortest to longest characters long, and
// whose signatures pass kernel.NearSignatures.
func (x *execution) eachNear(page *segment.Page, from, to, shortest, longest int, needed, allowed uint32, edits int, yield func(i int)) {
	shapes := page.Shapes(&x.fetch)
	first, end := shapes.Lengths(shortest, longest)
	defer x.batches.release(x.batches.used)
	for _, near := range kernel.NearSignatures(x.batches.take(end-first), shapes.Signatures[first:end], needed, allowed, edits) {
		if i := int(shapes.Terms[first+int(near)]); from <= i && i < to {
			yield(i)
		}
	}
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
		longest, needed := p.MaxLen, kernel.Signature(p.Literals)
		if longest == pattern.Unbounded {
			longest = 1 << 30
		}
		x.eachPage(fd, s, func(page *segment.Page, from, to int) {
			x.eachNear(page, from, to, p.MinLen, longest, needed, ^uint32(0), 0, func(i int) {
				if p.Match(kernel.Bytes(page.Term(i))) {
					add(page, i, i+1)
				}
			})
		})
	}
	for _, listed := range [...][]string{s.also, s.exact} {
		for _, text := range listed {
			x.eachPage(fd, &selection{low: text, high: afterTerm(text)}, add)
		}
	}
	return runs
}
