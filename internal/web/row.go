package web

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/lucandra/lucandra/internal/preview"
	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/search"
)

// Row is what the "hit" template draws: one hit, and the search for links that refine it.
type Row struct {
	*search.Stored
	Results *Results
}

// Preview picks the title and the lines to show.
func (r Row) Preview() preview.Preview { return preview.Of(r.Stored) }

// Values returns a field's values as text.
func (r Row) Values(field string) []string { return preview.Values(r.Source, field) }

// Value returns a field's first value, or "".
func (r Row) Value(field string) string { return append(r.Values(field), "")[0] }

// Marked returns the best snippet of a field, or else its start.
func (r Row) Marked(field string) search.Snippet {
	return preview.Marked(r.Stored, field, r.Value(field))
}

// Matched reports whether the search matched in this value of a field.
func (r Row) Matched(field, value string) bool {
	return slices.ContainsFunc(r.Highlights[field], func(s search.Snippet) bool { return s.Text == value })
}

// Day returns a field's date without its time, or "".
func (r Row) Day(field string) string {
	if date, _, ok := schema.ParseDate(r.Value(field)); ok {
		return date.Format("2 Jan 2006")
	}
	return ""
}

// JSON returns the document, indented, and cut short if it is too long for a page.
func (r Row) JSON() string {
	const limit = 16 << 10
	var indented bytes.Buffer
	if len(r.Source) > limit || json.Indent(&indented, r.Source, "", "  ") != nil {
		return strings.ToValidUTF8(string(r.Source[:min(len(r.Source), limit)]), "") + "…"
	}
	return indented.String()
}

// Rows returns the page's hits.
func (r *Results) Rows() []Row {
	rows := make([]Row, len(r.Hits))
	for i, hit := range r.Hits {
		rows[i] = Row{hit.Stored, r}
	}
	return rows
}
