package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/schema"
)

// The shape of "stats --json", which --fields-from reads back.
type (
	jsonIndex struct {
		Index     string        `json:"index"`
		Version   int64         `json:"version"`
		Documents int           `json:"documents"`
		Deleted   int           `json:"deleted"`
		Bytes     int64         `json:"bytes"`
		Fields    []jsonField   `json:"fields"`
		Segments  []jsonSegment `json:"segments"`
	}
	jsonField struct {
		Name string `json:"name"`
		// Type is the declared type, or the kinds of value that an inferred field has held.
		Type      string `json:"type"`
		Declared  bool   `json:"declared"`
		Documents int    `json:"documents"`
	}
	jsonSegment struct {
		ID        string `json:"id"`
		Documents int    `json:"documents"`
		Deleted   int    `json:"deleted"`
		Size      int64  `json:"bytes"`
		Inline    bool   `json:"inline"`
	}
)

func (a *app) statsCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "stats",
		Short: "Show an index's size, fields and segments",
		Long:  `Show an index's size, fields and segments. The JSON form carries its field types to "lucandra index --fields-from".`,
		Example: `  lucandra stats --index inbox-42
  lucandra stats --json > fields.json`,
		Args: noArguments,
		RunE: a.withIndex(func(ctx context.Context, ix *lucandra.Index, _ []string) error {
			stats, err := ix.Stats(ctx)
			if err != nil {
				return err
			}
			if asJSON {
				return a.printJSON(describeIndex(ix.Name(), stats))
			}
			return a.printStats(describeIndex(ix.Name(), stats))
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object, which also lists the segments")
	return cmd
}

func describeIndex(name string, stats lucandra.Stats) jsonIndex {
	index := jsonIndex{name, stats.Version, stats.Documents, stats.Deleted, stats.Size, []jsonField{}, []jsonSegment{}}
	for _, field := range stats.Fields {
		index.Fields = append(index.Fields,
			jsonField{field.Name, cmp.Or(string(field.Type), field.Kinds.String()), field.Type != schema.Inferred, field.Documents})
	}
	for _, segment := range stats.Segments {
		index.Segments = append(index.Segments, jsonSegment(segment))
	}
	return index
}

func (a *app) printStats(index jsonIndex) error {
	count := func(n int) string { return humanize.Comma(int64(n)) }
	rows := [][]string{
		{"Index", index.Index},
		{"Documents", count(index.Documents)},
		{"Deleted", count(index.Deleted)},
		{"Segments", count(len(index.Segments))},
		{"Size", humanize.Bytes(uint64(index.Bytes))},
		{"Version", fmt.Sprint(index.Version)},
	}
	if len(index.Fields) > 0 {
		rows = append(rows, nil, []string{"FIELD", "TYPE", "DOCUMENTS"})
	}
	for _, field := range index.Fields {
		if !field.Declared {
			field.Type += " (inferred)"
		}
		rows = append(rows, []string{field.Name, field.Type, count(field.Documents)})
	}
	return a.printTable(rows)
}
