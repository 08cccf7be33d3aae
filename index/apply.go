package index

import (
	"context"
	"errors"
	"slices"

	"github.com/lucandra/lucandra/schema"
)

const (
	// maxSharedBatch is the most bytes of a batch that shares its commit. A larger one is indexed
	// on its caller's goroutine, beside the others.
	maxSharedBatch = 256 << 10
	opOverhead     = 64
)

// Op is one write. With Delete it removes the document with the ID; a Version then makes it a
// versioned write, which the id keeps until Expires or for tombstoneLife.
type Op struct {
	schema.Document
	Delete bool
	If     Condition
}

// Condition is what must hold for an Op to apply. The zero value always holds.
type Condition struct {
	// Absent requires that no document has the id.
	Absent bool
	// Revision requires that the document exists and has this revision.
	Revision int64
	// NotAfter requires that the document is absent or has at most this revision. A negative value
	// stands for version 0 of the index, when no document existed.
	NotAfter int64
}

// Outcome says what became of an Op.
type Outcome struct {
	// Existed says whether a document had the id just before.
	Existed bool
	// Stale says that the op changed nothing because the id has a higher or equal Version.
	Stale bool
	// Revision is that of the write or, if the op was stale or its condition failed, of the document.
	Revision int64
	// Err wraps ErrConflict or is a *schema.DocumentError.
	Err error
}

// batch is one call's ops on their way to a commit.
type batch struct {
	ops      []Op
	atomic   bool
	size     int
	outcomes []Outcome
	err      error

	done  chan struct{}
	group *group // guarded by Catalog.mu; nil while the batch is queued
}

// Apply commits ops in order, all or none. If one fails, its error is also the error of the call.
// Concurrent calls share commits.
func (ix *Index) Apply(ctx context.Context, ops ...Op) ([]Outcome, error) {
	outcomes, err := ix.submit(ctx, ops, true)
	for i := 0; i < len(outcomes) && err == nil; i++ {
		err = outcomes[i].Err
	}
	return outcomes, err
}

// ApplyEach commits, in order and in one commit, the ops that do not fail. Its error is that of the
// commit; each op's own is in its Outcome.
func (ix *Index) ApplyEach(ctx context.Context, ops ...Op) ([]Outcome, error) {
	return ix.submit(ctx, ops, false)
}

func (ix *Index) submit(ctx context.Context, ops []Op, atomic bool) ([]Outcome, error) {
	if err := ctx.Err(); err != nil || len(ops) == 0 {
		return nil, err
	}
	b := &batch{ops: slices.Clone(ops), atomic: atomic, outcomes: make([]Outcome, len(ops)), done: make(chan struct{})}
	for i := range ops {
		b.size += opOverhead + len(ops[i].Source)
	}
	if b.size > maxSharedBatch {
		ix.commitBatches(ctx, []*batch{b})
	} else if err := ix.share(ctx, b); err != nil {
		return nil, err
	}
	if b.err != nil {
		return nil, b.err
	}
	return b.outcomes, nil
}

// commitBatches fills in the batches' outcomes or errors.
func (ix *Index) commitBatches(ctx context.Context, batches []*batch) {
	err := ix.restarting(ctx, func(t *transaction) error {
		u := newUpdate(batches)
		if batches[0].size > maxSharedBatch {
			if err := t.rehearse(ctx, u.apply); err != nil {
				return err
			}
		}
		_, err := t.commit(ctx, u.apply)
		return err
	})
	for _, b := range batches {
		if b.err = err; len(batches) > 1 && errors.Is(err, errRefused) {
			ix.commitBatches(ctx, []*batch{b})
		}
	}
}
