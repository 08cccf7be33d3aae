package index

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/lucandra/lucandra/internal/segment"
	"github.com/lucandra/lucandra/store"
)

const (
	renewalsPerGrace   = 4
	minRenewalInterval = 10 * time.Millisecond
	cleanUpTimeout     = 10 * time.Second
	// maxInlineEstimate is the largest expected size for which a segment is first made in memory.
	maxInlineEstimate = 8 * maxInlineSegment
)

// lease writes the objects of one commit, and keeps sweeps away from them until it is released.
// Each has a candidate from before its first row, so that a crash leaves nothing behind for good.
type lease struct {
	index *Index
	// life ends the renewals, so that a Writer that is cancelled and never aborted holds nothing.
	life context.Context
	lock lock
	// stamp is on a candidate of every object. They are safe while the fence is below it.
	stamp     int64
	objects   []store.ObjectID
	overtaken bool
	stop      context.CancelFunc
}

// newObject returns the id of an object of about a size, which has its candidate.
func (l *lease) newObject(ctx context.Context, size int64) (object store.ObjectID, err error) {
	if err := l.lock.acquire(ctx); err != nil {
		return object, err
	}
	defer l.lock.release()
	if l.overtaken {
		return object, l.overtakenError()
	}
	if l.stop == nil {
		s, err := l.index.established(ctx)
		if err != nil {
			return object, err
		}
		l.stamp = s.nextStamp()
		var renewing context.Context
		renewing, l.stop = context.WithCancel(l.life)
		go l.keepRenewing(renewing)
	}
	if object = store.NewObjectID(size); object.Parts() == 1 {
		object, err = l.index.reservedObject(ctx, l.stamp)
	} else {
		err = l.index.addCandidates(ctx, []store.ObjectID{object}, l.stamp)
	}
	if err == nil {
		l.objects = append(l.objects, object)
	}
	return object, err
}

// write stores a new object of about a size, whose rows fill gives.
func (l *lease) write(ctx context.Context, size int64, fill func(store.ObjectWriter, store.ObjectID) error) error {
	object, err := l.newObject(ctx, size)
	if err != nil {
		return err
	}
	w, err := l.index.catalog.store.Create(ctx, l.index.name, object)
	if err != nil {
		return err
	}
	defer w.Abort()
	if err := fill(w, object); err != nil {
		return err
	}
	return w.Finish()
}

// segmentBuild writes a segment, which is inline if the writer is nil.
type segmentBuild func(store.ObjectWriter, store.ObjectID) (segment.Info, error)

// writeSegment keeps a small segment inline and stores any other.
func (l *lease) writeSegment(ctx context.Context, estimate int64, build segmentBuild) (segment.Info, error) {
	if estimate > maxInlineEstimate {
		return l.storeSegment(ctx, estimate, build)
	}
	info, err := build(nil, store.NewObjectID(estimate))
	if err != nil || len(info.Inline) <= maxInlineSegment {
		return info, err
	}
	return l.moveOut(ctx, info)
}

// moveOut stores an inline segment that no manifest has listed, under a new id.
func (l *lease) moveOut(ctx context.Context, inline segment.Info) (segment.Info, error) {
	return l.storeSegment(ctx, inline.Size, func(w store.ObjectWriter, object store.ObjectID) (segment.Info, error) {
		return segment.WriteInline(w, object, inline)
	})
}

func (l *lease) storeSegment(ctx context.Context, estimate int64, build segmentBuild) (info segment.Info, err error) {
	err = l.write(ctx, estimate, func(w store.ObjectWriter, object store.ObjectID) (err error) {
		info, err = build(l.index.source().Keeping(w, object, estimate), object)
		return err
	})
	return info, err
}

func (l *lease) keepRenewing(ctx context.Context) {
	interval := max(l.index.catalog.options.GracePeriod/renewalsPerGrace, minRenewalInterval)
	for sleep(ctx, interval) == nil && l.index.catalog.chores.ctx.Err() == nil && l.lock.acquire(ctx) == nil {
		// After a failure the old stamp stands, and there are more tries before it runs out.
		_ = l.renew(ctx)
		l.lock.release()
	}
}

// renew records newer candidates. They count only if the old ones still held after that, for a
// sweep may have read the candidates in between.
func (l *lease) renew(ctx context.Context) error {
	before, err := l.index.load(ctx)
	if err != nil || l.overtaken || before.nextStamp() <= l.stamp {
		return err
	}
	if err := l.index.addCandidates(ctx, l.objects, before.nextStamp()); err != nil {
		return err
	}
	after, err := l.index.load(ctx)
	if err != nil {
		return err
	}
	if l.overtaken = !l.holds(after.manifest); !l.overtaken {
		l.stamp = before.nextStamp()
	}
	return nil
}

func (l *lease) holds(m *manifest) bool {
	return len(l.objects) == 0 || m.fence < l.stamp || l.index.catalog.protocol.ignoreFence
}

// check says whether a swap that replaces base may list the objects.
func (l *lease) check(ctx context.Context, base *manifest) error {
	if err := l.lock.acquire(ctx); err != nil {
		return err
	}
	defer l.lock.release()
	if !l.holds(base) {
		return l.overtakenError()
	}
	return nil
}

// explain turns a lost row into ErrOvertaken if a sweep may have taken the lease's own objects.
func (l *lease) explain(ctx context.Context, lost error) error {
	if s, err := l.index.load(ctx); err == nil {
		return cmp.Or(l.check(ctx, s.manifest), lost)
	}
	return lost
}

func (l *lease) overtakenError() error { return fmt.Errorf("index %q: %w", l.index.name, ErrOvertaken) }

// release gives up the objects that committed, which may be nil, does not list. Those that no swap
// can list any more are deleted at once. It is best effort: their candidates remain for a sweep.
func (l *lease) release(ctx context.Context, committed *state, inDoubt bool) {
	if l.stop == nil {
		return
	}
	l.stop()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTimeout)
	defer cancel()
	var listed map[store.ObjectID]bool
	if committed != nil {
		listed = committed.objects()
	}
	for _, object := range l.objects {
		if !inDoubt && !listed[object] && l.index.catalog.store.Delete(ctx, l.index.name, object) != nil {
			break
		}
	}
	if committed != nil {
		return
	}
	// A sweep may have removed the candidates while rows were still being written.
	if s, err := l.index.load(ctx); err == nil {
		_ = l.index.addCandidates(ctx, l.objects, s.nextStamp())
	}
}

// established returns a recent state of the index, after giving it an empty manifest if it has
// none. Without one, no sweep would find the objects of a first load that crashed.
func (ix *Index) established(ctx context.Context) (s *state, err error) {
	for s = ix.guess(); s == nil || s.version == 0; {
		if s == nil {
			s, err = ix.load(ctx)
		} else {
			s, err = ix.swap(ctx, s, s.successor(ix.catalog))
		}
		if err != nil {
			return nil, harmless(err)
		}
	}
	return s, nil
}
