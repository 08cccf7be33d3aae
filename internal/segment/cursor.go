package segment

import (
	"bytes"
	"cmp"
	"math/bits"
	"slices"
)

// Cursor walks a field's terms in order.
type Cursor struct {
	f        *Fetch
	field    *Field
	block    int
	entries  entryReader
	word     uint64 // as in sortKey
	postings Postings
	err      error
}

// Cursor returns a cursor before the first term.
func (fd *Field) Cursor(f *Fetch) *Cursor { return &Cursor{f: f, field: fd} }

// Next moves to the next term. It reports false at the end or after an error.
func (c *Cursor) Next() bool {
	for c.err == nil && !c.entries.next() {
		switch {
		case !c.entries.d.done():
			c.err = c.field.corrupt(c.f, termsStream)
		case c.block == len(c.field.blocks)-1:
			return false
		default:
			if c.err = c.f.ctx.Err(); c.err == nil {
				c.err = c.entries.open(c.f, c.field, c.block)
			}
			c.block++
		}
	}
	c.word = bits.ReverseBytes64(firstWord(c.Term()))
	return c.err == nil
}

// Term returns the current term, which is valid until Next.
func (c *Cursor) Term() []byte { return c.entries.term }

// DocFreq returns the number of documents that have the term.
func (c *Cursor) DocFreq() int { return c.entries.docFreq }

// Postings returns the term's postings, which are valid until Next.
func (c *Cursor) Postings(positions bool) (*Postings, error) {
	_, err := c.field.readPostings(c.f, &c.entries.entry, &c.postings)
	if err == nil && positions && c.field.HasPositions() {
		err = c.field.readPositions(c.f, &c.entries.entry, &c.postings, nil)
	}
	return &c.postings, err
}

// Err returns the error that ended the walk.
func (c *Cursor) Err() error { return c.err }

// numberedCursor is a cursor with its field's place in a list.
type numberedCursor struct {
	*Cursor
	number int
}

// compareTerms is nearly always settled by the first eight bytes.
func (c *Cursor) compareTerms(other *Cursor) int {
	if c.word != other.word {
		return cmp.Compare(c.word, other.word)
	}
	return bytes.Compare(c.Term(), other.Term())
}

// eachTerm walks several fields together, skipping nil ones. For each distinct term it yields the
// cursors that stand on it, in the order of the fields.
func eachTerm(f *Fetch, fields []*Field, yield func([]numberedCursor) error) error {
	compare := func(a, b numberedCursor) int {
		if order := a.compareTerms(b.Cursor); order != 0 {
			return order
		}
		return a.number - b.number
	}
	var queue []numberedCursor
	for i, fd := range fields {
		if fd != nil {
			queue = append(queue, numberedCursor{fd.Cursor(f), i})
		}
	}
	// queue[stale:] is sorted, and the cursors before it have yet to move on.
	for stale := len(queue); ; {
		for i := stale - 1; i >= 0; i-- {
			c := queue[i]
			if !c.Next() {
				if c.err != nil {
					return c.err
				}
				queue = slices.Delete(queue, i, i+1)
			} else if i+1 < len(queue) && compare(c, queue[i+1]) > 0 {
				passed, _ := slices.BinarySearchFunc(queue[i+2:], c, compare)
				copy(queue[i:], queue[i+1:i+2+passed])
				queue[i+1+passed] = c
			}
		}
		if len(queue) == 0 {
			return nil
		}
		for stale = 1; stale < len(queue) && queue[stale].compareTerms(queue[0].Cursor) == 0; {
			stale++
		}
		if err := yield(queue[:stale]); err != nil {
			return err
		}
	}
}
