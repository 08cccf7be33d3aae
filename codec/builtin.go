package codec

import (
	"encoding"
	"fmt"
	"math"
	"sync"

	"github.com/fxamacker/cbor/v2"
)

// The codecs that every registry has.
const (
	// CBOR is the default. It stores exported fields, and uses MarshalCBOR, MarshalBinary or MarshalText
	// where a type has them.
	CBOR = "cbor"
	// JSON stores a value as Marshal does. It stands in for CBOR on a value that holds interfaces or
	// registered types, because it names the type of each.
	JSON = "json"
	// Binary calls MarshalBinary and UnmarshalBinary.
	Binary = "binary"
)

func (s *settings) codec(name string) (Codec, error) {
	switch name {
	case CBOR:
		return cborCodec{}, nil
	case JSON:
		return jsonCodec{s}, nil
	case Binary:
		return binaryCodec{}, nil
	}
	if c, ok := s.codecs[name]; ok {
		return c, nil
	}
	return nil, fmt.Errorf("%w %.200q: add it with AddCodec", ErrUnknownCodec, name)
}

type cborCodec struct{}

// cborDepth is the deepest nesting that is read, and so the deepest that may be written.
const cborDepth = 1000

var (
	cborEncoder = sync.OnceValues(cbor.EncOptions{
		Sort: cbor.SortCanonical, Time: cbor.TimeRFC3339Nano, TextMarshaler: cbor.TextMarshalerTextString,
	}.EncMode)
	cborDecoder = sync.OnceValues(cbor.DecOptions{
		MaxNestedLevels: cborDepth, MaxArrayElements: math.MaxInt32, MaxMapPairs: math.MaxInt32,
		UTF8: cbor.UTF8DecodeInvalid, TextUnmarshaler: cbor.TextUnmarshalerTextString,
	}.DecMode)
)

func (cborCodec) Marshal(pointer any) ([]byte, error) {
	mode, err := cborEncoder()
	if err != nil {
		return nil, err
	}
	return mode.Marshal(pointer)
}

func (cborCodec) Unmarshal(data []byte, pointer any) error {
	mode, err := cborDecoder()
	if err != nil {
		return err
	}
	return mode.Unmarshal(data, pointer)
}

type jsonCodec struct{ *settings }

func (c jsonCodec) Marshal(pointer any) ([]byte, error)      { return c.marshalFields(pointer) }
func (c jsonCodec) Unmarshal(data []byte, pointer any) error { return c.unmarshal(data, pointer) }

type binaryCodec struct{}

func (binaryCodec) Marshal(pointer any) ([]byte, error) {
	if m, ok := pointer.(encoding.BinaryMarshaler); ok {
		return m.MarshalBinary()
	}
	return nil, fmt.Errorf("%T has no MarshalBinary method", pointer)
}

func (binaryCodec) Unmarshal(data []byte, pointer any) error {
	if u, ok := pointer.(encoding.BinaryUnmarshaler); ok {
		return u.UnmarshalBinary(data)
	}
	return fmt.Errorf("%T has no UnmarshalBinary method", pointer)
}
