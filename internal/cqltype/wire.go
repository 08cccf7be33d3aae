package cqltype

import (
	"encoding/binary"
	"errors"
	"math/bits"
)

var errMalformed = errors.New("the stored bytes do not fit the type, which may have been altered meanwhile")

// Cut splits off a value that is preceded by its length, as in collections and tuples. Null is nil.
func Cut(data []byte) (value, rest []byte, ok bool) {
	if len(data) < 4 {
		return nil, nil, false
	}
	n, rest := int(int32(binary.BigEndian.Uint32(data))), data[4:]
	switch {
	case n < 0:
		return nil, rest, true
	case n > len(rest):
		return nil, nil, false
	}
	return rest[:n], rest[n:], true
}

// elements splits a collection, tuple, user type or vector. A map alternates keys and values. A tuple or
// user type may lack its last fields.
func (t *Type) elements(dst [][]byte, data []byte) ([][]byte, error) {
	if t.Kind <= Map && len(data) > 0 {
		if len(data) < 4 {
			return nil, errMalformed
		}
		data = data[4:]
	}
	cut := Cut
	if t.Kind == Vector {
		cut = t.Parts[0].cutFromVector
	}
	for len(data) > 0 {
		value, rest, ok := cut(data)
		if !ok {
			return nil, errMalformed
		}
		dst, data = append(dst, value), rest
	}
	if t.Kind == Map && len(dst)%2 != 0 || t.hasFields() && len(dst) > len(t.Parts) {
		return nil, errMalformed
	}
	return dst, nil
}

func (t *Type) hasFields() bool { return t.Kind == Tuple || t.Kind == User }

// part is the type of the i-th of elements.
func (t *Type) part(i int) *Type { return t.Parts[i%len(t.Parts)] }

func (t *Type) cutFromVector(data []byte) (value, rest []byte, ok bool) {
	size := uint64(t.sizeInVector())
	if size == 0 {
		if size, data, ok = cutVint(data); !ok {
			return nil, nil, false
		}
	}
	if size > uint64(len(data)) {
		return nil, nil, false
	}
	return data[:size], data[size:], true
}

// appendVint writes Cassandra's variable-length integer, whose leading one bits count the further bytes.
func appendVint(dst []byte, v uint64) []byte {
	extra := min(max(bits.Len64(v)-1, 0)/7, 8)
	dst = append(dst, byte(uint(0xff00)>>extra)|byte(v>>(8*extra)))
	return appendFixed(dst, int64(v), extra)
}

func cutVint(data []byte) (v uint64, rest []byte, ok bool) {
	if len(data) == 0 {
		return 0, nil, false
	}
	extra := bits.LeadingZeros8(^data[0])
	if extra >= len(data) {
		return 0, nil, false
	}
	v = uint64(data[0] & (0xff >> extra))
	for _, b := range data[1 : 1+extra] {
		v = v<<8 | uint64(b)
	}
	return v, data[1+extra:], true
}

// appendFixed writes the low size bytes of v, the highest first.
func appendFixed(dst []byte, v int64, size int) []byte {
	for shift := 8 * (size - 1); shift >= 0; shift -= 8 {
		dst = append(dst, byte(v>>shift))
	}
	return dst
}

// Int reads a two's complement integer of 1 to 8 bytes.
func Int(data []byte) int64 {
	v := int64(int8(data[0]))
	for _, b := range data[1:] {
		v = v<<8 | int64(b)
	}
	return v
}

// Greatest returns the greatest integer in the result of TTL or WRITETIME on a column of the type,
// which for a multi-cell column is a list. It also reports whether any of them is null.
func (t *Type) Greatest(result []byte) (greatest int64, someNull bool) {
	switch {
	case len(result) == 0:
		return 0, true
	case !t.MultiCell():
		return Int(result), false
	}
	for rest := result[min(4, len(result)):]; len(rest) > 0; {
		var value []byte
		if value, rest, _ = Cut(rest); len(value) > 0 {
			greatest = max(greatest, Int(value))
		} else {
			someNull = true
		}
	}
	return greatest, someNull
}
