package index

import (
	"bytes"
	"context"
	"runtime"
	"slices"
)

const (
	// maxGroup is the bytes beyond which no more batches join a commit.
	maxGroup = 4 << 20
	// maxGathered is how many batches are worth waiting for.
	maxGathered = 1024
)

// group is the batches of one shared commit.
type group struct {
	waiting int // guarded by Catalog.mu
	cancel  context.CancelFunc
}

// share queues a batch and waits until it is done, or says why it stopped waiting.
func (ix *Index) share(ctx context.Context, b *batch) error {
	c := ix.catalog
	// The commit may outlive this call, and the caller may then reuse its bytes.
	for i := range b.ops {
		b.ops[i].Source = bytes.Clone(b.ops[i].Source)
	}
	c.mu.Lock()
	a := ix.enter()
	a.queue = append(a.queue, b)
	if !a.draining {
		a.draining = true
		go ix.drain(ix.enter())
	}
	c.mu.Unlock()
	defer ix.leave(a)
	select {
	case <-b.done:
		return nil
	case <-ctx.Done():
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if b.group == nil {
		a.queue = slices.DeleteFunc(a.queue, func(queued *batch) bool { return queued == b })
		return ctx.Err()
	}
	if b.group.waiting--; b.group.waiting == 0 {
		b.group.cancel()
	}
	return unknownOutcome(ctx.Err())
}

// drain commits the queue a group at a time. While one commit is under way the next group gathers.
func (ix *Index) drain(a *activity) {
	defer ix.leave(a)
	for {
		ctx, cancel := context.WithCancel(context.Background())
		ix.catalog.mu.Lock()
		batches := a.takeGroup(cancel)
		ix.catalog.mu.Unlock()
		if len(batches) == 0 {
			cancel()
			return
		}
		ix.commitBatches(ctx, batches)
		cancel()
		for _, b := range batches {
			close(b.done)
		}
		if len(batches) > 1 {
			ix.gather(a)
		}
	}
}

// takeGroup takes batches that have no id in common. Two writes of an id in one commit would have
// the same revision, and the first writer's next precondition would pass over the second write.
func (a *activity) takeGroup(cancel context.CancelFunc) (batches []*batch) {
	g, ids, size := &group{cancel: cancel}, map[string]bool{}, 0
	a.queue = slices.DeleteFunc(a.queue, func(b *batch) bool {
		if size > maxGroup || slices.ContainsFunc(b.ops, func(op Op) bool { return ids[op.ID] }) {
			return false
		}
		for i := range b.ops {
			ids[b.ops[i].ID] = true
		}
		b.group, batches, size = g, append(batches, b), size+b.size
		return true
	})
	g.waiting, a.draining = len(batches), len(batches) > 0
	return batches
}

// gather lets the callers that a commit has released run for as long as they keep coming back with
// more. Otherwise they would split into two groups that take turns, each paying for its own commit.
func (ix *Index) gather(a *activity) {
	for queued, idle := -1, 0; idle < 2; {
		runtime.Gosched()
		ix.catalog.mu.Lock()
		if idle++; len(a.queue) > queued && len(a.queue) < maxGathered {
			queued, idle = len(a.queue), 0
		}
		ix.catalog.mu.Unlock()
	}
}
