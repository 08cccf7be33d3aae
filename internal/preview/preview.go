// Package preview picks what to show of a hit whose fields are not known beforehand: a title, a
// link and a few lines of text. The terminal and the search page both draw from it.
package preview

import (
	"bytes"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/search"
)

const (
	maxLength  = 160 // characters of an unmarked value
	maxDetails = 4
)

// titleFields are the names that a title is looked for under, best first.
var titleFields = []string{"title", "subject", "name", "headline"}

// Preview is the readable form of a hit.
type Preview struct {
	// Title is the document's title, or its id if it has none.
	Title search.Snippet
	// ID is empty if it is the title.
	ID string
	// Link is the document's web address, if it has one.
	Link string
	// Details are the snippets that matched outside the title, or else the document's first fields.
	Details []Detail
}

// Detail is a piece of one field.
type Detail struct {
	Field   string
	Snippet search.Snippet
}

// Of makes the preview of a hit.
func Of(hit *search.Stored) Preview {
	fields := members(hit.Source)
	p := Preview{Title: search.Snippet{Text: hit.ID}}
	shown := map[string]bool{}
	if title, ok := find(fields, titleFields...); ok {
		p.Title, p.ID, shown[title.name] = Marked(hit, title.name, title.text), hit.ID, true
	}
	if address, ok := find(fields, "url", "link"); ok && isWebAddress(address.text) {
		p.Link = address.text
	}
	for _, field := range fields {
		shown[field.name] = shown[field.name] || field.text == hit.ID
	}

	for _, name := range slices.Sorted(maps.Keys(hit.Highlights)) {
		if snippets := hit.Highlights[name]; len(snippets) > 0 && !shown[name] {
			p.Details = append(p.Details, Detail{name, snippets[0]})
		}
	}
	if len(p.Details) == 0 {
		for _, field := range fields {
			if !shown[field.name] {
				p.Details = append(p.Details, Detail{field.name, clip(field.text)})
			}
		}
	}
	p.Details = p.Details[:min(len(p.Details), maxDetails)]
	return p
}

// IsTitle reports whether a field's name is one that titles are looked for under.
func IsTitle(field string) bool { return slices.Contains(titleFields, strings.ToLower(field)) }

// Marked returns a field's best snippet, or the start of its text if nothing matched in it.
func Marked(hit *search.Stored, field, text string) search.Snippet {
	if snippets := hit.Highlights[field]; len(snippets) > 0 {
		return snippets[0]
	}
	return clip(text)
}

// isWebAddress reports whether text is safe as a link's target, which javascript: and data: URLs are not.
func isWebAddress(text string) bool {
	address, err := url.Parse(text)
	return err == nil && address.Host != "" && slices.Contains([]string{"http", "https", "ftp"}, address.Scheme)
}

// Values returns the strings, numbers and bools of a field as text, whether it is one value or a list.
func Values(source []byte, field string) []string {
	raw, _ := schema.Member(source, field)
	return scalars(raw)
}

func scalars(raw []byte) []string {
	if text, ok := schema.Unquote(raw); ok {
		return []string{string(text)}
	}
	if len(raw) == 0 || raw[0] == '{' || raw[0] == 'n' {
		return nil
	}
	if raw[0] != '[' {
		return []string{string(raw)}
	}
	var values []string
	for item := range schema.Elements(raw) {
		values = append(values, scalars(item)...)
	}
	return values
}

type member struct{ name, text string }

// members lists the top-level fields that are not blank, in the document's order.
func members(source []byte) []member {
	var fields []member
	for name, raw := range schema.Members(source) {
		text := strings.Join(scalars(raw), ", ")
		if text == "" && bytes.ContainsRune(raw, '{') {
			text = string(raw)
		}
		if strings.TrimSpace(text) != "" {
			fields = append(fields, member{string(name), text})
		}
	}
	return fields
}

func find(fields []member, names ...string) (member, bool) {
	for _, name := range names {
		for _, field := range fields {
			if strings.EqualFold(field.name, name) {
				return field, true
			}
		}
	}
	return member{}, false
}

func clip(text string) search.Snippet {
	length := 0
	for offset := range text {
		if length++; length > maxLength {
			return search.Snippet{Text: text[:offset], CutAfter: true}
		}
	}
	return search.Snippet{Text: text}
}
