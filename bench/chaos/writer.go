package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/lucandra/lucandra"
)

// runWriter commits batches until its standard input closes. It prints the number of each batch
// that is acknowledged, or 0 for a call that failed.
func runWriter(ctx context.Context, url string, writer int) error {
	db, err := openDB(ctx, url)
	if err != nil {
		return err
	}
	defer db.Close()
	running, stop := context.WithCancel(ctx)
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		stop()
	}()
	for running.Err() == nil {
		if err := writeUntilFailure(ctx, running, db.Index(indexName), writer); isViolation(err) {
			return err
		} else if err != nil {
			fmt.Println(0, err)
			_ = sleep(running, 200*time.Millisecond)
		}
	}
	return nil
}

// writeUntilFailure goes on from the writer's head. Even writers make each batch conditional on that
// head, so that a commit which is applied twice shows as a conflict.
func writeUntilFailure(ctx, running context.Context, ix *lucandra.Index, writer int) error {
	head, revision, err := readHead(ctx, ix, writer)
	if err != nil {
		return err
	}
	for b := (batch{writer, head + 1}); running.Err() == nil; b.number++ {
		ops := b.ops()
		if writer%2 == 0 {
			ops[0].If.Absent, ops[0].If.Revision = revision == 0, revision
		}
		outcomes, err := ix.Apply(ctx, ops...)
		// Only the first batch can meet an earlier attempt whose outcome was unknown.
		if errors.Is(err, lucandra.ErrConflict) && b.number > head+1 {
			return violation("%+v conflicts, though nobody else writes its head: %v", b, err)
		}
		if err != nil {
			return err
		}
		revision = outcomes[0].Revision
		fmt.Println(b.number)
	}
	return nil
}
