package server

import (
	"context"
	"slices"
	"sync"
)

// turns makes one server's updates to a document wait for each other, in order of arrival. Left to
// race, all but one of them would lose each commit, and an unlucky one could lose every time.
// Correctness does not depend on it: each write has its precondition.
type turns struct {
	mu     sync.Mutex
	queues map[documentKey]*queue
}

type documentKey struct{ index, id string }

type queue struct {
	holder chan struct{}
	length int
}

// take waits for the turn of each document. It goes in order of id, so that callers cannot deadlock.
func (t *turns) take(ctx context.Context, index string, ids []string) (giveBack func(), err error) {
	slices.Sort(ids)
	held := 0
	giveBack = func() {
		for _, id := range ids[:held] {
			<-t.resize(documentKey{index, id}, -1).holder
		}
	}
	for _, id := range ids {
		select {
		case t.resize(documentKey{index, id}, +1).holder <- struct{}{}:
			held++
		case <-ctx.Done():
			t.resize(documentKey{index, id}, -1)
			giveBack()
			return nil, ctx.Err()
		}
	}
	return giveBack, nil
}

// resize joins or leaves a queue, which is kept only while someone is in it.
func (t *turns) resize(key documentKey, by int) *queue {
	t.mu.Lock()
	defer t.mu.Unlock()
	q := t.queues[key]
	if q == nil {
		q = &queue{holder: make(chan struct{}, 1)}
		t.queues[key] = q
	}
	if q.length += by; q.length == 0 {
		delete(t.queues, key)
	}
	return q
}
