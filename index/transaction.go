package index

import (
	"context"
	"errors"
	"math"

	"github.com/lucandra/lucandra/internal/segment"
	"github.com/lucandra/lucandra/store"
)

// maxRestarts bounds how often work that can be redone is redone because a sweep overtook it.
const maxRestarts = 8

// change describes a commit by editing whichever manifest it is given. It is called again after each
// lost race, so it works out its deletions afresh and keeps its segments for the next call.
type change func(*edit) error

// transaction takes one change to its commit. It remembers what its attempts have stored, so that a
// lost race costs little more than another swap.
type transaction struct {
	index *Index
	lease lease
	// merging is set for the commit of a merge, which must not wait for another merge.
	merging bool

	spills  map[store.ObjectID]spill        // by segment
	moved   map[store.ObjectID]segment.Info // inline segments that found no room
	retired map[store.ObjectID]int64        // the stamps of objects that the change unlists
	graves  graveyard

	committed *state
	inDoubt   bool
}

// begin starts a transaction, which the caller must end.
func (ix *Index) begin(ctx context.Context) *transaction {
	return &transaction{
		index: ix, lease: lease{index: ix, life: ctx, lock: newLock()},
		spills: map[store.ObjectID]spill{}, moved: map[store.ObjectID]segment.Info{}, retired: map[store.ObjectID]int64{},
	}
}

func (t *transaction) end(ctx context.Context) { t.lease.release(ctx, t.committed, t.inDoubt) }

// transact commits a change that keeps nothing between calls, and returns the resulting state.
func (ix *Index) transact(ctx context.Context, apply change) (s *state, err error) {
	err = ix.restarting(ctx, func(t *transaction) (err error) {
		s, err = t.commit(ctx, apply)
		return err
	})
	return s, err
}

// restarting runs work in a transaction, and again in a new one if a sweep or a drop overtakes it.
func (ix *Index) restarting(ctx context.Context, work func(*transaction) error) (err error) {
	for range maxRestarts {
		t := ix.begin(ctx)
		err = work(t)
		t.end(ctx)
		if !errors.Is(err, ErrOvertaken) {
			break
		}
	}
	return err
}

// rehearse does a change's slow work ahead of its commit, while the process's other commits go on.
func (t *transaction) rehearse(ctx context.Context, apply change) error {
	base, err := t.index.load(ctx)
	if err != nil {
		return err
	}
	if _, err := t.prepare(ctx, base, apply); !isLostRow(err) {
		return err
	}
	return nil // The commit finds out whether that is damage.
}

// commit returns the state that the change made or, if it changes nothing, the current one.
func (t *transaction) commit(ctx context.Context, apply change) (*state, error) {
	ix := t.index
	if err := ix.catalog.chores.admit(ctx); err != nil {
		return nil, err
	}
	defer ix.catalog.chores.running.Done()
	threshold := congested
	if t.merging {
		threshold = math.MaxInt
	}
	for ; ; threshold = jammed {
		var owed plan
		s, err := t.race(ctx, func(e *edit) error {
			if len(e.base.entries) >= threshold {
				if owed = ix.relief(e.base.manifest); owed != nil {
					return nil
				}
			}
			owed = nil
			return apply(e)
		})
		if err != nil || owed == nil {
			return s, err
		}
		if err := ix.merge(ctx, s, owed, nil, func() {}); err != nil && !errors.Is(err, errLostMerge) && !errors.Is(err, ErrOvertaken) {
			return nil, harmless(err)
		}
	}
}

// race applies the change to the current manifest and swaps, again and again until it wins.
func (t *transaction) race(ctx context.Context, apply change) (*state, error) {
	ix, c := t.index, t.index.catalog
	done, err := ix.takeTurn(ctx)
	if err != nil {
		return nil, err
	}
	defer done()

	// A swap proves a guess right. Any other result needs a manifest that was read for it.
	base := ix.guess()
	if base != nil && base.pace.streak == 0 && base.version > 0 {
		base = nil // Someone else wrote last, and may well have written again.
	}
	for losses := 0; ; base = nil {
		guessed := base != nil
		if guessed {
			err = sleep(ctx, c.courtesy(base))
		} else {
			base, err = ix.load(ctx)
		}
		if err != nil {
			return nil, err
		}
		next, err := t.prepare(ctx, base, apply)
		if next == nil {
			if guessed && ctx.Err() == nil || isLostRow(err) && ix.movedOn(ctx, base) {
				continue
			}
			return base, err
		}
		began := c.uptime()
		if err := t.publish(ctx, base, next); err != nil || t.committed != nil {
			return t.committed, err
		}
		if !guessed {
			losses++
			if err := sleep(ctx, c.backoff(losses, c.uptime()-began)); err != nil {
				return nil, err
			}
		}
	}
}

// movedOn reports whether a sweep can be why a state's rows are missing.
func (ix *Index) movedOn(ctx context.Context, s *state) bool {
	current, err := ix.load(ctx)
	return err == nil && current.fence >= s.nextStamp()
}

// prepare stores all that must be stored before base can be replaced, and returns its successor. It
// returns nil if the change fails or changes nothing.
func (t *transaction) prepare(ctx context.Context, base *state, apply change) (*manifest, error) {
	if err := t.lease.check(ctx, base.manifest); err != nil {
		return nil, err
	}
	e := newEdit(ctx, t, base)
	if err := apply(e); err != nil || !e.changed {
		return nil, err
	}
	next, err := e.finish()
	if err == nil {
		err = t.retire(ctx, base.manifest, next)
	}
	if err == nil {
		err = t.lease.check(ctx, base.manifest)
	}
	if err != nil {
		return nil, err
	}
	return next, nil
}

// retire records candidates for the objects that next stops listing.
func (t *transaction) retire(ctx context.Context, base, next *manifest) error {
	var objects []store.ObjectID
	listed := next.objects()
	for object := range base.objects() {
		if !listed[object] && t.retired[object] < base.nextStamp() {
			objects = append(objects, object)
		}
	}
	if err := t.index.addCandidates(ctx, objects, base.nextStamp()); err != nil {
		return err
	}
	for _, object := range objects {
		t.retired[object] = base.nextStamp()
	}
	return nil
}

// publish swaps next in, and sets t.committed if it wins. The same swap claims the merge and the
// sweep that are due, so that they cost no swap of their own and only one process does them.
func (t *transaction) publish(ctx context.Context, base *state, next *manifest) (err error) {
	ix := t.index
	jobs := append(ix.claimMerge(next), ix.claimSweep(base.manifest, next)...)
	t.committed, err = ix.swap(ctx, base, next)
	t.inDoubt = errors.Is(err, ErrUnknownOutcome)
	for _, job := range jobs {
		if t.committed == nil {
			job.slots.free()
		} else {
			ix.start(job, t.committed)
		}
	}
	return err
}
