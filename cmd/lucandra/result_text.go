package main

import (
	"bufio"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/lucandra/lucandra/internal/preview"
	"github.com/lucandra/lucandra/search"
)

// resultPrinter writes a result for a person to read.
type resultPrinter struct {
	out io.Writer
	palette
}

// printResult puts hits and facets on standard output, and the summary on standard error.
func (a *app) printResult(request *search.Request, result *search.Result, f *searchFlags) error {
	out := bufio.NewWriter(a.stdout)
	p := resultPrinter{out, a.palette()}
	if f.count {
		fmt.Fprintf(out, "%d\n\n", result.Total)
	}
	for _, hit := range result.Hits {
		p.hit(hit, request.Sort)
	}
	for i, facet := range request.Facets {
		p.facet(facet, result.Facets[i])
	}
	if err := out.Flush(); err != nil || f.count {
		return err
	}

	matches := quantity(result.Total, "match", "matches")
	if shown := len(result.Hits); shown > 0 && shown < result.Total {
		matches = fmt.Sprintf("%d of %s", shown, matches)
	}
	cost := result.Cost
	a.notef("%s in %s (%s, %s read; %s)", matches, duration(cost.Time), quantity(cost.Rows, "row", "rows"),
		humanize.Bytes(uint64(cost.Bytes)), quantity(cost.CacheHits, "cache hit", "cache hits"))
	if result.Next != "" {
		a.notef("Next page: --after %s", result.Next)
	}
	if result.Suggestion != "" {
		a.notef("Did you mean: %s", result.Suggestion)
	}
	return nil
}

func (p resultPrinter) hit(hit search.Hit, sort []search.SortField) {
	view := preview.Of(hit.Stored)
	fmt.Fprintf(p.out, "%s  %s\n", p.title.apply(p.snippet(view.Title)), p.faint.apply("("+rank(hit, sort)+")"))
	if view.ID != "" {
		fmt.Fprintf(p.out, "  %s\n", p.link.apply(harmless(view.ID)))
	}
	for _, detail := range view.Details {
		fmt.Fprintf(p.out, "  %s %s\n", p.faint.apply(harmless(detail.Field)+":"), p.snippet(detail.Snippet))
	}
	if hit.Explanation != nil {
		p.explanation(*hit.Explanation, "  ")
	}
	fmt.Fprintln(p.out)
}

// rank is what put a hit in its place: its score, or its sort values.
func rank(hit search.Hit, sort []search.SortField) string {
	if len(sort) == 0 {
		return fmt.Sprintf("%.2f", hit.Score)
	}
	var values []string
	for i, value := range hit.SortValues {
		switch v := value.(type) {
		case nil:
			value = "none"
		case time.Time:
			value = v.Format(time.RFC3339Nano)
		}
		values = append(values, fmt.Sprintf("%s %.40v", sort[i].Field, fmt.Sprint(value)))
	}
	return harmless(strings.Join(values, ", "))
}

var spaceRuns = regexp.MustCompile(`  +`)

func (p resultPrinter) snippet(s search.Snippet) string {
	text := strings.TrimSpace(spaceRuns.ReplaceAllString(s.Render(harmless, p.mark.on, p.mark.off), " "))
	if s.CutBefore {
		text = "…" + text
	}
	if s.CutAfter {
		text += "…"
	}
	return text
}

func (p resultPrinter) explanation(e search.Explanation, indent string) {
	fmt.Fprintf(p.out, "%s%v = %s\n", indent, e.Score, p.faint.apply(harmless(e.Description)))
	for _, part := range e.Parts {
		p.explanation(part, indent+"  ")
	}
}

func (p resultPrinter) facet(facet search.Facet, result search.FacetResult) {
	fmt.Fprintln(p.out, p.title.apply(harmless(facet.Field)))
	defer fmt.Fprintln(p.out)
	if facet.Stats {
		p.stats(result.Stats)
		return
	}
	counts := []int{result.Other}
	for _, bucket := range result.Buckets {
		counts = append(counts, bucket.Count)
	}
	width := len(humanize.Comma(int64(slices.Max(counts))))
	row := func(count int, label string) {
		fmt.Fprintf(p.out, "  %*s  %s\n", width, humanize.Comma(int64(count)), label)
	}
	for _, bucket := range result.Buckets {
		row(bucket.Count, harmless(bucketLabel(facet, bucket)))
	}
	if result.Other > 0 {
		row(result.Other, p.faint.apply("(other values)"))
	}
}

func (p resultPrinter) stats(stats search.Stats) {
	fmt.Fprintf(p.out, "  count %d", stats.Count)
	if stats.Count > 0 {
		number := func(n float64) string { return strconv.FormatFloat(n, 'g', 15, 64) }
		fmt.Fprintf(p.out, ", min %s, max %s, mean %s, sum %s",
			number(stats.Min), number(stats.Max), number(stats.Sum/float64(stats.Count)), number(stats.Sum))
	}
	fmt.Fprintln(p.out)
}

// duration rounds a time to what a reader cares about.
func duration(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}
