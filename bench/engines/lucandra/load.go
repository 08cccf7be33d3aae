package main

import (
	"context"
	"os"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/internal/ingest"
	"github.com/lucandra/lucandra/schema"
)

const segments = 8

func fields() map[string]schema.Type {
	if os.Getenv("LUCANDRA_INFER") != "" {
		return nil
	}
	return map[string]schema.Type{
		"id": schema.Keyword, "title": schema.Standard, "body": schema.Standard, "source": schema.Keyword, "n": schema.Number,
	}
}

func load(ctx context.Context, ix *lucandra.Index, corpus string, threads int) error {
	if err := ix.Drop(ctx); err != nil {
		return err
	}
	return addFile(ctx, ix, corpus, 0, lucandra.WriterOptions{Threads: threads, Fields: fields()})
}

func loadSegmented(ctx context.Context, ix *lucandra.Index, corpus, replacements string) error {
	lines := 0
	for _, err := range ingest.NewReader(ingest.Options{}).File(ctx, corpus) {
		if lines++; err != nil {
			return err
		}
	}
	if err := ix.Drop(ctx); err != nil {
		return err
	}
	options := lucandra.WriterOptions{Threads: 1, Fields: fields(), Memory: 2 << 30}
	if err := addFile(ctx, ix, corpus, (lines+segments-1)/segments, options); err != nil {
		return err
	}
	return addFile(ctx, ix, replacements, 0, options)
}

// addFile commits after every perCommit documents, unless that is 0, and after the last.
func addFile(ctx context.Context, ix *lucandra.Index, path string, perCommit int, options lucandra.WriterOptions) error {
	var w *lucandra.Writer
	commit := func() (err error) {
		if w != nil {
			_, err = w.Commit(ctx)
		}
		w = nil
		return err
	}
	added := 0
	for doc, err := range ingest.NewReader(ingest.Options{}).File(ctx, path) {
		if err == nil && w == nil {
			w, err = ix.Writer(ctx, options)
		}
		if err == nil {
			err = w.Add(doc)
		}
		if added++; err == nil && perCommit > 0 && added%perCommit == 0 {
			err = commit()
		}
		if err != nil {
			return err
		}
	}
	return commit()
}
