package codec

import (
	"bytes"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Unmarshal reads a document into dst, as encoding/json does, and decodes the encoded values in it.
// A number read into an interface becomes a json.Number, so it keeps its digits. A *[]byte,
// *json.RawMessage or *string receives the JSON itself.
func (r *Registry) Unmarshal(source []byte, dst any) error {
	if _, err := pointee(dst); err != nil {
		return err
	}
	switch d := dst.(type) {
	case *[]byte:
		*d = bytes.Clone(source)
	case *string:
		*d = string(source)
	default:
		return r.settings().unmarshal(source, dst)
	}
	return nil
}

func (s *settings) unmarshal(source []byte, pointer any) error {
	marked := bytes.Contains(source, []byte(Member))
	if !marked && s.plan(reflect.TypeOf(pointer).Elem()).plain {
		return json.Unmarshal(source, pointer, jsonOptions())
	}
	hook := json.UnmarshalFromFunc(func(dec *jsontext.Decoder, pointer any) error {
		return s.unmarshalPart(dec, reflect.ValueOf(pointer).Elem(), marked)
	})
	return json.Unmarshal(source, pointer, jsonOptions(), json.WithUnmarshalers(hook))
}

// unmarshalPart sees every destination. errors.ErrUnsupported leaves it to the JSON library.
func (s *settings) unmarshalPart(dec *jsontext.Decoder, target reflect.Value, marked bool) error {
	t := target.Type()
	isInterface := t.Kind() == reflect.Interface
	switch kind := dec.PeekKind(); {
	case kind == '0' && (t == numberType || isInterface && t.NumMethod() == 0):
		number, err := dec.ReadValue()
		target.Set(reflect.ValueOf(stdjson.Number(number)))
		return err
	case kind != '{' || !marked || t == reflect.TypeFor[stdjson.RawMessage]() || t.Kind() == reflect.Pointer:
		return errors.ErrUnsupported
	case !isInterface && !opensValue(dec.UnreadBuffer()):
		return errors.ErrUnsupported
	}
	object, err := nextObject(dec)
	if err != nil {
		return errors.ErrUnsupported // the library reports the fault, with its place
	}
	if v, ok := ParseJSON(object); ok {
		return errors.Join(s.decode(v, target), dec.SkipValue())
	}
	var tagged struct {
		Tag struct {
			Type string `json:"type"`
		} `json:"$codec"`
	}
	if !isInterface || json.Unmarshal(object, &tagged) != nil || tagged.Tag.Type == "" {
		return errors.ErrUnsupported
	}
	if err := s.decode(Value{Codec: JSON, Type: tagged.Tag.Type, Data: object}, target); err != nil {
		return err
	}
	return dec.SkipValue()
}

// nextObject returns the value that dec is about to read, without consuming it. It relies on the whole
// document being in the decoder's buffer, as it is under json.Unmarshal.
func nextObject(dec *jsontext.Decoder) ([]byte, error) {
	rest := bytes.TrimLeft(dec.UnreadBuffer(), space+":,")
	object, err := jsontext.NewDecoder(bytes.NewBuffer(rest), jsonOptions()).ReadValue()
	if err != nil {
		return nil, fmt.Errorf("reading an object: %w", err)
	}
	return object, nil
}
