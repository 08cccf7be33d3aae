package main

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/index"
	"github.com/lucandra/lucandra/internal/ingest"
	"github.com/lucandra/lucandra/schema"
)

const (
	minMemory = 16      // MiB
	maxMemory = 1 << 20 // MiB
	loadCache = 64 << 20
	// shownBad is how many skipped records are named.
	shownBad = 100
)

// documentStream is an input. A *schema.DocumentError is one bad record; any other error ends it.
type documentStream = iter.Seq2[lucandra.Document, error]

type indexFlags struct {
	input   ingest.Options
	fields  fieldFlags
	writer  lucandra.WriterOptions
	memory  int64
	skipBad bool
	sync    bool
	indexBy string
	table   tableFlags
}

func (a *app) indexCommand() *cobra.Command {
	var f indexFlags
	cmd := &cobra.Command{
		Use:   "index FILE...",
		Short: "Add or replace documents",
		Long: `Add the documents of files and folders to an index, replacing those with the same ids. A file of -
is standard input. Formats, encodings and compression are detected: JSON, JSON Lines, CSV, TSV,
Avro, bookmarks, mbox, and text, Markdown and HTML.

A run is one commit. If a record is bad, or the run is interrupted, nothing is published.`,
		Example: `  lucandra index bookmarks.html notes/ mail.mbox
  lucandra index notes/ --sync
  lucandra index products.csv.gz --id sku --field description=english --skip-bad
  lucandra index messages.jsonl --index inbox- --index-by user
  lucandra index --from-table shop.orders --sync --store cassandra://127.0.0.1/lucandra
  lucandra export | lucandra index - --store cassandra://127.0.0.1/lucandra`,
		Args:    f.table.orFiles(needArguments("index needs a file or folder to read, or - for standard input")),
		PreRunE: func(*cobra.Command, []string) error { return f.check() },
		RunE: func(cmd *cobra.Command, paths []string) error {
			defer collectSooner()()
			return a.withDB(func(ctx context.Context, db *lucandra.DB, _ []string) error {
				if f.table.name != "" {
					return a.indexTable(ctx, db, &f)
				}
				return a.indexFiles(ctx, db, paths, &f)
			}, lucandra.WithCacheSize(loadCache))(cmd, paths)
		},
	}
	flags := cmd.Flags()
	f.fields.register(cmd)
	registerInputFlags(cmd, &f.input)
	flags.BoolVar(&f.skipBad, "skip-bad", false, "leave out bad records and load the others")
	flags.StringVar(&f.indexBy, "index-by", "", "send each document to the index named by --index plus its `FIELD`")
	flags.IntVar(&f.writer.Threads, "threads", 0, "index on `N` threads (default one for each core)")
	flags.Int64Var(&f.memory, "memory", index.DefaultMemory>>20, "hold this many `MIB` before writing segments; the process needs up to 384 more")
	flags.BoolVar(&f.sync, "sync", false, "also remove the documents whose files have left the folder, or rows the table")
	cmd.MarkFlagsMutuallyExclusive("sync", "index-by")
	cmd.MarkFlagsMutuallyExclusive("sync", "skip-bad")
	f.table.registerSource(cmd)
	return cmd
}

func (f *indexFlags) check() error {
	if f.writer.Threads < 0 || f.writer.Threads > 1024 {
		return usagef("--threads takes 1 to 1024")
	}
	if f.memory < minMemory || f.memory > maxMemory {
		return usagef("--memory takes %d to %d MiB", minMemory, maxMemory)
	}
	if err := f.fields.parse(); err != nil {
		return err
	}
	f.writer.Memory, f.writer.Fields, f.input.Fields = f.memory<<20, f.fields.types, f.fields.types
	if err := f.input.Check(); err != nil {
		return usageError(err)
	}
	return nil
}

// load commits a stream to the index, or to several with --index-by, and prints the summary.
func (a *app) load(ctx context.Context, db *lucandra.DB, f *indexFlags, docs documentStream, bar *progress) error {
	defer bar.clear()
	started := time.Now()
	options := f.writer
	if f.skipBad {
		options.OnBad = a.skipper(bar)
	}
	var summary lucandra.Summary
	var err error
	target := fmt.Sprintf("%q", a.indexName)
	if f.indexBy == "" {
		summary, err = commit(ctx, db.Index(a.indexName), options, docs)
	} else {
		split := splitLoad{db: db, prefix: a.indexName, field: f.indexBy, options: options}
		err = split.run(ctx, docs, a.startProgress("Committing", false))
		summary, target = split.summary, quantity(split.indexes, "index", "indexes")
	}
	if err != nil {
		return err
	}
	bar.clear()
	a.notef("Indexed %s into %s in %s%s.", documents(summary.Added+summary.Replaced), target, duration(time.Since(started)), details(summary))
	return nil
}

// commit writes a stream to one index as one commit.
func commit(ctx context.Context, ix *lucandra.Index, options lucandra.WriterOptions, docs documentStream) (lucandra.Summary, error) {
	writer, err := ix.Writer(ctx, options)
	if err != nil {
		return lucandra.Summary{}, err
	}
	defer writer.Abort()
	for doc, err := range docs {
		if err == nil {
			err = writer.Add(doc)
		} else if isBadRecord(err) {
			err = writer.Reject(err)
		}
		if err != nil {
			return lucandra.Summary{}, err
		}
	}
	return writer.Commit(ctx)
}

func isBadRecord(err error) bool { return errors.As(err, new(*schema.DocumentError)) }

// skipper returns an OnBad that names the first bad records and lets the load go on.
func (a *app) skipper(bar *progress) func(error) error {
	skipped := 0
	return func(bad error) error {
		if skipped++; skipped <= shownBad {
			bar.clear()
			a.notef("skipped %v", bad)
		} else if skipped == shownBad+1 {
			bar.clear()
			a.notef("skipped more records, which are only counted")
		}
		return nil
	}
}

func details(summary lucandra.Summary) string {
	var parts []string
	for _, part := range []struct {
		count int
		what  string
	}{
		{summary.Replaced, "replaced"}, {summary.Deleted, "removed"},
		{summary.Stale, "left out, as the index has that $write_version or a later one"}, {summary.Skipped, "skipped as bad"},
	} {
		if part.count > 0 {
			parts = append(parts, quantity(part.count, part.what, part.what))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
}
