package ingest

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"iter"

	"github.com/lucandra/lucandra/schema"
)

// An export puts _id and the carriers before a document's own members. They are told from members of the
// same names by their spacing, with a space after the value or comma and none after the colon, so that
// reading an export takes away exactly what writing it added. On a line with other spacing, _id is the
// document's own and the carriers still hold.
const exportedID = `"` + schema.IDField + `":`

// WriteJSONL writes the documents as JSON Lines and returns how many there were. It adds _id where a
// Reader would not find the id otherwise, and members for an expiry time, a version and an origin.
// Reading the output gives the same documents, but for the line breaks of indented ones.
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
	var carried [len(carriers)]string
	for i := range carriers {
		carried[i] = carriers[i].text(doc)
	}
	if carried == [len(carriers)]string{} && carriesID(source, doc.ID) {
		return append(append(dst, source...), '\n')
	}
	dst = schema.AppendQuoted(append(dst, "{"+exportedID...), []byte(doc.ID))
	for i, text := range carried {
		if text != "" {
			dst = append(append(append(dst, `, "`...), carriers[i].name...), `":`...)
			dst = schema.AppendQuoted(dst, []byte(text))
		}
	}
	members := bytes.TrimPrefix(source, []byte("{"))
	if string(bytes.TrimSpace(members)) != "}" {
		dst = append(dst, ',')
	}
	return append(append(append(dst, ' '), members...), '\n')
}

// carriesID reports whether reading the source gives this id and leaves the source whole.
func carriesID(source []byte, id string) bool {
	if _, _, ok := cutExported(bytes.TrimPrefix(source, []byte("{")), exportedID); ok || hasCarrier(source) {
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
	for i := 0; i < len(carriers) && bytes.HasPrefix(rest, []byte(`"$`)); i++ {
		if text, after, ok := cutExported(rest, `"`+carriers[i].name+`":`); ok {
			if taken, ok := carriers[i].with(*doc, string(text)); ok {
				*doc, rest = taken, after
			}
		}
	}
	doc.Source = doc.Source[len(doc.Source)-len(rest)-1:]
	doc.Source[0] = '{'
	return true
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
