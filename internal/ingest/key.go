package ingest

import (
	"bytes"
	"fmt"

	"github.com/lucandra/lucandra/schema"
)

// identify sets the id, from the chosen fields or else from _id or id, and what an export carries.
func (ids *ids) identify(doc *schema.Document) error {
	if ids.fields != nil {
		id, err := ids.fromFields(doc.Source)
		if err == nil && !takeExported(doc) {
			err = takeCarried(doc)
		}
		doc.ID = id
		return err
	}
	if takeExported(doc) {
		return nil
	}
	id, err := defaultKey(doc.Source)
	if doc.ID = ids.keep(id); err != nil {
		return err
	}
	return takeCarried(doc)
}

func defaultKey(source []byte) ([]byte, error) {
	// A search for the bytes is far quicker than a walk over every member of a record that has no _id.
	if bytes.IndexByte(source, '_') >= 0 && bytes.Contains(source, []byte(`_id"`)) {
		if id, err := keyOf(source, schema.IDField); len(id) > 0 || err != nil {
			return id, err
		}
	}
	return keyOf(source, "id")
}

// fromFields returns the value of the one id field, or a JSON list of the values of several as strings.
func (ids *ids) fromFields(source []byte) (string, error) {
	ids.key = append(ids.key[:0], '[')
	for _, field := range ids.fields {
		part, err := keyOf(source, field)
		switch {
		case err != nil:
			return "", err
		case len(part) == 0:
			return "", fmt.Errorf("the record has no value for the id field %q", field)
		case len(ids.fields) == 1:
			return ids.keep(part), nil
		}
		ids.key = append(schema.AppendQuoted(ids.key, part), ',')
	}
	ids.key[len(ids.key)-1] = ']'
	return ids.keep(ids.key), nil
}

// keyOf returns a field's value as the text of an id, so that 42, 42.0 and "42" are the same. It is
// empty if the field is absent, null or "".
func keyOf(source []byte, field string) ([]byte, error) {
	raw, ok := schema.Member(source, field)
	if !ok || string(raw) == "null" {
		return nil, nil
	}
	if text, ok := schema.Unquote(raw); ok {
		return text, nil
	}
	if raw[0] == '{' || raw[0] == '[' {
		// MongoDB exports its ids as {"$oid": "..."}.
		if objectID, ok := schema.Member(raw, "$oid"); ok {
			if text, ok := schema.Unquote(objectID); ok {
				return text, nil
			}
		}
		return nil, fmt.Errorf("field %q holds %.60q, but an id is a string or a number; choose another field with --id", field, raw)
	}
	if whole, fraction, _ := bytes.Cut(raw, []byte(".")); len(bytes.Trim(fraction, "0")) == 0 {
		return whole, nil
	}
	return raw, nil
}
