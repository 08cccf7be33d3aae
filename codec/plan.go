package codec

import (
	"encoding"
	stdjson "encoding/json"
	"reflect"

	"github.com/fxamacker/cbor/v2"
	"github.com/go-json-experiment/json"
)

// plan is what a registry has worked out about a type.
type plan struct {
	registered bool
	// codec writes the type wherever JSON does not. It is never "".
	codec string
	// opaque is set if the type is written by its codec even as an ordinary field.
	opaque bool
	// plain is set if the JSON library needs no help with anything in the type.
	plain bool
	// recursive is set if a value of the type could hold a cycle.
	recursive bool
}

var numberType = reflect.TypeFor[stdjson.Number]()

func (s *settings) plan(t reflect.Type) plan {
	if p, ok := s.plans.Load(t); ok {
		return p.(plan)
	}
	var p plan
	if t.Kind() != reflect.Pointer && t.Kind() != reflect.Interface {
		p.codec, p.registered = s.registered(t)
	}
	p.opaque = p.registered || lacksJSON(t)
	p.plain = !p.opaque && t != numberType && t.Kind() != reflect.Interface
	needsNames := false
	eachPart(t, map[reflect.Type]bool{}, func(part reflect.Type, cycle bool) {
		codec, registered := s.registered(part)
		isInterface := part.Kind() == reflect.Interface
		p.recursive = p.recursive || cycle
		needsNames = needsNames || isInterface || registered && codec != "" && codec != CBOR
		p.plain = p.plain && !isInterface && !registered && !lacksJSON(part) && part != numberType
	})
	if p.codec == "" || p.codec == CBOR {
		p.codec = CBOR
		onlyJSON := writesOwnJSON(t) && !writesOwnCBOR(t)
		if (needsNames || onlyJSON) && !lacksJSON(t) {
			p.codec = JSON
		}
	}
	s.plans.Store(t, p)
	return p
}

// eachPart visits the types that t is made of. In seen, true marks the types that are being visited.
func eachPart(t reflect.Type, seen map[reflect.Type]bool, visit func(part reflect.Type, cycle bool)) {
	if t.Kind() != reflect.Pointer && writesOwnJSON(t) {
		return
	}
	seen[t] = true
	for _, part := range parts(t) {
		open, known := seen[part]
		visit(part, open)
		if !known {
			eachPart(part, seen, visit)
		}
	}
	seen[t] = false
}

func parts(t reflect.Type) []reflect.Type {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return []reflect.Type{t.Elem()}
	case reflect.Map:
		return []reflect.Type{t.Key(), t.Elem()}
	case reflect.Struct:
		var types []reflect.Type
		for i := range t.NumField() {
			if f := t.Field(i); isStored(f) {
				types = append(types, f.Type)
			}
		}
		return types
	}
	return nil
}

func isStored(f reflect.StructField) bool {
	return (f.IsExported() || f.Anonymous) && f.Tag.Get("json") != "-"
}

func implements[I any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[I]())
}

func writesOwnJSON(t reflect.Type) bool {
	return implements[json.Marshaler](t) || implements[json.MarshalerTo](t) || implements[encoding.TextMarshaler](t)
}

func writesOwnCBOR(t reflect.Type) bool {
	return implements[cbor.Marshaler](t) || implements[encoding.BinaryMarshaler](t) || implements[encoding.TextMarshaler](t)
}

// lacksJSON reports a type that JSON cannot hold and CBOR can.
func lacksJSON(t reflect.Type) bool {
	if writesOwnJSON(t) {
		return false
	}
	if t.Kind() == reflect.Map && !writesOwnJSON(t.Key()) {
		switch t.Key().Kind() {
		case reflect.Struct, reflect.Array, reflect.Bool, reflect.Interface:
			return true
		}
	}
	return hidesFields(t) && writesOwnCBOR(t)
}

// hidesFields reports a struct that has state but exports none of it.
func hidesFields(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.Size() > 0 && len(parts(t)) == 0
}

// tooDeep reports a value nested beyond what can be read back, as one with a cycle is.
func tooDeep(v reflect.Value, room int) bool {
	if room == 0 {
		return true
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return !v.IsNil() && tooDeep(v.Elem(), room-1)
	case reflect.Slice, reflect.Array, reflect.Map:
		for _, elem := range v.Seq2() {
			if tooDeep(elem, room-1) {
				return true
			}
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if isStored(v.Type().Field(i)) && tooDeep(v.Field(i), room-1) {
				return true
			}
		}
	}
	return false
}
