package codec

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Member is the name that marks an encoded value, or the type of a struct, in a document.
const Member = "$codec"

// blobMagic opens a Value in a blob. No UTF-8 text starts with it.
const blobMagic = "\xc0\xde\xc1\x01"

// Value is an encoded Go value. In a document it is {"$codec":CODEC,"type":TYPE,"data":BASE64}. In a blob
// it is four fixed bytes, the codec and the type, each ended by a zero byte, and the data.
type Value struct {
	Codec string `json:"$codec"`
	Type  string `json:"type"`
	Data  []byte `json:"data"`
}

// AppendBlob appends the form for blobs.
func (v Value) AppendBlob(dst []byte) []byte {
	dst = append(append(dst, blobMagic...), v.Codec...)
	dst = append(append(dst, 0), v.Type...)
	return append(append(dst, 0), v.Data...)
}

// AppendJSON appends the form for documents.
func (v Value) AppendJSON(dst []byte) []byte {
	dst, _ = jsontext.AppendQuote(append(dst, `{"`+Member+`":`...), v.Codec)
	dst, _ = jsontext.AppendQuote(append(dst, `,"type":`...), v.Type)
	dst = base64.StdEncoding.AppendEncode(append(dst, `,"data":"`...), v.Data)
	return append(dst, `"}`...)
}

// ParseBlob reads what AppendBlob wrote, and reports false for any other bytes. Data points into blob.
func ParseBlob(blob []byte) (Value, bool) {
	rest, ok := bytes.CutPrefix(blob, []byte(blobMagic))
	if !ok {
		return Value{}, false
	}
	parts := bytes.SplitN(rest, []byte{0}, 3)
	if len(parts) != 3 {
		return Value{}, false
	}
	v := Value{Codec: string(parts[0]), Type: string(parts[1]), Data: parts[2]}
	return v, v.valid()
}

// ParseJSON reads what AppendJSON wrote, and reports false for any other JSON.
func ParseJSON(object []byte) (Value, bool) {
	var v Value
	ok := opensValue(object) && json.Unmarshal(object, &v, json.RejectUnknownMembers(true)) == nil
	return v, ok && v.Data != nil && v.valid()
}

func (v Value) valid() bool {
	isName := func(s string) bool { return s != "" && utf8.ValidString(s) && !strings.Contains(s, "\x00") }
	return isName(v.Codec) && isName(v.Type)
}

const space = " \t\r\n"

// opensValue reports whether the next object in text has Member first. Text may start with a separator.
func opensValue(text []byte) bool {
	rest, ok := bytes.CutPrefix(bytes.TrimLeft(text, space+":,"), []byte("{"))
	return ok && bytes.HasPrefix(bytes.TrimLeft(rest, space), []byte(`"`+Member+`"`))
}

// Encode returns a value as bytes for a blob column. They name its type and codec.
func (r *Registry) Encode(value any) ([]byte, error) {
	if value == nil {
		return nil, errors.New("cannot encode nil")
	}
	v, err := r.settings().encode(reflect.ValueOf(value))
	if err != nil {
		return nil, err
	}
	return v.AppendBlob(nil), nil
}

// Decode reads what Encode wrote into dst, which points to a concrete type or to an interface. Into an
// interface, the stored type must be known.
func (r *Registry) Decode(blob []byte, dst any) error {
	v, ok := ParseBlob(blob)
	if !ok {
		return errors.New("the bytes were not written by Encode")
	}
	target, err := pointee(dst)
	if err != nil {
		return err
	}
	return r.settings().decode(v, target)
}

func pointee(dst any) (reflect.Value, error) {
	if p := reflect.ValueOf(dst); p.Kind() == reflect.Pointer && !p.IsNil() {
		return p.Elem(), nil
	}
	return reflect.Value{}, fmt.Errorf("cannot decode into %T: want a pointer that is not nil", dst)
}

// admit applies AcceptAll to a type that is about to be stored.
func (s *settings) admit(t reflect.Type) error {
	if !s.registeredOnly || s.plan(t).registered || t == numberType || predeclared()[fullName(t)] == t {
		return nil
	}
	if t.Name() != "" {
		if t.Kind() == reflect.Interface {
			return nil // what it holds is admitted in its turn
		}
		return fmt.Errorf("%w %s: register it, or set AcceptAll", ErrUnregistered, s.name(t))
	}
	for _, part := range parts(t) {
		if err := s.admit(part); err != nil {
			return err
		}
	}
	return nil
}

func (s *settings) encode(value reflect.Value) (Value, error) {
	name, t := s.name(value.Type()), baseType(value.Type())
	for value.Type() != t {
		if value.IsNil() {
			return Value{}, fmt.Errorf("cannot encode a nil %s", name)
		}
		value = value.Elem()
	}
	if err := s.admit(t); err != nil {
		return Value{}, err
	}
	p := s.plan(t)
	switch {
	case (p.codec == CBOR || p.codec == JSON) && hidesFields(t) && !writesOwnCBOR(t) && !writesOwnJSON(t):
		return Value{}, fmt.Errorf("%s has no exported fields: register it with a codec of its own", name)
	case (p.recursive || !p.plain) && tooDeep(value, cborDepth):
		return Value{}, errTooDeep(name)
	}
	c, err := s.codec(p.codec)
	if err != nil {
		return Value{}, err
	}
	data, err := c.Marshal(addressOf(value))
	if err != nil {
		return Value{}, fmt.Errorf("encoding %s with codec %s: %w", name, p.codec, err)
	}
	return Value{Codec: p.codec, Type: name, Data: data}, nil
}

// addressOf returns a pointer to the value, or to a copy if it has no address.
func addressOf(value reflect.Value) any {
	if value.CanAddr() {
		return value.Addr().Interface()
	}
	p := reflect.New(value.Type())
	p.Elem().Set(value)
	return p.Interface()
}

func (s *settings) decode(v Value, target reflect.Value) error {
	c, err := s.codec(v.Codec)
	if err != nil {
		return fmt.Errorf("decoding %.200s: %w", v.Type, err)
	}
	stored, err := s.lookup(v.Type)
	want := target.Type()
	switch {
	case want.Kind() == reflect.Interface:
		if err != nil {
			return err
		}
		if stored.Kind() == reflect.Interface || !stored.Implements(want) {
			return fmt.Errorf("the stored %s does not implement %s", v.Type, want)
		}
		want = stored
	case err == nil && !baseType(stored).ConvertibleTo(baseType(want)) && baseType(want).Kind() != reflect.Map:
		return fmt.Errorf("cannot decode the stored %s into %s", v.Type, want)
	}
	result := reflect.New(want).Elem()
	inner := result
	for inner.Type() != baseType(want) {
		inner.Set(reflect.New(inner.Type().Elem()))
		inner = inner.Elem()
	}
	if err := c.Unmarshal(v.Data, inner.Addr().Interface()); err != nil {
		return fmt.Errorf("decoding %.200s with codec %s: %w", v.Type, v.Codec, err)
	}
	target.Set(result)
	return nil
}

func errTooDeep(name string) error {
	return fmt.Errorf("%s has a cycle, or more than %d levels", name, cborDepth)
}
