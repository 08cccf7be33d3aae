package ingest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/lucandra/lucandra/schema"
)

// carrier is a member or column in which an export carries something that an index keeps beside a document.
type carrier struct {
	name, example string
	// text is empty if the document has nothing to carry.
	text func(doc schema.Document) string
	// with returns the document with the value that the text stands for.
	with func(doc schema.Document, text string) (_ schema.Document, ok bool)
}

// carriers are in the order of an export. Other systems' records have members named $version and $origin.
var carriers = [...]carrier{
	{
		name: "$expires", example: `a time such as "2030-01-31T12:00:00Z"`,
		text: func(doc schema.Document) string {
			if doc.Expires.IsZero() {
				return ""
			}
			return doc.Expires.UTC().Format(time.RFC3339Nano)
		},
		with: func(doc schema.Document, text string) (_ schema.Document, ok bool) {
			expires, err := time.Parse(time.RFC3339, text)
			doc.Expires = expires
			return doc, err == nil
		},
	},
	{
		name: "$write_version", example: "a positive whole number",
		text: func(doc schema.Document) string {
			if doc.Version == 0 {
				return ""
			}
			return strconv.FormatInt(doc.Version, 10)
		},
		with: func(doc schema.Document, text string) (_ schema.Document, ok bool) {
			version, err := strconv.ParseInt(text, 10, 64)
			doc.Version = version
			return doc, err == nil && version > 0
		},
	},
	{
		name: "$loaded_from", example: `a table or folder such as "shop.orders"`,
		text: func(doc schema.Document) string { return doc.Origin },
		with: func(doc schema.Document, text string) (_ schema.Document, ok bool) {
			doc.Origin = text
			return doc, true
		},
	},
}

// carrierNamed returns a carrier's place among the carriers, or -1.
func carrierNamed(name string) int {
	return slices.IndexFunc(carriers[:], func(c carrier) bool { return c.name == name })
}

func hasCarrier(source []byte) bool {
	if bytes.IndexByte(source, '$') < 0 {
		return false
	}
	for name := range schema.Members(source) {
		if carrierNamed(string(name)) >= 0 {
			return true
		}
	}
	return false
}

// takeCarried moves what the carriers hold from a source of any layout to the document.
func takeCarried(doc *schema.Document) error {
	if !hasCarrier(doc.Source) || !json.Valid(doc.Source) {
		return nil
	}
	kept := append(make([]byte, 0, len(doc.Source)), '{')
	for name, raw := range schema.Members(doc.Source) {
		i := carrierNamed(string(name))
		if i < 0 {
			kept = append(append(append(schema.AppendQuoted(kept, name), ':'), raw...), ',')
			continue
		}
		text, quoted := schema.Unquote(raw)
		if !quoted {
			text = raw
		}
		if len(text) == 0 || string(raw) == "null" {
			continue
		}
		taken, ok := carriers[i].with(*doc, string(text))
		if !ok || raw[0] == '{' || raw[0] == '[' {
			return fmt.Errorf("%s holds %.60q; write %s, or remove it", name, raw, carriers[i].example)
		}
		*doc = taken
	}
	doc.Source = append(bytes.TrimSuffix(kept, []byte(",")), '}')
	return nil
}
