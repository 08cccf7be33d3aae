package cqltype

import (
	"errors"
	"fmt"
	"slices"

	"github.com/lucandra/lucandra/codec"
	"github.com/lucandra/lucandra/schema"
)

// appendElements encodes a collection, tuple, user type or vector.
func (e *Encoder) appendElements(dst []byte, t *Type, raw []byte) ([]byte, error) {
	raws, err := e.split(t, raw)
	if err != nil {
		return nil, t.refuse(raw, err)
	}
	values := make([][]byte, len(raws))
	room := make([]byte, 0, len(raw))
	for i, element := range raws {
		if element == nil || IsNull(element) {
			if !t.hasFields() {
				return nil, t.refuse(raw, errors.New("it cannot hold null"))
			}
			continue
		}
		start := len(room)
		if room, err = e.Append(room, t.part(i), element); err != nil {
			if t.Kind == User {
				err = fmt.Errorf("field %q: %w", t.Fields[i], err)
			}
			return nil, err
		}
		values[i] = room[start:]
	}
	if t.Kind == Set || t.Kind == Map {
		values = t.sorted(values)
	}
	if t.Kind <= Map {
		dst = appendFixed(dst, int64(len(values)/len(t.Parts)), 4)
	}
	for _, value := range values {
		switch {
		case value == nil:
			dst = appendFixed(dst, -1, 4)
		case t.Kind != Vector:
			dst = appendFixed(dst, int64(len(value)), 4)
		case t.Parts[0].sizeInVector() == 0:
			dst = appendVint(dst, uint64(len(value)))
		case len(value) == 0:
			return nil, t.refuse(raw, errors.New("it cannot hold an empty value"))
		}
		dst = append(dst, value...)
	}
	return dst, nil
}

// split returns the JSON of the elements in wire order. A user type's absent fields are nil.
func (e *Encoder) split(t *Type, raw []byte) ([][]byte, error) {
	switch isList := raw[0] == '['; {
	case t.Kind == User:
		return e.splitFields(t, raw)
	case t.Kind == Map:
		return t.splitEntries(raw)
	case !isList && (t.Kind == List || t.Kind == Set):
		return [][]byte{raw}, nil // A field with one value is a list of one.
	case !isList:
		return nil, errors.New("want a list")
	}
	raws := slices.Collect(schema.Elements(raw))
	if want := max(t.Size, len(t.Parts)); t.Kind >= Tuple && len(raws) != want {
		return nil, fmt.Errorf("want %d elements, not %d", want, len(raws))
	}
	return raws, nil
}

func (e *Encoder) splitFields(t *Type, raw []byte) ([][]byte, error) {
	if _, encoded := codec.ParseJSON(raw); encoded || raw[0] != '{' {
		return nil, errors.New("want an object with the type's fields")
	}
	raws := make([][]byte, len(t.Fields))
	for name, member := range schema.Members(raw) {
		if i := slices.Index(t.Fields, string(name)); i >= 0 {
			raws[i] = member
		} else if string(name) != codec.Member {
			e.Dropped = append(e.Dropped, t.Name+"."+string(name))
		}
	}
	return raws, nil
}

func (t *Type) splitEntries(raw []byte) ([][]byte, error) {
	errShape := errors.New(`want an object, or a list of {"key":...,"value":...}`)
	if raw[0] != '{' && raw[0] != '[' {
		return nil, errShape
	}
	var raws [][]byte
	for name, member := range schema.Members(raw) {
		raws = append(raws, t.Parts[0].FromText(name), member)
	}
	for entry := range schema.Elements(raw) {
		key, hasKey := schema.Member(entry, "key")
		value, hasValue := schema.Member(entry, "value")
		if !hasKey || !hasValue {
			return nil, errShape
		}
		raws = append(raws, key, value)
	}
	return raws, nil
}
