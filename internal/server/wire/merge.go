package wire

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/lucandra/lucandra/schema"
)

// Merge lays a partial document over a whole one, and reports whether that changed anything.
// Objects merge member by member; any other value, null included, replaces the old one. Members
// keep their order and their spelling. Both arguments must be valid JSON objects.
func Merge(source, partial []byte) (merged []byte, changed bool) {
	w := Writer{Bytes: make([]byte, 0, len(source)+len(partial))}
	changed = mergeObjects(&w, source, partial)
	return w.Bytes, changed
}

func mergeObjects(w *Writer, source, partial []byte) (changed bool) {
	updates, present := map[string][]byte{}, map[string]bool{}
	for name, value := range schema.Members(partial) {
		updates[string(name)] = value
	}
	w.Object()
	for name, old := range schema.Members(source) {
		w.Name(string(name))
		update, ok := updates[string(name)]
		if !ok {
			w.Raw(old)
			continue
		}
		present[string(name)] = true
		if old[0] == '{' && update[0] == '{' {
			changed = mergeObjects(w, old, update) || changed
		} else {
			w.Raw(update)
			changed = changed || !bytes.Equal(compact(old), compact(update))
		}
	}
	for name, value := range schema.Members(partial) {
		if !present[string(name)] {
			w.Name(string(name)).Raw(value)
			changed = true
		}
	}
	w.EndObject()
	return changed
}

// compact removes the differences of spacing and escaping. Numbers keep their digits.
func compact(raw []byte) []byte {
	formatted, err := jsontext.AppendFormat(nil, raw)
	if err != nil {
		return raw
	}
	return formatted
}
