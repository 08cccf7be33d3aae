package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/lucandra/lucandra"
)

// view is an index or a snapshot of one.
type view interface {
	Get(ctx context.Context, id string) (lucandra.Document, error)
	Search(ctx context.Context, text string, options ...lucandra.SearchOption) (*lucandra.Result, error)
}

func readHead(ctx context.Context, v view, writer int) (number int, revision int64, err error) {
	document, err := v.Get(ctx, headID(writer))
	if errors.Is(err, lucandra.ErrNotFound) {
		return 0, 0, nil
	} else if err != nil {
		return 0, 0, err
	}
	var head struct{ Number int }
	err = json.Unmarshal(document.Source, &head)
	return head.Number, document.Revision, err
}

func wantTotal(ctx context.Context, v view, text string, want int) error {
	result, err := v.Search(ctx, text)
	if err == nil && (result.Total != want || len(result.Hits) != min(want, 10)) {
		return violation("%s finds %d with %d hits, want %d", text, result.Total, len(result.Hits), want)
	}
	return err
}

// verifySnapshot checks that a new snapshot has every batch that was acknowledged before it was
// taken, and only whole batches.
func (r *run) verifySnapshot(ctx context.Context, ix *lucandra.Index) (*lucandra.Snapshot, [writers]int, error) {
	var acknowledged, heads [writers]int
	for writer := range writers {
		acknowledged[writer] = int(r.acknowledged[writer].Load())
	}
	snapshot, err := ix.Snapshot(ctx)
	if err != nil {
		return nil, heads, err
	}
	started := 0
	for writer := range writers {
		if heads[writer], err = verifyWriter(ctx, snapshot, writer, acknowledged[writer]); err != nil {
			return nil, heads, fmt.Errorf("version %d: %w", snapshot.Version(), err)
		}
		started += min(heads[writer], 1)
	}
	if err := wantTotal(ctx, snapshot, "kind:head", started); err != nil {
		return nil, heads, err
	}
	return snapshot, heads, wantTotal(ctx, snapshot, "kind:shared", min(started, 1))
}

func verifyWriter(ctx context.Context, v view, writer, acknowledged int) (head int, err error) {
	if head, _, err = readHead(ctx, v, writer); err != nil {
		return 0, err
	}
	if head < acknowledged {
		return 0, violation("writer %d is at batch %d, but batch %d was acknowledged", writer, head, acknowledged)
	}
	total := 0
	for b := (batch{writer, 1}); b.number <= head+1; b.number++ {
		want := 0
		if b.liveAt(head) {
			want = b.size()
		}
		total += want
		if b.number >= head-deleteLag {
			if err := wantTotal(ctx, v, fmt.Sprintf("writer:%d AND batch:%d", writer, b.number), want); err != nil {
				return 0, err
			}
		}
	}
	return head, wantTotal(ctx, v, fmt.Sprint("writer:", writer), total)
}

// verifyEverything compares every document, byte for byte, with what the heads say. It returns their count.
func (r *run) verifyEverything(ctx context.Context, ix *lucandra.Index) (int, error) {
	snapshot, heads, err := r.verifySnapshot(ctx, ix)
	if err != nil {
		return 0, err
	}
	want := map[string]string{}
	for writer, head := range heads {
		for b := (batch{writer, 1}); b.number <= head; b.number++ {
			for _, op := range b.ops() {
				if want[op.ID] = string(op.Source); op.Delete {
					delete(want, op.ID)
				}
			}
		}
	}
	count := len(want)
	for document, err := range snapshot.Documents(ctx, nil) {
		if err != nil {
			return 0, err
		}
		if source, ok := want[document.ID]; !ok || source != string(document.Source) {
			return 0, violation("document %s is doubled, revived or changed: %s", document.ID, document.Source)
		}
		delete(want, document.ID)
	}
	for id := range want {
		return 0, violation("%d documents are lost, such as %s", len(want), id)
	}
	return count, ix.Check(ctx)
}
