package demo

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/analysis"
	"github.com/lucandra/lucandra/schema"
)

// titleKey is the field that holds the title without its case and accents, to sort by.
const titleKey = "title_sort"

// declareTitleKey makes the key a keyword, so that a search for words does not look in it. An index
// that already has the field as another type keeps that, and sorts the same.
func declareTitleKey(ctx context.Context, ix *lucandra.Index) error {
	err := ix.Declare(ctx, map[string]schema.Type{titleKey: schema.Keyword})
	if errors.Is(err, lucandra.ErrConflict) {
		return nil
	}
	return err
}

// bookmark is a document's members. They stay raw, so that an edit keeps those the form lacks.
type bookmark map[string]json.RawMessage

// set stores a string or a list of strings, for which encoding cannot fail.
func (b bookmark) set(name string, value any) { b[name], _ = encode(value) }

// edited applies the changes between two states of the form and returns the document.
func (b bookmark) edited(before, after editor) ([]byte, error) {
	if after.URL != before.URL {
		b.set("url", after.URL)
	}
	if after.Title != before.Title {
		b.set("title", after.Title)
	}
	if after.Description != before.Description {
		b.set("description", after.Description)
	}
	if after.Tags != before.Tags {
		b.set("tags", splitTags(after.Tags))
	}
	return b.document(time.Now())
}

// document returns the bookmark with its sort key, added now unless it says when.
func (b bookmark) document(now time.Time) ([]byte, error) {
	delete(b, titleKey)
	if title, ok := schema.Unquote(b["title"]); ok {
		b.set(titleKey, string(analysis.Text().Normalize(nil, title)))
	}
	if b["added"] == nil {
		b.set("added", now.UTC().Format("2006-01-02T15:04:05.000Z"))
	}
	return encode(b)
}

func encode(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes()), err
}

// splitTags splits at commas if there are any, so that a tag can hold spaces, and otherwise at spaces.
func splitTags(text string) []string {
	parts := strings.Fields(text)
	if strings.Contains(text, ",") {
		parts = strings.Split(text, ",")
	}
	tags := []string{}
	for _, part := range parts {
		if tag := strings.TrimSpace(part); tag != "" && !slices.Contains(tags, tag) {
			tags = append(tags, tag)
		}
	}
	return tags
}

func joinTags(tags []string) string {
	if strings.ContainsFunc(strings.Join(tags, ""), unicode.IsSpace) {
		return strings.Join(tags, ", ") + ","
	}
	return strings.Join(tags, " ")
}

// schemePrefix does not match a host with its port, such as localhost:8080.
var schemePrefix = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]*:\D`)

// withScheme completes an address as a browser's address bar does.
func withScheme(address string) string {
	if schemePrefix.MatchString(address) {
		return address
	}
	return "https://" + address
}
