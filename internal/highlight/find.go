// Package highlight finds a query's words in a text and cuts the best snippets around them.
package highlight

import (
	"math"

	"github.com/lucandra/lucandra/analysis"
)

// Word is one term to look for.
type Word struct {
	Term string
	// Match is used in place of Term when it is not nil.
	Match func(term []byte) bool
	// Position is the word's place in its phrase.
	Position int
}

// Target is one word, or the words of a phrase in order. A phrase's words are marked only where it
// matches within Slop moves.
type Target struct {
	Words  []Word
	Slop   int
	Weight float32
}

// Span is a range of bytes in a text.
type Span struct{ Start, End int }

// Match is one word of a text that a target found.
type Match struct {
	Span
	// Target is an index into the targets of Find.
	Target int
	Weight float32
}

// Find appends the matches of targets among tokens.
func Find(dst []Match, tokens *analysis.Tokens, targets []Target) []Match {
	for i := range targets {
		target := &targets[i]
		found := Match{Target: i, Weight: target.Weight}
		if len(target.Words) != 1 {
			dst = findPhrase(dst, tokens, target, found)
			continue
		}
		word := &target.Words[0]
		for at := word.next(tokens, 0); at < len(tokens.List); at = word.next(tokens, at+1) {
			dst = append(dst, found.at(tokens.List[at]))
		}
	}
	return dst
}

func (m Match) at(token analysis.Token) Match {
	m.Span = Span{int(token.Start), int(token.End)}
	return m
}

// next returns the first token from at on that is this word, or the number of tokens.
func (w *Word) next(tokens *analysis.Tokens, at int) int {
	list := tokens.List
	if w.Match != nil {
		for at < len(list) && !w.Match(tokens.Term(at)) {
			at++
		}
		return at
	}
	for at < len(list) && (int(list[at].To-list[at].From) != len(w.Term) || string(tokens.Term(at)) != w.Term) {
		at++
	}
	return at
}

// cursor walks the occurrences of one word of a phrase. Its fields are token numbers that never fall.
type cursor struct {
	*Word
	// repeats is the cursor of the previous word with the same term, or -1.
	repeats int
	// first is the first occurrence in the window, free the first that a repeated word has not taken,
	// and unmarked the first that has not been marked.
	first, free, unmarked int
}

// findPhrase slides a window of Slop over the places where the phrase would start, as each occurrence
// of a word sees it. The phrase matches when every word has a token of its own in the window.
func findPhrase(dst []Match, tokens *analysis.Tokens, phrase *Target, found Match) []Match {
	var room [8]cursor
	cursors := room[:0]
	for i := range phrase.Words {
		c := cursor{Word: &phrase.Words[i], repeats: -1}
		if c.first = c.next(tokens, 0); c.first == len(tokens.List) {
			return dst
		}
		c.free, c.unmarked = c.first, c.first
		for j, earlier := range phrase.Words[:i] {
			if c.Match == nil && earlier.Match == nil && earlier.Term == c.Term && earlier.Position < c.Position {
				c.repeats = j
			}
		}
		cursors = append(cursors, c)
	}
	start := func(c *cursor, token int) int {
		if token == len(tokens.List) {
			return math.MaxInt
		}
		return int(tokens.List[token].Position) - c.Position
	}

	for len(cursors) > 0 {
		lowest, high := &cursors[0], math.MinInt
		for i := range cursors {
			c := &cursors[i]
			c.free = max(c.free, c.first)
			for c.repeats >= 0 && c.free <= cursors[c.repeats].free && c.free < len(tokens.List) {
				c.free = c.next(tokens, c.free+1)
			}
			if c.free == len(tokens.List) {
				return dst
			}
			high = max(high, start(c, c.free))
			if start(c, c.first) < start(lowest, lowest.first) {
				lowest = c
			}
		}
		if limit := start(lowest, lowest.first) + phrase.Slop; high <= limit {
			for i := range cursors {
				c := &cursors[i]
				for c.unmarked = max(c.unmarked, c.first); start(c, c.unmarked) <= limit; c.unmarked = c.next(tokens, c.unmarked+1) {
					dst = append(dst, found.at(tokens.List[c.unmarked]))
				}
			}
		}
		lowest.first = lowest.next(tokens, lowest.first+1)
	}
	return dst
}
