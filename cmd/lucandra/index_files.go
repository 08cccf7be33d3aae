package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/internal/ingest"
)

const standardInput = "-"

func registerInputFlags(cmd *cobra.Command, o *ingest.Options) {
	flags := cmd.Flags()
	flags.StringVar(&o.ID, "id", "", "take each id from this `FIELD`, or from several separated by commas")
	flags.StringVar(&o.Format, "format", "", "read the files as `FORMAT`, one of\n"+strings.Join(ingest.Formats(), ", "))
	flags.StringVar(&o.Encoding, "encoding", "", "read the files in this `CHARSET`, such as windows-1252")
	flags.StringSliceVar(&o.Columns, "columns", nil, "the `NAMES` of the columns of a table that has no header, as in a,b,c")
	flags.IntVar(&o.HeaderLine, "header-line", 0, "the `LINE` of a table's header")
	flags.StringVar(&o.Delimiter, "delimiter", "", "the `CHARACTER` between a table's cells, or tab")
	flags.StringVar(&o.Decimal, "decimal", "", "a table's decimal `MARK`: point or comma")
	flags.StringVar(&o.DateOrder, "date-order", "", "the `ORDER` of a table's dates, as in 01/02/03: dmy, mdy or ymd")
	flags.BoolVar(&o.ShortRows, "short-rows", false, "accept rows with fewer cells than the table has columns")
	complete(cmd, "format", oneOf(ingest.Formats()...))
	complete(cmd, "encoding", oneOf("utf-8", "utf-16le", "utf-16be", "windows-1252"))
	complete(cmd, "decimal", oneOf("point", "comma"))
	complete(cmd, "date-order", oneOf("dmy", "mdy", "ymd"))
}

func (a *app) indexFiles(ctx context.Context, db *lucandra.DB, paths []string, f *indexFlags) error {
	if f.sync {
		if f.writer.Sync = folderOrigin(paths[0]); f.writer.Sync == "" || len(paths) > 1 {
			return usagef("--sync follows one folder, or a table; name a folder that exists, or use --from-table KS.TABLE")
		}
	}
	total, err := inputSize(paths)
	if err != nil {
		return err
	}
	bar := a.startProgress("Indexing", true)
	options := f.input
	if bar != nil {
		options.Progress = func(read int64) { bar.update(read, total) }
	}
	reader := ingest.NewReader(options)
	docs := func(yield func(lucandra.Document, error) bool) {
		for _, path := range paths {
			origin := folderOrigin(path)
			for doc, err := range a.readPath(ctx, reader, path) {
				if doc.Origin = cmp.Or(origin, doc.Origin); !yield(doc, err) {
					return
				}
			}
		}
		bar.finish("Committing…")
	}
	if err := a.load(ctx, db, f, docs, bar); err != nil {
		return err
	}
	a.noteInput(reader.Summary())
	return nil
}

// folderOrigin is the Origin of a folder's documents, by which a later --sync finds them. It is empty
// for anything but a folder.
func folderOrigin(path string) string {
	if info, err := os.Stat(path); path == standardInput || err != nil || !info.IsDir() {
		return ""
	}
	origin, _ := filepath.Abs(path) // empty on failure
	return origin
}

func (a *app) readPath(ctx context.Context, reader *ingest.Reader, path string) documentStream {
	if path != standardInput {
		return reader.File(ctx, path)
	}
	if isTerminal(a.stdin) {
		a.notef("Reading documents from the keyboard; Ctrl-D ends them.")
	}
	return reader.Stream(ctx, "standard input", a.stdin)
}

// inputSize finds a mistyped path before a long load does. It returns the bytes that will be read, or
// 0 if a folder or stream leaves that unknown.
func inputSize(paths []string) (int64, error) {
	var total int64
	known, readsInput := true, false
	for _, path := range paths {
		if path == standardInput {
			if readsInput {
				return 0, usagef("standard input can be read only once; give one -")
			}
			known, readsInput = false, true
			continue
		}
		info, err := os.Stat(path)
		if errors.Is(err, fs.ErrNotExist) {
			return 0, fmt.Errorf("there is no file or folder %q; check the path", path)
		} else if err != nil {
			return 0, err
		}
		known, total = known && info.Mode().IsRegular(), total+info.Size()
	}
	if !known {
		return 0, nil
	}
	return total, nil
}

func (a *app) noteInput(summary ingest.Summary) {
	if n := summary.GeneratedIDs; n > 0 {
		a.notef("%s no id, so ids were generated; --id FIELD lets a changed record replace its old self.",
			quantity(n, "record had", "records had"))
	}
	if n := summary.PassedOver; n > 0 {
		a.notef("Passed over %s not text, Markdown or HTML; name a data file itself to load it.",
			quantity(n, "file that is", "files that are"))
	}
	for _, note := range summary.Notes {
		a.notef("note: %s", note)
	}
}
