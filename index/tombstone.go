package index

import (
	"slices"
	"time"

	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/store"
)

// tombstoneLife is how long a deleted id keeps its version, so that older writes stay refused.
const tombstoneLife = 7 * 24 * time.Hour

// grave is a deleted id and its version. A zero time means after tombstoneLife.
type grave struct {
	id      string
	version int64
	until   time.Time
}

// erasure is a grave whose id has yet to be read.
type erasure struct {
	segment *Segment
	doc     uint32
	version int64
}

// graveyard keeps a transaction's tombstones from one attempt to the next.
type graveyard struct {
	ids    map[documentAddress]string
	graves []grave
	made   entry
}

type documentAddress struct {
	segment store.ObjectID
	doc     uint32
}

// erase deletes a listed document that nothing replaces, and keeps its version if it has one.
func (e *edit) erase(l *listing, doc uint32, version int64) bool {
	removed := e.remove(l, doc)
	if removed && version != 0 {
		e.erased = append(e.erased, erasure{l.segment, doc, version})
	}
	return removed
}

func (e *edit) bury(g grave) { e.buried, e.changed = append(e.buried, g), true }

// addTombstones lists a segment of the edit's graves.
func (e *edit) addTombstones() error {
	if err := e.buryErased(); err != nil || len(e.buried) == 0 {
		return err
	}
	if !slices.Equal(e.buried, e.graves.graves) {
		d, usual := newDraft(e.next.schema), e.index.catalog.options.Clock().Add(tombstoneLife)
		for _, g := range e.buried {
			if g.until.IsZero() {
				g.until = usual
			}
			if err := d.add(&schema.Document{ID: g.id, Version: g.version, Expires: g.until}); err != nil {
				return err
			}
		}
		made, err := d.write(e.ctx, &e.lease)
		if err != nil {
			return err
		}
		e.graves.graves, e.graves.made = e.buried, made
	}
	e.add(e.graves.made, nil)
	return nil
}

func (e *edit) buryErased() error {
	if len(e.erased) > 0 && e.graves.ids == nil {
		e.graves.ids = map[documentAddress]string{}
	}
	for chunk := range slices.Chunk(e.erased, documentsAtOnce) {
		for _, gone := range chunk {
			if e.graves.ids[gone.address()] == "" {
				gone.segment.WantDocument(e.fetch, gone.doc)
			}
		}
		for _, gone := range chunk {
			if e.graves.ids[gone.address()] == "" {
				document, err := gone.segment.Document(e.fetch, gone.doc)
				if err != nil {
					return err
				}
				e.graves.ids[gone.address()] = document.ID
			}
			e.bury(grave{id: e.graves.ids[gone.address()], version: gone.version})
		}
	}
	return nil
}

func (e erasure) address() documentAddress { return documentAddress{e.segment.entry.id(), e.doc} }
