package server

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/lucandra/lucandra"
)

// An update that loses a race with another writer starts again after a random pause, which grows up to maxPause.
const (
	maxUpdateAttempts = 200
	maxPause          = 100 * time.Millisecond
)

// apply carries out actions, in their order for each document, and gives each a result or an error.
func (c *call) apply(ctx context.Context, actions []action) {
	byIndex := map[string][]*action{}
	for start, end := 0, 0; start < len(actions); start = end {
		index := actions[start].index
		group := byIndex[index]
		for ; end < len(actions) && actions[end].index == index; end++ {
			if actions[end].err == nil {
				group = append(group, &actions[end])
			}
		}
		byIndex[index] = group
	}
	for index, group := range byIndex {
		if err := checkIndexName(index); err != nil {
			failAll(group, err)
			continue
		}
		for _, wave := range waves(group) {
			c.applyWave(ctx, c.db.Index(index), wave)
		}
	}
}

// waves splits the actions on one index into commits. An update reads its document first, so it
// shares no commit with another action on that document. Without updates there is one commit.
func waves(actions []*action) [][]*action {
	next := map[string]int{}
	for _, a := range actions {
		if a.update != nil {
			next[a.id] = 0
		}
	}
	if len(next) == 0 {
		return [][]*action{actions}
	}
	var waves [][]*action
	for _, a := range actions {
		wave, updated := next[a.id]
		if updated {
			next[a.id]++
		}
		if wave == len(waves) {
			waves = append(waves, nil)
		}
		waves[wave] = append(waves[wave], a)
	}
	return waves
}

func (c *call) applyWave(ctx context.Context, ix *lucandra.Index, pending []*action) {
	var updated []string
	for _, a := range pending {
		if a.update != nil {
			updated = append(updated, a.id)
		}
	}
	giveBack, err := c.updates.take(ctx, ix.Name(), updated)
	if err != nil {
		failAll(pending, err)
		return
	}
	defer giveBack()
	for attempt := 1; ; attempt++ {
		lost, err := c.commit(ctx, ix, pending)
		if err != nil {
			failAll(pending, err)
		}
		if pending = lost; len(pending) == 0 || attempt == maxUpdateAttempts {
			return
		}
		select {
		case <-time.After(rand.N(min(maxPause, time.Duration(attempt*attempt)*time.Millisecond))):
		case <-ctx.Done():
			return // They keep their conflicts.
		}
	}
}

// commit settles actions in one commit, and returns the updates that lost to another writer.
func (c *call) commit(ctx context.Context, ix *lucandra.Index, actions []*action) (lost []*action, err error) {
	var snapshot *lucandra.Snapshot
	if slices.ContainsFunc(actions, func(a *action) bool { return a.update != nil }) {
		if snapshot, err = ix.Snapshot(ctx); err != nil {
			return nil, err
		}
	}
	ops, sent := make([]lucandra.Op, 0, len(actions)), make([]*action, 0, len(actions))
	for _, a := range actions {
		op, needed := a.op(), true
		if a.update != nil {
			op, needed = a.planUpdate(ctx, snapshot)
		}
		if needed {
			ops, sent = append(ops, op), append(sent, a)
		}
	}
	if len(ops) == 0 {
		return nil, nil
	}
	outcomes, err := ix.ApplyEach(ctx, ops...)
	if err != nil {
		return nil, err
	}
	written := 0
	for i, a := range sent {
		if a.settle(outcomes[i]); a.err == nil {
			written++
		} else if a.update != nil && a.ifRevision == 0 && isConflict(outcomes[i].Err) {
			lost = append(lost, a)
		}
	}
	c.metrics.written.Add(written)
	return lost, nil
}

func failAll(actions []*action, err error) {
	failure := explain(err)
	for _, a := range actions {
		a.err = failure
	}
}
