package index

import (
	"context"
	"errors"
	"math/bits"
	"slices"
	"sync"

	"github.com/lucandra/lucandra/internal/segment"
	"github.com/lucandra/lucandra/schema"
)

// draft is a segment being built.
type draft struct {
	*segment.Builder
	schema   *schema.Schema
	expiries []int64 // of the documents that have one
}

func newDraft(s *schema.Schema) *draft { return &draft{Builder: segment.NewBuilder(s), schema: s} }

// spareDrafts holds empty drafts whose tables have grown, by the size of their last job.
type spareDrafts [3]sync.Pool

func (s *spareDrafts) pool(docs int) *sync.Pool { return &s[min(bits.Len(uint(docs))/5, len(s)-1)] }

func (s *spareDrafts) take(fields *schema.Schema, docs int) *draft {
	if d, _ := s.pool(docs).Get().(*draft); d != nil && d.schema == fields {
		return d
	}
	return newDraft(fields)
}

// keep takes a draft that has been written. One that saw new fields would report them for good.
func (s *spareDrafts) keep(d *draft, seen *schema.Schema, docs int) {
	if merged, _ := d.schema.Merge(seen); merged == d.schema {
		s.pool(docs).Put(d)
	}
}

// add takes a document, or a tombstone if it has no source.
func (d *draft) add(doc *schema.Document) error {
	if err := d.Add(doc); err != nil || doc.Expires.IsZero() {
		return err
	}
	expiry := segment.ExpiryOf(doc.Expires)
	if doc.Source == nil {
		expiry = -expiry
	}
	d.expiries = append(d.expiries, expiry)
	return nil
}

// write makes the segment and empties the draft.
func (d *draft) write(ctx context.Context, l *lease) (entry, error) {
	info, err := l.writeSegment(ctx, d.Size(), d.Write)
	made := newEntry(info, d.expiries)
	d.expiries = d.expiries[:0]
	return made, err
}

// newEntry describes a segment, given the expiry times that are not 0. It overwrites those.
func newEntry(info segment.Info, expiries []int64) entry {
	made := entry{Info: info, commits: 1}
	if len(expiries) == 0 {
		return made
	}
	made.firstHidden = max(slices.Min(expiries), 1)
	if third := info.Docs / 3; third < len(expiries) {
		for i, expiry := range expiries {
			expiries[i] = lapse(expiry)
		}
		slices.Sort(expiries)
		made.thirdLapsed = expiries[third]
	}
	return made
}

// admit checks what a caller gives as a document, and readies it for a draft.
func admit(doc *schema.Document) error {
	doc.Revision = 0
	if doc.Source == nil {
		doc.Source = []byte{} // An empty source is bad JSON; none at all would be a tombstone.
	}
	err := schema.CheckID(doc.ID)
	if err == nil && doc.Version < 0 {
		err = errors.New("the version is negative; give a positive one, or 0 for none")
	}
	if err != nil {
		return &schema.DocumentError{Place: doc.Place, ID: doc.ID, Err: err}
	}
	return nil
}

func isBadDocument(err error) bool {
	_, bad := errors.AsType[*schema.DocumentError](err)
	return bad
}
