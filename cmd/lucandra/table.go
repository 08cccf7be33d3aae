package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/connector/table"
	"github.com/lucandra/lucandra/internal/cql"
)

// tableFlags name a Cassandra table that a command reads or writes.
type tableFlags struct {
	name, url     string
	wide, skipBad bool
}

func (f *tableFlags) register(cmd *cobra.Command, flag, usage string) {
	flags := cmd.Flags()
	flags.StringVar(&f.name, flag, "", usage)
	flags.StringVar(&f.url, "cassandra", "", "the table's cluster, as cassandra://[user@]host[:port] (`URL`; default the store's)")
	flags.BoolVar(&f.wide, "wide", false, "a document is a partition of the table, with a row for each field")
}

func (f *tableFlags) registerSource(cmd *cobra.Command) {
	f.register(cmd, "from-table", "read the Cassandra table `KS.TABLE` in place of files")
	for _, forFiles := range []string{"id", "format", "columns", "encoding"} {
		cmd.MarkFlagsMutuallyExclusive("from-table", forFiles)
	}
}

func (f *tableFlags) registerExport(cmd *cobra.Command) {
	f.register(cmd, "to-table", "write to the Cassandra table `KS.TABLE` in place of standard output")
	cmd.Flags().BoolVar(&f.skipBad, "skip-bad", false, "leave out the documents that do not fit the table")
	cmd.MarkFlagsMutuallyExclusive("to-table", "format")
}

func (f *tableFlags) check(flag string) error {
	if f.name == "" && *f != (tableFlags{}) {
		return usagef("some of these flags are about a table; name it with %s KS.TABLE", flag)
	}
	return nil
}

// orFiles checks the arguments of a command that reads either a table or files.
func (f *tableFlags) orFiles(files cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case f.name == "":
			return cmp.Or(f.check("--from-table"), files(cmd, args))
		case len(args) > 0:
			return errors.New("--from-table takes the place of files; load them in a run of their own")
		}
		return nil
	}
}

func (a *app) openTable(ctx context.Context, f *tableFlags) (*table.Table, error) {
	url := cmp.Or(f.url, a.storeURL)
	if f.url == "" && !strings.HasPrefix(url, cql.Scheme) {
		return nil, usagef("the store is not in Cassandra, so say where the table is with --cassandra cassandra://HOST")
	}
	return table.Open(ctx, url, f.name, table.Options{Wide: f.wide})
}

func (a *app) indexTable(ctx context.Context, db *lucandra.DB, f *indexFlags) error {
	source, err := a.openTable(ctx, &f.table)
	if err != nil {
		return err
	}
	defer source.Close()
	if err := source.CheckFields(slices.Sorted(maps.Keys(f.writer.Fields))...); err != nil {
		return err
	}
	if f.indexBy != "" {
		f.writer.Fields = source.Fields(nil, f.writer.Fields)
		err = source.CheckFields(f.indexBy)
	} else {
		err = source.Configure(ctx, db.Index(a.indexName), &f.writer, f.sync)
	}
	if err != nil {
		return err
	}
	bar := a.startProgress("Indexing", false)
	return a.load(ctx, db, f, func(yield func(lucandra.Document, error) bool) {
		var read int64
		for doc, err := range source.Scan(ctx) {
			if read++; read%1024 == 0 {
				bar.update(read, 0)
			}
			if !yield(doc, err) {
				return
			}
		}
		bar.finish("Committing…")
	}, bar)
}

func (a *app) exportTable(ctx context.Context, ix *lucandra.Index, args []string, f *exportFlags) error {
	started := time.Now()
	target, err := a.openTable(ctx, &f.table)
	if err != nil {
		return err
	}
	defer target.Close()
	snapshot, err := ix.Snapshot(ctx)
	if err != nil {
		return err
	}
	bar := a.startProgress("Exporting", false)
	defer bar.clear()
	docs, err := a.matching(ctx, snapshot, args, &f.queryFlags, bar)
	if err != nil {
		return err
	}
	writer, err := target.NewWriter(ctx)
	if err != nil {
		return err
	}
	skip, skipped := a.skipper(bar), 0
	var failure error
	for doc, err := range docs {
		if err == nil {
			err = writer.Write(doc)
		}
		if f.table.skipBad && isBadRecord(err) {
			err, skipped = skip(err), skipped+1
		}
		if failure = err; err != nil {
			break
		}
	}
	summary, err := writer.Close()
	bar.clear()
	if err := cmp.Or(err, failure); err != nil {
		if summary.Written > 0 {
			a.notef("note: a table has no commits, so %s may have some of the documents; running again is safe", target.Name())
		}
		return err
	}
	a.notef("Exported %s to %s in %s%s.", documents(summary.Written), target.Name(), duration(time.Since(started)),
		details(lucandra.Summary{Skipped: skipped}))
	if summary.Dropped > 0 {
		var counts []string
		for _, name := range slices.Sorted(maps.Keys(summary.DroppedFields)) {
			counts = append(counts, fmt.Sprintf("%q (%d)", name, summary.DroppedFields[name]))
		}
		a.notef("Dropped %s with no column: %s.", quantity(summary.Dropped, "value", "values"), strings.Join(counts, ", "))
	}
	return nil
}
