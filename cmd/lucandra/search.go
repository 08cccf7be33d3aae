package main

import (
	"context"
	"fmt"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/search"
)

type searchFlags struct {
	queryFlags
	limit                int
	sorts, facets        []string
	after                string
	count, explain, json bool
}

func (a *app) searchCommand() *cobra.Command {
	var f searchFlags
	cmd := &cobra.Command{
		Use:   "search QUERY",
		Short: "Find documents",
		Long: `Find documents with a query in Lucene's syntax. A bare word searches all text fields, and
several words match any of them unless joined with AND.

A facet summarises a field over all the matches:
  --facet tags                    its 10 most frequent values; tags:25 for more
  --facet price:..10,10..50,50..  ranges, each from its start to just before its end
  --facet price:by=10             a histogram of numbers
  --facet date:by=month           a histogram by minute, hour, day, week, month, quarter
                                  or year, in UTC or as in by=day@Europe/Paris
  --facet price:stats             count, minimum, maximum, mean and sum`,
		Example: `  lucandra search linux
  lucandra search 'title:"search engine"~2 AND NOT tags:java' --facet tags
  lucandra search 'price:[10 TO 50]' --sort price:desc --limit 3 --json
  lucandra search --plain 'see https://example.org/a (pasted)'`,
		Annotations:       takesText,
		Args:              needArguments(`search needs a query; '*' matches every document`),
		ValidArgsFunction: cobra.NoFileCompletions,
		PreRunE: func(*cobra.Command, []string) error {
			if f.limit < 0 || f.limit > search.MaxWindow {
				return usagef(`--limit takes 0 to %d; for more, page with --after or use "lucandra export"`, search.MaxWindow)
			}
			return nil
		},
		RunE: a.withIndex(func(ctx context.Context, ix *lucandra.Index, args []string) error {
			// The process ends soon, and collecting its small heap would take a fifth of its time.
			defer debug.SetGCPercent(debug.SetGCPercent(400))
			return a.search(ctx, ix, strings.Join(args, " "), &f)
		}),
	}
	flags := cmd.Flags()
	flags.IntVar(&f.limit, "limit", 10, "show at most `N` hits")
	flags.StringArrayVar(&f.sorts, "sort", nil, "order by `FIELD[:desc]`, _score or _doc (repeatable)")
	flags.StringVar(&f.after, "after", "", "continue from the `CURSOR` that the last page printed")
	flags.StringArrayVar(&f.facets, "facet", nil, "count the matches by `FIELD[:HOW]` (repeatable)")
	flags.BoolVar(&f.count, "count", false, "print only the number of matches")
	flags.BoolVar(&f.explain, "explain", false, "show the parts of each score")
	flags.BoolVar(&f.json, "json", false, "print one JSON object")
	f.register(a, cmd)
	complete(cmd, "sort", a.completeFieldNames)
	complete(cmd, "facet", a.completeFieldNames)
	return cmd
}

func (a *app) search(ctx context.Context, ix *lucandra.Index, text string, f *searchFlags) error {
	// Most searches need no snapshot of their own. One that fails here fails again in Run.
	snapshot := sync.OnceValues(func() (*lucandra.Snapshot, error) { return ix.Snapshot(ctx) })
	request, err := f.request(text, func(field string) bool {
		s, err := snapshot()
		return err == nil && s.HasField(field)
	})
	if err != nil {
		return err
	}
	result, err := ix.Run(ctx, request)
	if err != nil {
		return err
	}
	a.warnOfUnknownFields(result.UnknownFields)
	switch {
	case f.json:
		return a.printJSON(resultJSON(request, result, f.facets))
	case f.count && len(f.facets) == 0:
		_, err := fmt.Fprintln(a.stdout, result.Total)
		return err
	}
	return a.printResult(request, result, f)
}

func (f *searchFlags) request(text string, known func(field string) bool) (*search.Request, error) {
	q, err := f.parse(text, known)
	if err != nil {
		return nil, err
	}
	request := &search.Request{Query: q, DefaultFields: f.defaultFields}
	if !f.count {
		request.Limit, request.After, request.Explain = f.limit, f.after, f.explain
		request.Highlight, request.Suggest = &search.Highlight{}, true
	}
	for _, spec := range f.sorts {
		key, err := parseSort(spec, known)
		if err != nil {
			return nil, usageError(err)
		}
		request.Sort = append(request.Sort, key)
	}
	for _, spec := range f.facets {
		facet, err := parseFacet(spec, known)
		if err != nil {
			return nil, usageError(err)
		}
		request.Facets = append(request.Facets, facet)
	}
	return request, nil
}

func (a *app) warnOfUnknownFields(fields []search.UnknownField) {
	for _, field := range fields {
		a.notef("warning: %s", describeUnknown(field))
	}
}

func describeUnknown(field search.UnknownField) string {
	if field.Nearest != "" {
		return fmt.Sprintf("no document has the field %q; did you mean %q?", field.Name, field.Nearest)
	}
	return fmt.Sprintf(`no document has the field %q; "lucandra stats" lists the fields`, field.Name)
}
