package index

import (
	"context"
	"math"
	"slices"

	"github.com/lucandra/lucandra/internal/segment"
	"github.com/lucandra/lucandra/store"
)

// rewrite is new segments that hold, in order, the documents that were kept of some listed ones.
type rewrite struct {
	inputs  []rewritten
	outputs []entry
}

type rewritten struct {
	id      store.ObjectID
	dropped bitmap
	kept    int
}

// keep chooses the documents of a segment that a rewrite keeps, and appends their expiry times.
func (c *Catalog) keep(ctx context.Context, f *segment.Fetch, s *Segment, expiries *[]int64) (rewritten, error) {
	in := rewritten{id: s.entry.id(), dropped: copyOf(s.dead, s.entry.Docs)}
	all, err := s.Attribute(f, segment.Expiry)
	if err != nil {
		return in, err
	}
	first := int64(math.MaxInt64)
	for _, expiry := range all {
		first = min(first, lapse(expiry))
	}
	lapsed, err := c.confirmLapsed(ctx, first)
	if err != nil {
		return in, err
	}
	for doc, expiry := range all {
		if lapse(expiry) <= lapsed {
			in.dropped.add(uint32(doc))
		} else if expiry != 0 && !in.dropped.has(uint32(doc)) {
			*expiries = append(*expiries, expiry)
		}
	}
	in.kept = s.entry.Docs - in.dropped.count()
	return in, nil
}

// publish lists the outputs in the place of the inputs, which must all still be listed, and carries
// over the deletions made since they were read.
func (w *rewrite) publish(e *edit) error {
	outputs := make([]*listing, len(w.outputs))
	for i, made := range w.outputs {
		outputs[i] = e.newListing(made, nil)
	}
	place := len(e.listings)
	output, outputBase, inputBase := 0, 0, 0
	for _, in := range w.inputs {
		i := slices.IndexFunc(e.listings, func(l *listing) bool { return l.id() == in.id })
		if i < 0 {
			return errLostMerge
		}
		for doc := range e.listings[i].dead.renumbered(in.dropped) {
			number := inputBase + int(doc)
			for number >= outputBase+outputs[output].Docs {
				outputBase += outputs[output].Docs
				output++
			}
			e.remove(outputs[output], uint32(number-outputBase))
		}
		inputBase, place = inputBase+in.kept, min(place, i)
		e.listings = slices.Delete(e.listings, i, i+1)
	}
	e.listings, e.changed = slices.Insert(e.listings, place, outputs...), true
	return nil
}
