package ingest

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"time"

	"github.com/lucandra/lucandra/schema"
)

// An export puts these members before a document's own. They are told from a document's own members of
// the same names by their spacing, with a space after the value or comma and none after the colon, so
// that reading an export takes away exactly what writing it added. On a line with other spacing, _id is
// the document's own and expiryMember still gives the expiry time.
const (
	expiryMember   = "$expires"
	exportedID     = `"` + schema.IDField + `":`
	exportedExpiry = `"` + expiryMember + `":`
)

// WriteJSONL writes the documents as JSON Lines and returns how many there were. It adds _id where a
// Reader would not find the id otherwise, and $expires where a document expires. Reading the output
// gives the same documents, but for the line breaks of indented ones.
func WriteJSONL(w io.Writer, documents iter.Seq2[schema.Document, error]) (count int, err error) {
	out := bufio.NewWriterSize(w, 64<<10)
	for doc, err := range documents {
		if err == nil {
			_, err = out.Write(appendLine(out.AvailableBuffer(), doc))
		}
		if err != nil {
			_ = out.Flush()
			return count, err
		}
		count++
	}
	return count, out.Flush()
}

func appendLine(dst []byte, doc schema.Document) []byte {
	source := bytes.TrimSpace(doc.Source)
	if bytes.IndexByte(source, '\n') >= 0 || bytes.IndexByte(source, '\r') >= 0 {
		var compact bytes.Buffer
		if json.Compact(&compact, source) == nil {
			source = compact.Bytes()
		}
	}
	if doc.Expires.IsZero() && carriesID(source, doc.ID) {
		return append(append(dst, source...), '\n')
	}
	dst = schema.AppendQuoted(append(dst, "{"+exportedID...), []byte(doc.ID))
	if !doc.Expires.IsZero() {
		dst = append(doc.Expires.UTC().AppendFormat(append(dst, ", "+exportedExpiry+`"`...), time.RFC3339Nano), '"')
	}
	members := bytes.TrimPrefix(source, []byte("{"))
	if string(bytes.TrimSpace(members)) != "}" {
		dst = append(dst, ',')
	}
	return append(append(append(dst, ' '), members...), '\n')
}

// carriesID reports whether reading the source gives this id and leaves the source whole.
func carriesID(source []byte, id string) bool {
	if _, _, ok := cutExported(bytes.TrimPrefix(source, []byte("{")), exportedID); ok || hasExpiry(source) {
		return false
	}
	own, err := defaultKey(source)
	return err == nil && string(own) == id
}

// takeExported moves what appendLine added from the source, which it overwrites, to the document.
func takeExported(doc *schema.Document) bool {
	id, rest, ok := cutExported(bytes.TrimPrefix(doc.Source, []byte("{")), exportedID)
	if !ok || len(id) == 0 {
		return false
	}
	doc.ID = string(id)
	if text, after, ok := cutExported(rest, exportedExpiry); ok {
		if expires, err := time.Parse(time.RFC3339, string(text)); err == nil {
			doc.Expires, rest = expires, after
		}
	}
	doc.Source = doc.Source[len(doc.Source)-len(rest)-1:]
	doc.Source[0] = '{'
	return true
}

func hasExpiry(source []byte) bool {
	if bytes.IndexByte(source, '$') < 0 {
		return false
	}
	_, ok := schema.Member(source, expiryMember)
	return ok
}

// takeExpiry moves the expiry time from a source of any layout to the document.
func takeExpiry(doc *schema.Document) error {
	if !hasExpiry(doc.Source) || !json.Valid(doc.Source) {
		return nil
	}
	kept := append(make([]byte, 0, len(doc.Source)), '{')
	for name, raw := range schema.Members(doc.Source) {
		if string(name) != expiryMember {
			kept = append(append(append(schema.AppendQuoted(kept, name), ':'), raw...), ',')
		} else if err := doc.Expires.UnmarshalJSON(raw); err != nil {
			return fmt.Errorf(`%s holds %.60q; write a time such as "2030-01-31T12:00:00Z", or remove it`, expiryMember, raw)
		}
	}
	doc.Source = append(bytes.TrimSuffix(kept, []byte(",")), '}')
	return nil
}

func cutExported(members []byte, name string) (text, rest []byte, ok bool) {
	if rest, ok = bytes.CutPrefix(members, []byte(name)); !ok {
		return nil, nil, false
	}
	if text, ok = schema.Unquote(rest); !ok {
		return nil, nil, false
	}
	rest = rest[schema.Skip(rest):]
	if after, ok := bytes.CutPrefix(rest, []byte(", ")); ok {
		return text, after, true
	}
	rest, ok = bytes.CutPrefix(rest, []byte(" "))
	return text, rest, ok && string(bytes.TrimSpace(rest)) == "}"
}
