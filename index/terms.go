package index

import (
	"bytes"
	"context"
	"iter"
	"slices"

	"github.com/lucandra/lucandra/internal/segment"
	"github.com/lucandra/lucandra/schema"
)

// Term is one term of a field. It is valid until the walk takes its next step.
type Term struct {
	// Bytes is the term as it is indexed; schema.Decode gives the value of one that is not a word.
	Bytes []byte
	// DocFreq counts the documents that have the term, deleted ones too until they are merged away.
	DocFreq int

	fetch   *segment.Fetch
	holders []termCursor
}

// Posting is one document's occurrences of a term.
type Posting struct {
	// Doc is the document's number in the snapshot, for Reader.Document.
	Doc  uint32
	Freq int
}

type termCursor struct {
	*segment.Cursor
	segment *Segment
}

// Terms yields, in byte order, the terms of one kind of a field, such as schema.KindWords.
func (r *Reader) Terms(ctx context.Context, field string, kind schema.Kind) iter.Seq2[*Term, error] {
	return func(yield func(*Term, error) bool) {
		term := Term{fetch: segment.NewFetch(ctx, r.source)}
		for _, s := range r.segments {
			found, err := s.Derive(term.fetch, s.Field(field, kind), r.Schema())
			if err != nil {
				yield(nil, r.Explain(err))
				return
			}
			if found != nil {
				term.holders = append(term.holders, termCursor{found.Cursor(term.fetch), s})
			}
		}
		waiting := slices.Clone(term.holders)
		for {
			for _, c := range term.holders {
				if c.Next() {
					continue
				}
				if err := c.Err(); err != nil {
					yield(nil, r.Explain(err))
					return
				}
				waiting = slices.DeleteFunc(waiting, func(other termCursor) bool { return other == c })
			}
			if len(waiting) == 0 {
				return
			}
			term.moveToLeast(waiting)
			if !yield(&term, nil) {
				return
			}
		}
	}
}

func (t *Term) moveToLeast(cursors []termCursor) {
	t.Bytes = slices.MinFunc(cursors, func(a, b termCursor) int { return bytes.Compare(a.Term(), b.Term()) }).Term()
	t.DocFreq, t.holders = 0, t.holders[:0]
	for _, c := range cursors {
		if bytes.Equal(c.Term(), t.Bytes) {
			t.DocFreq, t.holders = t.DocFreq+c.DocFreq(), append(t.holders, c)
		}
	}
}

// Postings returns the visible documents that have the term, ascending.
func (t *Term) Postings() ([]Posting, error) {
	found := make([]Posting, 0, t.DocFreq)
	for _, c := range t.holders {
		r := c.segment.reader
		visible, _, err := c.segment.Visible(t.fetch, r.Now())
		if err != nil {
			return nil, r.Explain(err)
		}
		postings, err := c.Postings(false)
		if err != nil {
			return nil, r.Explain(err)
		}
		for i, doc := range postings.Docs {
			if visible != nil && !bitmap(visible).has(doc) {
				continue
			}
			posting := Posting{Doc: c.segment.Base + doc, Freq: 1}
			if len(postings.Freqs) > 0 {
				posting.Freq = int(postings.Freqs[i])
			}
			found = append(found, posting)
		}
	}
	return found, nil
}
