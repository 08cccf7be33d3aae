package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/lucandra/lucandra"
)

// maintain makes a function that does long work on an index under a progress bar, then reports on it.
func (a *app) maintain(doing, done string, work func(context.Context, *lucandra.Index, lucandra.Progress) error) func(context.Context, *lucandra.Index, []string) error {
	return func(ctx context.Context, ix *lucandra.Index, _ []string) error {
		started := time.Now()
		bar := a.startProgress(doing, false)
		err := work(ctx, ix, bar.update)
		bar.clear()
		if err != nil {
			return err
		}
		stats, err := ix.Stats(ctx)
		if err != nil {
			return err
		}
		a.notef("%s %q in %s: %s in %s.", done, ix.Name(), duration(time.Since(started)),
			documents(stats.Documents), quantity(len(stats.Segments), "segment", "segments"))
		return nil
	}
}

func (a *app) mergeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "merge",
		Short: "Merge an index into one segment",
		Long: `Merge an index into one segment, leaving out deleted documents. Writers merge by themselves as
they go, so this is only for an index that should be as small and fast as it can be. Others
can search and write meanwhile.`,
		Example: `  lucandra merge --index archive`,
		Args:    noArguments,
		RunE: a.withIndex(a.maintain("Merging", "Merged", func(ctx context.Context, ix *lucandra.Index, progress lucandra.Progress) error {
			return ix.Merge(ctx, progress)
		})),
	}
}

func (a *app) reindexCommand() *cobra.Command {
	var fields fieldFlags
	cmd := &cobra.Command{
		Use:   "reindex --field NAME=TYPE...",
		Short: "Rebuild an index with new field types",
		Long: `Rebuild an index from its stored documents with new field types, and swap it in atomically.
Other fields keep their types, and writes made meanwhile are kept. NAME=inferred removes a
declaration.`,
		Example: `  lucandra reindex --field body=english --field sku=keyword`,
		Args:    noArguments,
		PreRunE: func(*cobra.Command, []string) error {
			if err := fields.parse(); err != nil || len(fields.types) > 0 {
				return err
			}
			return usagef("reindex needs at least one --field NAME=TYPE")
		},
		RunE: a.withIndex(a.maintain("Reindexing", "Reindexed", func(ctx context.Context, ix *lucandra.Index, progress lucandra.Progress) error {
			return ix.Reindex(ctx, fields.types, progress)
		})),
	}
	fields.register(cmd)
	return cmd
}

func (a *app) gcCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "gc",
		Short: "Reclaim the space of old segments",
		Long: `Delete what merges, drops and interrupted loads left behind, in every index of the store or only
in the one that --index names. Writers do this by themselves as they go. Data is kept for a grace
period, so that running searches can finish; a later gc reclaims it.`,
		Example: `  lucandra gc
  lucandra gc --index inbox-42`,
		Args: noArguments,
	}
	cmd.RunE = a.withDB(func(ctx context.Context, db *lucandra.DB, _ []string) error {
		swept, sweep := "every index in "+a.storeName(), db.GC
		if cmd.Flags().Changed("index") {
			ix, err := a.existingIndex(ctx, db)
			if err != nil {
				return err
			}
			swept, sweep = fmt.Sprintf("%q", ix.Name()), ix.GC
		}
		err := sweep(ctx)
		if err == nil {
			a.notef("Swept %s.", swept)
		}
		return err
	})
	return cmd
}

func (a *app) dropCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:     "drop",
		Short:   "Remove an index",
		Long:    "Remove an index with its documents and field types. It asks first; without a terminal it needs --yes.",
		Example: `  lucandra drop --index inbox-42 --yes`,
		Args:    noArguments,
		RunE: a.withDB(func(ctx context.Context, db *lucandra.DB, _ []string) error {
			// A damaged index cannot be counted, but it can be dropped.
			if _, err := a.existingIndex(ctx, db); err != nil && !errors.Is(err, lucandra.ErrCorrupt) {
				return err
			}
			ix := db.Index(a.indexName)
			if !yes {
				action := fmt.Sprintf("drop %q", ix.Name())
				if stats, err := ix.Stats(ctx); err == nil {
					action += " and its " + documents(stats.Documents)
				}
				if err := a.confirm(ctx, action); err != nil {
					return err
				}
			}
			if err := ix.Drop(ctx); err != nil {
				return err
			}
			a.notef("Dropped %q.", ix.Name())
			return nil
		}),
	}
	cmd.Flags().BoolVar(&yes, "yes", false, "do not ask")
	return cmd
}
