package codec

import (
	"bytes"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"reflect"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// jsonOptions are the rules of encoding/json, except that HTML is not escaped, that text which is not
// UTF-8 is refused and not altered, and that errors say where they happened.
var jsonOptions = sync.OnceValue(func() json.Options {
	return json.JoinOptions(jsonv1.DefaultOptionsV1(), jsontext.EscapeForHTML(false), jsontext.EscapeForJS(false),
		jsontext.AllowInvalidUTF8(false), jsonv1.ReportErrorsWithLegacySemantics(false))
})

// Marshal returns a value as a document, which is a JSON object. A []byte, json.RawMessage or string is
// taken to hold one already and is not validated here. Structs and maps follow the rules of encoding/json,
// except for the values in them that have a codec or that an interface holds.
func (r *Registry) Marshal(value any) ([]byte, error) {
	var source []byte
	switch v := value.(type) {
	case nil:
		return nil, errors.New("a document cannot be nil")
	case []byte:
		source = v
	case stdjson.RawMessage:
		source = v
	case string:
		source = []byte(v)
	default:
		var err error
		if source, err = r.settings().marshalDocument(reflect.ValueOf(value)); err != nil {
			return nil, err
		}
	}
	if !bytes.HasPrefix(bytes.TrimLeft(source, space), []byte("{")) {
		return nil, fmt.Errorf("a document is a struct, a map or a JSON object; this %T gives %.40q", value, source)
	}
	return source, nil
}

// marshalDocument keeps a document searchable unless it has a codec of its own or no JSON form.
func (s *settings) marshalDocument(value reflect.Value) ([]byte, error) {
	for value.Kind() == reflect.Pointer && !value.IsNil() {
		value = value.Elem()
	}
	t := value.Type()
	if p := s.plan(t); p.codec != CBOR && p.codec != JSON || lacksJSON(t) {
		v, err := s.encode(value)
		return v.AppendJSON(nil), err
	}
	if err := s.admit(t); err != nil {
		return nil, err
	}
	return s.marshalFields(addressOf(value))
}

// marshalFields writes the value itself as ordinary JSON, whatever its registration.
func (s *settings) marshalFields(pointer any) ([]byte, error) {
	if s.plan(reflect.TypeOf(pointer).Elem()).plain {
		return json.Marshal(pointer, jsonOptions())
	}
	return json.Marshal(pointer, jsonOptions(), json.WithMarshalers(json.MarshalToFunc(s.marshalPart)))
}

// marshalPart sees a pointer to every value. errors.ErrUnsupported leaves it to the JSON library.
func (s *settings) marshalPart(enc *jsontext.Encoder, pointer any) error {
	depth := enc.StackDepth()
	if kind, written := enc.StackIndex(depth); depth == 0 || kind == '{' && written%2 == 0 {
		return errors.ErrUnsupported // the outermost value, or a map's key
	}
	value := reflect.ValueOf(pointer).Elem()
	switch t := value.Type(); {
	case t == numberType:
		if value.String() == "" {
			return enc.WriteToken(jsontext.Int(0))
		}
		if number := jsontext.Value(value.String()); number.Kind() == '0' {
			return enc.WriteValue(number)
		}
		return fmt.Errorf("%q is not a number", value.String())
	case t.Kind() == reflect.Interface && !value.IsNil():
		return s.marshalHeld(enc, value.Elem(), t.NumMethod() > 0)
	case s.plan(t).opaque:
		return s.marshalEncoded(enc, value)
	}
	return errors.ErrUnsupported
}

// marshalHeld writes what an interface holds. An interface with methods always needs the type's name.
func (s *settings) marshalHeld(enc *jsontext.Encoder, value reflect.Value, hasMethods bool) error {
	if value.Kind() == reflect.Pointer && value.IsNil() {
		return enc.WriteToken(jsontext.Null)
	}
	t := baseType(value.Type())
	if err := s.admit(t); err != nil {
		return err
	}
	switch {
	case s.plan(t).opaque:
	case t.Kind() == reflect.Struct && t.Name() != "" && !writesOwnJSON(t) && !hidesFields(t):
		return s.marshalTagged(enc, value)
	case !hasMethods && (!hidesFields(t) || writesOwnJSON(t)):
		return errors.ErrUnsupported
	}
	return s.marshalEncoded(enc, value)
}

func (s *settings) marshalEncoded(enc *jsontext.Encoder, value reflect.Value) error {
	v, err := s.encode(value)
	if err != nil {
		return err
	}
	return enc.WriteValue(v.AppendJSON(nil))
}

// marshalTagged writes a struct's fields, which stay searchable, and then the name of its type.
func (s *settings) marshalTagged(enc *jsontext.Encoder, value reflect.Value) error {
	name := s.name(value.Type())
	if tooDeep(value, cborDepth) {
		return errTooDeep(name)
	}
	object, err := s.marshalFields(addressOf(value))
	if err != nil {
		return err
	}
	if object[0] != '{' {
		return enc.WriteValue(object)
	}
	if object = object[:len(object)-1]; len(object) > 1 {
		object = append(object, ',')
	}
	object, _ = jsontext.AppendQuote(append(object, `"`+Member+`":{"type":`...), name)
	return enc.WriteValue(append(object, "}}"...))
}
