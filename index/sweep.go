package index

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/lucandra/lucandra/store"
)

const deletesAtOnce = 8

// GC deletes the objects that have been unlisted for long enough: between one and two grace periods,
// if the index is written to or collected that often. Writers do the same as they go.
func (ix *Index) GC(ctx context.Context) error {
	s, err := ix.load(ctx)
	if err != nil {
		return err
	}
	// Two raises free all that is unlisted now. The second is due only if the grace period is tiny.
	for range 2 {
		waiting, err := ix.sweep(ctx, s.manifest)
		if err != nil || !waiting || !ix.catalog.raiseIsDue(s.manifest) {
			return err
		}
		s, err = ix.transact(ctx, func(e *edit) error {
			if ix.catalog.raiseIsDue(e.next) {
				e.next.raiseFence(ix.catalog, 1)
				e.changed = true
			}
			return nil
		})
		if err != nil {
			return harmless(err)
		}
	}
	_, err = ix.sweep(ctx, s.manifest)
	return err
}

// Drop removes the index's documents and fields, and frees their space at once. Snapshots of it
// expire, and loads that have stored segments fail. An index that does not exist is no error.
func (ix *Index) Drop(ctx context.Context) error {
	s, err := ix.transact(ctx, func(e *edit) error {
		e.listings, e.changed = nil, e.base.version > 0
		e.next.exists, e.next.schema = false, nil
		e.next.raiseFence(ix.catalog, 2)
		return nil
	})
	if errors.Is(err, ErrCorrupt) {
		s, err = ix.dropUnreadable(ctx)
	}
	if err != nil {
		return err
	}
	_, err = ix.sweep(ctx, s.manifest)
	return err
}

// dropUnreadable replaces a damaged manifest. No swap raises the fence by more than two, so twice
// the version is above the lost fence, and every listed object still has a candidate below that.
func (ix *Index) dropUnreadable(ctx context.Context) (*state, error) {
	stored, err := ix.catalog.store.Manifest(ctx, ix.name)
	if err != nil {
		return nil, err
	}
	lost := &state{manifest: &manifest{version: stored.Version, fence: 2 * stored.Version}}
	next := lost.successor(ix.catalog)
	next.raiseFence(ix.catalog, 2)
	s, err := ix.swap(ctx, lost, next)
	if s == nil && err == nil {
		return nil, damagedManifest(ix.name)
	}
	return s, err
}

// raiseIsDue looks in both directions, so that one fast clock does not stop sweeps for good.
func (c *Catalog) raiseIsDue(m *manifest) bool {
	since := c.now() - m.raised
	return max(since, -since) >= c.options.GracePeriod.Milliseconds()
}

func (m *manifest) raiseFence(c *Catalog, by int64) { m.fence, m.raised = m.fence+by, c.now() }

// claimSweep raises the fence of next if that is due, and there is room to sweep afterwards.
func (ix *Index) claimSweep(base, next *manifest) []chore {
	c := ix.catalog
	if next.fence != base.fence || !c.raiseIsDue(next) || !c.chores.light.reserve() {
		return nil
	}
	next.raiseFence(c, 1)
	return []chore{{"sweep", c.chores.light, func(ctx context.Context, committed *state, _ func()) error {
		_, err := ix.sweep(ctx, committed.manifest)
		return err
	}}}
}

// sweep deletes each object that m does not list and whose stamps are all at or below its fence.
// It reports whether other unlisted objects wait for the fence to rise.
func (ix *Index) sweep(ctx context.Context, m *manifest) (waiting bool, err error) {
	s := ix.catalog.store
	candidates, err := s.Candidates(ctx, ix.name)
	if err != nil {
		return false, err
	}
	listed, newest := m.objects(), map[store.ObjectID]int64{}
	for _, c := range candidates {
		if !listed[c.Object] {
			newest[c.Object] = max(newest[c.Object], c.Stamp)
		}
	}
	group, deleting := errgroup.WithContext(ctx)
	group.SetLimit(deletesAtOnce)
	for object, stamp := range newest {
		if stamp > m.fence {
			waiting = true
		} else {
			group.Go(func() error { return s.Delete(deleting, ix.name, object) })
		}
	}
	if err := group.Wait(); err != nil {
		return false, err
	}
	candidates = slices.DeleteFunc(candidates, func(c store.Candidate) bool { return listed[c.Object] || newest[c.Object] > m.fence })
	if len(candidates) == 0 {
		return waiting, nil
	}
	return waiting, s.RemoveCandidates(ctx, ix.name, candidates)
}
