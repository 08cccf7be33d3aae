package highlight

import (
	"cmp"
	"math"
	"slices"
	"unicode/utf8"
)

// Value is one text of a field with its matches, which may overlap and be in any order.
type Value struct {
	Text    string
	Matches []Match
}

// window is a run of a value's matches that fits in a snippet.
type window struct {
	value, first, end int
	// weight counts each target once.
	weight float64
}

// Best returns up to count snippets of at most size characters, which do not overlap. Those with the
// greatest weight of different targets come first, then those with the most matches. A negative size
// gives whole values. It sorts each value's Matches.
func Best(values []Value, size, count int) []Snippet {
	if size < 0 {
		size = math.MaxInt
	}
	var room [16]window
	windows := room[:0]
	for i, v := range values {
		slices.SortFunc(v.Matches, func(a, b Match) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
		windows = v.appendWindows(windows, i, size)
	}
	slices.SortFunc(windows, func(a, b window) int {
		return cmp.Or(cmp.Compare(b.weight, a.weight), (b.end-b.first)-(a.end-a.first), a.value-b.value, a.first-b.first)
	})

	var snippets []Snippet
	var used usedSpans
	for _, w := range windows {
		if len(snippets) >= count {
			break
		}
		v := values[w.value]
		core := v.Matches[w.first].Span
		free, ok := used.freeAround(w.value, core.Start, len(v.Text))
		if !ok {
			continue
		}
		for _, m := range v.Matches[w.first:w.end] {
			if m.End <= free.End {
				core.End = max(core.End, m.End)
			}
		}
		span := widen(v.Text, core, free, max(size, 1))
		if snippets = append(snippets, v.snippet(span, w.first)); len(snippets) < count {
			used.add(w.value, span)
		}
	}
	return snippets
}

// appendWindows appends the longest window that starts at each match.
func (v Value) appendWindows(windows []window, value, size int) []window {
	if len(v.Matches) == 0 {
		return windows
	}
	targets := 0
	for _, m := range v.Matches {
		targets = max(targets, m.Target+1)
	}
	// Weights are summed as whole numbers, so that equal windows tie however they were reached.
	const weightUnit = 1.0 / (1 << 20)
	inWindow := make([]int, targets)
	starts, ends := characterCounter{text: v.Text}, characterCounter{text: v.Text}
	w := window{value: value}
	for ; w.first < len(v.Matches); w.first++ {
		from := starts.upTo(v.Matches[w.first].Start)
		for ; w.end < len(v.Matches); w.end++ {
			m := v.Matches[w.end]
			if w.end > w.first && ends.upTo(m.End)-from > size {
				break
			}
			if inWindow[m.Target]++; inWindow[m.Target] == 1 {
				w.weight += math.Round(float64(m.Weight) / weightUnit)
			}
		}
		windows = append(windows, w)
		m := v.Matches[w.first]
		if inWindow[m.Target]--; inWindow[m.Target] == 0 {
			w.weight -= math.Round(float64(m.Weight) / weightUnit)
		}
	}
	return windows
}

// characterCounter turns offsets into numbers of characters, at a cost of the distance between them.
type characterCounter struct {
	text          string
	offset, count int
}

func (c *characterCounter) upTo(offset int) int {
	if offset >= c.offset {
		c.count += utf8.RuneCountInString(c.text[c.offset:offset])
	} else {
		c.count -= utf8.RuneCountInString(c.text[offset:c.offset])
	}
	c.offset = offset
	return c.count
}

// usedSpans lists the snippets so far, by value and offset.
type usedSpans []usedSpan

type usedSpan struct {
	value int
	Span
}

// after returns the index of the first span that starts after offset.
func (u usedSpans) after(value, offset int) int {
	i, _ := slices.BinarySearchFunc(u, offset+1, func(s usedSpan, start int) int {
		return cmp.Or(s.value-value, s.Start-start)
	})
	return i
}

func (u *usedSpans) add(value int, span Span) {
	*u = slices.Insert(*u, u.after(value, span.Start), usedSpan{value, span})
}

// freeAround returns the unused part of a value that holds offset.
func (u usedSpans) freeAround(value, offset, length int) (free Span, ok bool) {
	free = Span{0, length}
	i := u.after(value, offset)
	if i > 0 && u[i-1].value == value {
		free.Start = u[i-1].End
	}
	if i < len(u) && u[i].value == value {
		free.End = u[i].Start
	}
	return free, free.Start <= offset
}
