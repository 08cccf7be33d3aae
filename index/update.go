package index

import (
	"errors"
	"slices"

	"github.com/lucandra/lucandra/internal/segment"
	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/store"
)

// errRefused marks the failure of a commit that one of its batches may have caused alone.
var errRefused = errors.New("refused")

// update is the change that applies some batches, which have no id in common.
type update struct {
	batches []*batch
	steps   [][]step // for each batch
	ids     []string
	// attributes are those that the ops can depend on.
	attributes []segment.Attribute
	// hits has the ids' documents in each segment that has been searched.
	hits map[store.ObjectID][]hit

	// The segment of the puts that apply, and the schema that it was built under.
	schema, seen *schema.Schema
	built        []*step
	made         entry
}

type step struct {
	op      *Op
	outcome *Outcome
	id      int // in update.ids
	// invalid holds under any schema, and unfit under the current one.
	invalid, unfit error
}

type hit struct {
	id  int
	doc uint32
}

// holding is what an id has: a listed document or tombstone, or what the update leaves in its place.
type holding struct {
	record
	present bool
	listing *listing
	doc     uint32
	writer  *step // nil until an op changes it
}

func newUpdate(batches []*batch) *update {
	u := &update{batches: batches, attributes: []segment.Attribute{segment.Expiry}, hits: map[store.ObjectID][]hit{}}
	numbers := make(map[string]int, len(batches[0].ops))
	for _, b := range batches {
		steps := make([]step, len(b.ops))
		for i := range b.ops {
			op := &b.ops[i]
			steps[i] = step{op: op, outcome: &b.outcomes[i]}
			if steps[i].invalid = admit(&op.Document); steps[i].invalid != nil {
				continue
			}
			number, known := numbers[op.ID]
			if !known {
				number, u.ids = len(u.ids), append(u.ids, op.ID)
				numbers[op.ID] = number
			}
			steps[i].id = number
			if op.Version != 0 || op.If != (Condition{}) {
				u.attributes = allAttributes
			} else if op.Delete && len(u.attributes) == 1 {
				u.attributes = append(u.attributes, segment.Version)
			}
		}
		u.steps = append(u.steps, steps)
	}
	return u
}

func (u *update) apply(e *edit) error {
	before, err := u.holdings(e)
	if err != nil {
		return err
	}
	after, puts, err := u.decideAndBuild(e, before)
	if err != nil {
		return err
	}
	for id, h := range after {
		if h.writer == nil {
			continue
		}
		if before[id].present {
			e.remove(before[id].listing, before[id].doc)
		}
		if op := h.writer.op; op.Delete && h.version != 0 {
			e.bury(grave{id: op.ID, version: h.version, until: op.Expires})
		}
	}
	if len(puts) > 0 {
		l := e.add(u.made, nil)
		for doc, put := range puts {
			if after[put.id].writer != put {
				e.remove(l, uint32(doc))
			}
		}
	}
	if e.changed {
		err = e.declare(nil)
	}
	if err == nil && len(puts) > 0 {
		err = e.learn(u.seen)
	}
	if err != nil {
		return marked{err, errRefused}
	}
	return nil
}

// holdings finds what each id has in the index.
func (u *update) holdings(e *edit) ([]holding, error) {
	if err := e.open(); err != nil {
		return nil, err
	}
	var unsearched []*Segment
	for _, l := range e.listings {
		if _, searched := u.hits[l.id()]; !searched {
			unsearched = append(unsearched, l.segment)
		}
	}
	hits := make([][]hit, len(unsearched))
	err := sideOf(unsearched).find(e.ctx, e.reader.source, u.ids, func(id int, place segment.Place) {
		hits[place.Segment] = append(hits[place.Segment], hit{id, place.Doc})
	})
	if err != nil {
		return nil, err
	}
	for i, s := range unsearched {
		u.hits[s.entry.id()] = hits[i]
	}
	held := make([]holding, len(u.ids))
	for _, l := range e.listings {
		var found *records
		for _, h := range u.hits[l.id()] {
			if l.dead.has(h.doc) {
				continue
			}
			if found == nil {
				if found, err = l.segment.records(e.fetch, u.attributes...); err != nil {
					return nil, err
				}
			}
			held[h.id] = holding{record: found.of(h.doc), present: true, listing: l, doc: h.doc}
		}
	}
	return held, nil
}

// decideAndBuild makes a segment of exactly the puts that apply, unless it has one. Building is what
// finds bad documents, and a bad document changes what the other ops do, so the two take turns.
func (u *update) decideAndBuild(e *edit, before []holding) (after []holding, puts []*step, err error) {
	current, err := e.index.catalog.schemaOf(e.next, nil)
	if err != nil {
		return nil, nil, err
	}
	if u.schema == nil || !u.stillFits(current) {
		u.schema, u.seen, u.built = current, nil, nil
		for _, steps := range u.steps {
			for i := range steps {
				steps[i].unfit = nil
			}
		}
	}
	var d *draft
	var drafted []*step
	for now := e.index.catalog.now(); ; {
		after, puts = u.decide(before, e.next.version, now)
		if len(puts) == 0 || slices.Equal(puts, u.built) {
			return after, puts, nil
		}
		if slices.Equal(puts, drafted) {
			break
		}
		d, drafted = e.index.catalog.drafts.take(current, len(puts)), drafted[:0]
		for _, put := range puts {
			if err := d.add(&put.op.Document); err == nil {
				drafted = append(drafted, put)
			} else if put.unfit = err; !isBadDocument(err) {
				return nil, nil, marked{err, errRefused}
			}
		}
		if len(drafted) == len(puts) {
			break
		}
	}
	u.built, u.seen = nil, d.Seen()
	if u.made, err = d.write(e.ctx, &e.lease); err == nil {
		u.built = puts
		e.index.catalog.drafts.keep(d, u.seen, len(puts))
	}
	return after, puts, err
}

// stillFits reports whether what was built holds under the index's current schema.
func (u *update) stillFits(current *schema.Schema) bool {
	if u.schema == current {
		return true
	}
	_, err := current.Merge(u.seen)
	return err == nil && indexAlike(u.schema, current)
}
