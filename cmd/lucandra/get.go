package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/lucandra/lucandra"
)

func (a *app) getCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "get ID...",
		Short: "Print documents by id",
		Long:  "Print each document as it was given, on one line. An absent id is an error, after the others are printed.",
		Example: `  lucandra get m1 m2
  lucandra get https://go.dev/ | jq .title`,
		Annotations:       takesText,
		Args:              needArguments("get needs one or more ids"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              a.withIndex(a.get),
	}
}

func (a *app) get(ctx context.Context, ix *lucandra.Index, ids []string) error {
	snapshot, err := ix.Snapshot(ctx)
	if err != nil {
		return err
	}
	out := a.dataOutput()
	var absent []string
	for _, id := range ids {
		doc, err := snapshot.Get(ctx, id)
		if errors.Is(err, lucandra.ErrNotFound) {
			absent = append(absent, id)
			continue
		} else if err != nil {
			return errors.Join(err, out.Flush())
		}
		fmt.Fprintf(out, "%s\n", oneLine(doc.Source))
	}
	if err := out.Flush(); err != nil || len(absent) == 0 {
		return err
	}
	return fmt.Errorf(`index %q has no document %s; "lucandra search" shows ids`, ix.Name(), quotedList(absent))
}

// oneLine removes the white space of a document that was written over several lines.
func oneLine(source []byte) []byte {
	var compact bytes.Buffer
	if bytes.ContainsAny(source, "\r\n") && json.Compact(&compact, source) == nil {
		return compact.Bytes()
	}
	return source
}
