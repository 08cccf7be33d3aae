package index

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/lucandra/lucandra/internal/segment"
	"github.com/lucandra/lucandra/store"
)

var errLostMerge = errors.New("other writers kept merging the same segments; try again")

// Merge rewrites the index as one segment, or as few as the limits of a segment allow, without its
// deleted documents. Documents keep their order. Writes made meanwhile stay in their own segments.
func (ix *Index) Merge(ctx context.Context, progress ...Progress) (err error) {
	for range maxRestarts {
		if err = ix.mergeAll(ctx, progress); !errors.Is(err, errLostMerge) && !errors.Is(err, ErrOvertaken) {
			break
		}
	}
	return harmless(err)
}

func (ix *Index) mergeAll(ctx context.Context, progress []Progress) error {
	claimed, err := ix.transact(ctx, func(e *edit) error {
		if len(ix.catalog.planner(e.base.entries, math.MaxInt64).everything()) > 0 {
			e.claimAll()
		}
		return nil
	})
	if err != nil {
		return err
	}
	p := ix.catalog.planner(claimed.entries, math.MaxInt64)
	runs := p.everything()
	work := &meter{watchers: progress, total: p.size(slices.Concat(runs...))}
	for _, run := range runs {
		if err := ix.merge(ctx, claimed, run, work, func() {}); err != nil {
			return err
		}
	}
	work.advance(work.total)
	return nil
}

// claimAll asks other processes to merge none of the index's segments for a while.
func (e *edit) claimAll() {
	until := e.index.catalog.claimEnd(totalSize(e.base.entries))
	for _, l := range e.listings {
		l.claimedUntil, e.changed = until, true
	}
}

// claimMerge marks the inputs of the merge that is due in next, if there is room to run it.
func (ix *Index) claimMerge(next *manifest) []chore {
	c := ix.catalog
	if c.options.ManualMerge {
		return nil
	}
	p := c.planner(next.entries, maxAutomaticMerge)
	chosen, room := p.due(), c.chores.light
	if p.size(chosen) > lightMerge {
		if room = c.chores.heavy; !room.reserve() {
			p.limit = lightMerge
			chosen, room = p.due(), c.chores.light
		}
	}
	if len(chosen) == 0 || room == c.chores.light && !room.reserve() {
		return nil
	}
	until := c.claimEnd(p.size(chosen))
	for _, i := range chosen {
		next.entries[i].claimedUntil = until
	}
	return []chore{{"merge", room, func(ctx context.Context, committed *state, vacate func()) error {
		return ix.merge(ctx, committed, chosen, nil, vacate)
	}}}
}

// relief returns the merge that a writer owes before it commits, because background merges are behind.
func (ix *Index) relief(m *manifest) plan {
	p := ix.catalog.planner(m.entries, lightMerge)
	chosen := p.crowd()
	if chosen == nil && len(m.entries) >= jammed {
		p.free, p.limit = func(*entry) bool { return true }, math.MaxInt64
		chosen = p.crowd()
	}
	return chosen
}

// merge replaces some of a state's segments by one. It calls written when only the commit is left.
func (ix *Index) merge(ctx context.Context, s *state, chosen plan, work *meter, written func()) error {
	t := ix.begin(ctx)
	t.merging = true
	defer t.end(ctx)
	w, err := t.mergeSegments(ctx, s, chosen, work)
	written()
	if isLostRow(err) && ix.movedOn(ctx, s) {
		return errLostMerge
	} else if err != nil {
		return err
	}
	_, err = t.commit(ctx, func(e *edit) error {
		if err := e.open(); err != nil {
			return err
		}
		return w.publish(e)
	})
	return err
}

func (t *transaction) mergeSegments(ctx context.Context, s *state, chosen plan, work *meter) (*rewrite, error) {
	r, err := t.index.open(ctx, s, nil)
	if err != nil {
		return nil, err
	}
	scan, w := segment.NewScan(ctx, r.source), &rewrite{}
	var inputs []segment.Input
	var expiries []int64
	var size, commits int64
	for _, i := range chosen {
		from := r.segments[i]
		in, err := t.index.catalog.keep(ctx, scan, from, &expiries)
		if err != nil {
			return nil, err
		}
		if w.inputs = append(w.inputs, in); in.kept > 0 {
			inputs = append(inputs, segment.Input{Segment: from.Segment, Drop: in.dropped, Revision: from.entry.revision})
			size, commits = size+from.entry.liveSize(), commits+from.entry.commits
		}
	}
	if len(inputs) == 0 {
		return w, nil
	}
	info, err := t.lease.writeMerged(ctx, inputs, size, work)
	made := newEntry(info, expiries)
	made.commits = commits
	w.outputs = []entry{made}
	return w, err
}

func (l *lease) writeMerged(ctx context.Context, inputs []segment.Input, size int64, work *meter) (segment.Info, error) {
	return l.writeSegment(ctx, size, func(w store.ObjectWriter, object store.ObjectID) (segment.Info, error) {
		if w != nil && work != nil {
			w = meteredWriter{w, work}
		}
		return segment.Merge(segment.NewScan(ctx, l.index.source()), inputs, w, object)
	})
}

type meteredWriter struct {
	store.ObjectWriter
	work *meter
}

func (w meteredWriter) Write(key store.Key, data []byte) error {
	w.work.advance(int64(len(data)))
	return w.ObjectWriter.Write(key, data)
}
