package main

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/internal/ingest"
	"github.com/lucandra/lucandra/query"
	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/search"
)

var exportFormats = map[string]func(io.Writer, documentStream) (count int, err error){
	"jsonl": ingest.WriteJSONL,
	"csv":   ingest.WriteCSV,
}

type exportFlags struct {
	queryFlags
	format string
	table  tableFlags
}

func (a *app) exportCommand() *cobra.Command {
	var f exportFlags
	cmd := &cobra.Command{
		Use:   "export [QUERY]",
		Short: "Print every matching document",
		Long: `Print every document, or those that match a query, from one snapshot of the index. In JSON Lines,
_id is added where the id is not the document's id field. Expiry times, versions and origins are
added where documents have them. CSV is safe to open in a spreadsheet.`,
		Example: `  lucandra export > backup.jsonl
  lucandra export 'tags:linux' --format csv > linux.csv
  lucandra export --to-table shop.orders --cassandra cassandra://127.0.0.1

  # Copy an index with its declared field types
  lucandra stats --json > fields.json
  lucandra export | lucandra index - --store other --fields-from fields.json`,
		Annotations:       takesText,
		ValidArgsFunction: cobra.NoFileCompletions,
		PreRunE: func(*cobra.Command, []string) error {
			if exportFormats[f.format] == nil {
				return usagef("--format %s: export writes jsonl or csv", f.format)
			}
			return f.table.check("--to-table")
		},
		RunE: a.withIndex(func(ctx context.Context, ix *lucandra.Index, args []string) error {
			if f.table.name != "" {
				return a.exportTable(ctx, ix, args, &f)
			}
			return a.export(ctx, ix, args, &f)
		}),
	}
	cmd.Flags().StringVar(&f.format, "format", "jsonl", "the `FORMAT` to write: jsonl or csv")
	f.register(a, cmd)
	f.table.registerExport(cmd)
	complete(cmd, "format", oneOf("jsonl", "csv"))
	return cmd
}

func (a *app) export(ctx context.Context, ix *lucandra.Index, args []string, f *exportFlags) error {
	snapshot, err := ix.Snapshot(ctx)
	if err != nil {
		return err
	}
	var bar *progress
	if isFile(a.stdout) { // a terminal, or the next command of a pipe, would draw over the bar
		bar = a.startProgress("Exporting", false)
	}
	docs, err := a.matching(ctx, snapshot, args, &f.queryFlags, bar)
	if err != nil {
		return err
	}
	if f.format == "jsonl" && len(args) == 0 && slices.ContainsFunc(snapshot.Schema().Fields(), isDeclared) {
		a.notef(`note: this index declares field types, which a copy gets from "lucandra stats --json" through --fields-from`)
	}
	out := a.dataOutput()
	count, err := exportFormats[f.format](out, docs)
	bar.clear()
	if err := errors.Join(err, out.Flush()); err != nil {
		return err
	}
	a.notef("Exported %s.", documents(count))
	return nil
}

func isDeclared(field schema.Field) bool { return field.Type != schema.Inferred }

// matching streams the documents that match the query in args, or all if there is none, and moves the bar.
func (a *app) matching(ctx context.Context, snapshot *lucandra.Snapshot, args []string, f *queryFlags, bar *progress) (docs documentStream, err error) {
	var q query.Query
	if len(args) > 0 {
		if q, err = f.parse(strings.Join(args, " "), snapshot.HasField); err != nil {
			return nil, err
		}
	}
	counted, err := snapshot.Run(ctx, &search.Request{Query: q, DefaultFields: f.defaultFields})
	if err != nil {
		return nil, err
	}
	a.warnOfUnknownFields(counted.UnknownFields)
	return func(yield func(lucandra.Document, error) bool) {
		var done int64
		for doc, err := range snapshot.Documents(ctx, q, f.defaultFields...) {
			if done++; done%256 == 0 {
				bar.update(done, int64(counted.Total))
			}
			if !yield(doc, err) {
				return
			}
		}
	}, nil
}
