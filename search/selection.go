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
