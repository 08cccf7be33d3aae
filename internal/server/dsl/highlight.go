package dsl

import (
	"html"
	"slices"
	"strings"

	"github.com/lucandra/lucandra/internal/server/wire"
	"github.com/lucandra/lucandra/search"
)

const maxTag = 256 // bytes

// highlightedField is one field with the options that apply to it.
type highlightedField struct {
	name          string
	size, count   int
	before, after string
	encoder       string
}

func (f *highlightedField) read(m wire.Value) {
	switch m.Name() {
	case "pre_tags":
		f.before = readTag(m)
	case "post_tags":
		f.after = readTag(m)
	case "fragment_size":
		f.size = m.Int()
	case "number_of_fragments":
		f.count = m.Int()
	case "encoder":
		f.encoder = m.OneOf("html", "default")
	case "type":
		m.OneOf("unified")
	case "require_field_match":
		m.OneOf("true")
	default:
		m.Refuse()
	}
}

func readTag(v wire.Value) string {
	tags := v.Texts()
	if len(tags) != 1 || len(tags[0]) > maxTag {
		v.Failf("takes one tag of up to %d bytes", maxTag)
		return ""
	}
	return tags[0]
}

func (t *Search) readHighlight(v wire.Value) {
	shared, fields := highlightedField{size: 100, count: 5, before: "<em>", after: "</em>"}, v.Absent()
	for m := range v.Members() {
		if m.Name() == "fields" {
			fields = m
		} else {
			shared.read(m)
		}
	}
	entries := 0
	for group := range fields.Elements() {
		for m := range group.Members() {
			field := shared
			for option := range m.Members() {
				field.read(option)
			}
			for _, field.name = range t.scope.expand(m.Name()) {
				// A field's own entry comes before that of a pattern.
				i := slices.IndexFunc(t.highlights, func(f highlightedField) bool { return f.name == field.name })
				if i < 0 {
					t.highlights = append(t.highlights, field)
				} else if field.name == m.Name() {
					t.highlights[i] = field
				}
			}
			entries++
			fields.FewFields(max(entries, len(t.highlights)))
		}
	}
}

// Highlights returns one request for each different size and number of snippets that is wanted.
func (t *Search) Highlights() (requests []*search.Highlight) {
	for _, field := range t.highlights {
		size, count := field.size, field.count
		if size == 0 || count == 0 {
			size = -1
		}
		if count == 0 {
			count = MaxWindow
		}
		i := slices.IndexFunc(requests, func(h *search.Highlight) bool { return h.Size == size && h.Count == count })
		if i < 0 {
			i, requests = len(requests), append(requests, &search.Highlight{Size: size, Count: count})
		}
		requests[i].Fields = append(requests[i].Fields, field.name)
	}
	return requests
}

func (t *Search) writeHighlights(w *wire.Writer, snippets map[string][]search.Snippet) {
	if len(snippets) == 0 {
		return
	}
	w.Key("highlight").Object()
	for _, field := range t.highlights {
		if len(snippets[field.name]) == 0 {
			continue
		}
		// Text between HTML tags is bound for a page, so it is escaped unless the caller says not to.
		escape := func(text string) string { return text }
		if field.encoder == "html" || field.encoder == "" && strings.HasPrefix(field.before, "<") {
			escape = html.EscapeString
		}
		w.Name(field.name).List()
		for _, snippet := range snippets[field.name] {
			w.String(snippet.Render(escape, field.before, field.after))
		}
		w.EndList()
	}
	w.EndObject()
}
