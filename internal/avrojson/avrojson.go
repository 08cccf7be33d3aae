// Package avrojson turns Avro's binary encoding into JSON. The Avro library only parses the schema,
// because its decoder takes a record that is cut off for one with blank fields.
package avrojson

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/hamba/avro/v2"

	"github.com/lucandra/lucandra/internal/cqltype"
	"github.com/lucandra/lucandra/schema"
)

var errCutOff = errors.New("the data ends too soon")

type reader struct {
	data, json []byte
	depth      int
	err        error
}

// Append appends the JSON of the value that data starts with, and returns the data that follows it.
func Append(dst []byte, s avro.Schema, data []byte) (json, rest []byte, err error) {
	r := reader{data: data, json: dst}
	r.value(s)
	return r.json, r.data, r.err
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *reader) long() int64 {
	v, n := binary.Varint(r.data)
	if n <= 0 {
		r.fail(errCutOff)
		return 0
	}
	r.data = r.data[n:]
	return v
}

// take returns nil after a failure.
func (r *reader) take(n int64) []byte {
	if n < 0 || n > int64(len(r.data)) || r.err != nil {
		r.fail(errCutOff)
		return nil
	}
	taken := r.data[:n]
	r.data = r.data[n:]
	return taken
}

// choice reads the index of a union's branch or an enum's symbol.
func (r *reader) choice(count int) (int, bool) {
	i := r.long()
	if i < 0 || i >= int64(count) {
		r.fail(fmt.Errorf("choice %d of only %d", i, count))
	}
	return int(i), r.err == nil
}

func (r *reader) value(s avro.Schema) {
	if r.depth++; r.depth > 3*schema.MaxDepth { // A level may be a union, a reference and a record.
		r.fail(errors.New("nested too deeply"))
	} else if len(r.json) > schema.MaxDocumentSize {
		r.fail(schema.ErrTooLarge)
	}
	if r.err != nil {
		return
	}
	switch s := s.(type) {
	case *avro.RecordSchema:
		r.record(s)
	case *avro.RefSchema:
		r.value(s.Schema())
	case *avro.UnionSchema:
		if i, ok := r.choice(len(s.Types())); ok {
			r.value(s.Types()[i])
		}
	case *avro.EnumSchema:
		if i, ok := r.choice(len(s.Symbols())); ok {
			r.json = schema.AppendQuoted(r.json, []byte(s.Symbols()[i]))
		}
	case *avro.ArraySchema:
		r.blocks("[]", s.Items())
	case *avro.MapSchema:
		r.blocks("{}", s.Values())
	case *avro.FixedSchema:
		r.bytes(r.take(int64(s.Size())), s.Logical())
	case *avro.PrimitiveSchema:
		r.primitive(s)
	default:
		r.json = append(r.json, "null"...)
	}
	r.depth--
}

func (r *reader) record(s *avro.RecordSchema) {
	r.json = append(r.json, '{')
	for i, field := range s.Fields() {
		if i > 0 {
			r.json = append(r.json, ',')
		}
		r.json = append(schema.AppendQuoted(r.json, []byte(field.Name())), ':')
		if r.value(field.Type()); r.err != nil {
			if r.depth == 1 {
				r.err = fmt.Errorf("field %q: %w", field.Name(), r.err)
			}
			return
		}
	}
	r.json = append(r.json, '}')
}

func (r *reader) blocks(brackets string, items avro.Schema) {
	r.json = append(r.json, brackets[0])
	empty := len(r.json)
	for count := r.long(); count != 0 && r.err == nil; count = r.long() {
		if count < 0 {
			count = -count
			r.long() // the block's size
		}
		for ; count > 0 && r.err == nil; count-- {
			if len(r.json) > empty {
				r.json = append(r.json, ',')
			}
			if brackets == "{}" {
				r.json = append(schema.AppendQuoted(r.json, r.take(r.long())), ':')
			}
			r.value(items)
		}
	}
	r.json = append(r.json, brackets[1])
}

func (r *reader) primitive(s *avro.PrimitiveSchema) {
	switch s.Type() {
	case avro.String:
		r.json = schema.AppendQuoted(r.json, r.take(r.long()))
	case avro.Bytes:
		r.bytes(r.take(r.long()), s.Logical())
	case avro.Int, avro.Long:
		r.integer(r.long(), integerType(s))
	case avro.Boolean:
		if b := r.take(1); r.err == nil && b[0] > 1 {
			r.fail(fmt.Errorf("%d is not a boolean", b[0]))
		} else if r.err == nil {
			r.json = strconv.AppendBool(r.json, b[0] == 1)
		}
	case avro.Float:
		if b := r.take(4); r.err == nil {
			r.json = cqltype.AppendFloat(r.json, float64(math.Float32frombits(binary.LittleEndian.Uint32(b))), 32)
		}
	case avro.Double:
		if b := r.take(8); r.err == nil {
			r.json = cqltype.AppendFloat(r.json, math.Float64frombits(binary.LittleEndian.Uint64(b)), 64)
		}
	default:
		r.json = append(r.json, "null"...)
	}
}
