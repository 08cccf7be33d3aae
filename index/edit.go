package index

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/lucandra/lucandra/internal/segment"
	"github.com/lucandra/lucandra/store"
)

// spillAt is how many deletions ride in a manifest before a commit writes bitmaps. One that has
// written bitmaps and lost its race goes up to maxRiding, so that small commits cannot starve it.
const spillAt = 2048

// edit is one attempt's successor to a manifest, in the making.
type edit struct {
	*transaction
	ctx      context.Context
	base     *state
	next     *manifest
	listings []*listing
	changed  bool

	reader *Reader
	fetch  *segment.Fetch
	erased []erasure
	buried []grave
}

// listing is an entry that is being edited.
type listing struct {
	entry
	// segment is nil for an entry that this edit adds, and for all until edit.open.
	segment       *Segment
	spilled, dead bitmap
	added         bool
	// dirty means that dead belongs to the listing, and that entry.riding is out of date.
	dirty bool
}

// spill is a deletion bitmap that a transaction has stored.
type spill struct {
	blob segment.Blob
	docs bitmap
}

func newEdit(ctx context.Context, t *transaction, base *state) *edit {
	e := &edit{transaction: t, ctx: ctx, base: base, next: base.successor(t.index.catalog)}
	all := make([]listing, len(base.entries))
	e.listings = make([]*listing, len(all), len(all)+2)
	for i := range all {
		all[i].entry = base.entries[i]
		e.listings[i] = &all[i]
	}
	return e
}

// open gives each listing its segment, so that documents can be found and removed. It comes first.
func (e *edit) open() (err error) {
	if e.reader, err = e.index.open(e.ctx, e.base, nil); err != nil {
		return err
	}
	e.fetch = segment.NewFetch(e.ctx, e.reader.source)
	for i, s := range e.reader.segments {
		l := e.listings[i]
		l.segment, l.spilled, l.dead = s, s.spilled, s.dead
	}
	return nil
}

// listingOf returns the listing of a segment, or nil.
func (e *edit) listingOf(id store.ObjectID) *listing {
	for _, l := range e.listings {
		if l.id() == id {
			return l
		}
	}
	return nil
}

// newListing makes a listing for a segment that this commit publishes. Dead may be nil.
func (e *edit) newListing(made entry, dead bitmap) *listing {
	made.revision, made.deleted, e.changed = e.next.version, dead.count(), true
	return &listing{entry: made, dead: copyOf(dead, made.Docs), added: true, dirty: true}
}

// add lists a new segment after all the others.
func (e *edit) add(made entry, dead bitmap) *listing {
	l := e.newListing(made, dead)
	e.listings = append(e.listings, l)
	return l
}

// remove deletes a document, and reports whether it was there to delete.
func (e *edit) remove(l *listing, doc uint32) bool {
	if l.dead.has(doc) {
		return false
	}
	l.touch()
	l.dead.add(doc)
	l.deleted++
	e.changed = true
	return true
}

func (l *listing) touch() {
	if !l.dirty {
		l.dead, l.dirty = copyOf(l.dead, l.Docs), true
	}
}

// finish stores what does not fit in a manifest, and returns the manifest.
func (e *edit) finish() (*manifest, error) {
	if err := e.addTombstones(); err != nil {
		return nil, err
	}
	// A claimed segment stays even when it is empty, because its merge needs all its inputs.
	claims := e.index.catalog.claimsOn(e.base.entries)
	e.listings = slices.DeleteFunc(e.listings, func(l *listing) bool { return l.deleted == l.Docs && !claims.hold(&l.entry) })
	if err := e.checkLimits(); err != nil {
		return nil, err
	}
	if err := e.fitInline(); err != nil {
		return nil, err
	}
	if err := e.fitDeletions(); err != nil {
		return nil, err
	}
	e.next.entries = make([]entry, len(e.listings))
	for i, l := range e.listings {
		if l.dirty {
			l.riding = slices.Collect(l.dead.without(l.spilled))
		}
		e.next.entries[i] = l.entry
	}
	return e.next, nil
}

func (e *edit) checkLimits() error {
	docs := int64(0)
	for _, l := range e.listings {
		docs += int64(l.Docs)
	}
	if docs > maxDocuments || len(e.listings) > maxSegments {
		return fmt.Errorf("%w: index %q would have %d documents in %d segments, and the limits are %d and %d; merge it, or split it into several indexes",
			store.ErrLimit, e.index.name, docs, len(e.listings), maxDocuments, maxSegments)
	}
	return nil
}

// fitInline moves new inline segments into rows where the manifest has no room for them.
func (e *edit) fitInline() (err error) {
	room := maxInline
	for _, l := range e.listings {
		if !l.added {
			room -= len(l.Inline)
		}
	}
	for _, l := range e.listings {
		if !l.added || !l.inline() {
			continue
		}
		info, moved := e.moved[l.id()]
		if !moved && len(l.Inline) <= room {
			room -= len(l.Inline)
			continue
		}
		if !moved {
			if info, err = e.lease.moveOut(e.ctx, l.Info); err != nil {
				return err
			}
		}
		e.moved[l.id()], l.Info = info, info
	}
	return nil
}

// fitDeletions writes bitmaps for the segments with the most riding deletions, if there are too many.
func (e *edit) fitDeletions() error {
	if e.reader == nil {
		return nil
	}
	limit, total := spillAt, 0
	if len(e.spills) > 0 {
		limit = maxRiding
	}
	for _, l := range e.listings {
		// An earlier attempt's bitmap will do only if all its deletions still stand.
		if earlier, found := e.spills[l.id()]; found && earlier.docs.count() > l.spilled.count() && earlier.docs.within(l.dead) {
			l.useSpill(earlier)
		}
		total += l.riders()
	}
	if total <= limit {
		return nil
	}
	for _, l := range slices.SortedFunc(slices.Values(e.listings), func(a, b *listing) int { return cmp.Compare(b.riders(), a.riders()) }) {
		if total <= spillAt/2 {
			break
		}
		total -= l.riders()
		made, data := spill{docs: l.dead}, l.dead.bytes()
		err := e.lease.write(e.ctx, int64(len(data)), func(w store.ObjectWriter, object store.ObjectID) (err error) {
			made.blob, err = segment.WriteBlob(w, object, data)
			return err
		})
		if err != nil {
			return err
		}
		e.spills[l.id()] = made
		l.useSpill(made)
	}
	return nil
}

func (l *listing) useSpill(s spill) {
	l.touch()
	l.bitmap, l.spilled = s.blob, s.docs
}

func (l *listing) riders() int {
	if !l.dirty {
		return len(l.riding)
	}
	return l.deleted - l.spilled.count()
}
