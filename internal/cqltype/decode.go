package cqltype

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"net/netip"
	"strconv"

	"github.com/lucandra/lucandra/codec"
	"github.com/lucandra/lucandra/schema"
)

// unindexedCodec marks a value that its field's type cannot index, such as NaN in a number field.
const unindexedCodec = `"cql"`

// AppendUnindexed wraps a JSON value so that it is stored in a document but not indexed.
func AppendUnindexed(dst []byte, value string) []byte {
	dst = append(dst, `{"`+codec.Member+`":`+unindexedCodec+`,"value":`...)
	return append(append(dst, value...), '}')
}

// Unwrap returns the value that AppendUnindexed was given, or else raw itself.
func Unwrap(raw []byte) (value []byte, wrapped bool) {
	if raw[0] != '{' {
		return raw, false
	}
	for name, member := range schema.Members(raw) {
		switch {
		case !wrapped && string(name) == codec.Member && string(member) == unindexedCodec:
			wrapped = true
		case wrapped && string(name) == "value":
			return member, true
		default:
			return raw, false
		}
	}
	return raw, false
}

// AppendJSON appends a CQL value as JSON. Null is nil, which differs from the empty value.
func (t *Type) AppendJSON(dst, data []byte) ([]byte, error) {
	switch {
	case data == nil:
		return append(dst, "null"...), nil
	case t.isText():
		return schema.AppendQuoted(dst, data), nil
	case t.Kind == Blob:
		if value, ok := codec.ParseBlob(data); ok {
			return value.AppendJSON(dst), nil
		}
		return append(base64.StdEncoding.AppendEncode(append(dst, '"'), data), '"'), nil
	case t.Kind >= List:
		return t.appendElements(dst, data)
	case len(data) == 0:
		return AppendUnindexed(dst, `""`), nil
	case t.Size != 0 && len(data) != t.Size, t.Kind == Decimal && len(data) < 5:
		return nil, errMalformed
	}
	switch t.Kind {
	case Boolean:
		return strconv.AppendBool(dst, data[0] != 0), nil
	case Integer, Counter:
		return strconv.AppendInt(dst, Int(data), 10), nil
	case Varint:
		return AppendScaled(dst, data, 0), nil
	case Decimal:
		return AppendScaled(dst, data[4:], Int(data[:4])), nil
	case Float:
		return AppendFloat(dst, readFloat(data), 8*t.Size), nil
	case Timestamp:
		return AppendTimestamp(dst, Int(data)), nil
	case Date:
		return AppendDate(dst, int64(binary.BigEndian.Uint32(data))-epochDay), nil
	case Time:
		return AppendTime(dst, Int(data)), nil
	case Duration:
		return appendDuration(dst, data)
	case Inet:
		address, ok := netip.AddrFromSlice(data)
		if !ok {
			return nil, errMalformed
		}
		return append(address.AppendTo(append(dst, '"')), '"'), nil
	}
	return appendUUID(dst, data), nil
}

func appendUUID(dst, data []byte) []byte {
	before := byte('"')
	for _, size := range [...]int{4, 2, 2, 2, 6} {
		dst, data, before = hex.AppendEncode(append(dst, before), data[:size]), data[size:], '-'
	}
	return append(dst, '"')
}

// appendElements writes a user type or a map with text keys as an object, and the rest as lists.
// The keys of other maps are data and not names, so each entry becomes {"key":...,"value":...}.
func (t *Type) appendElements(dst, data []byte) ([]byte, error) {
	var room [16][]byte
	elements, err := t.elements(room[:0], data)
	if err != nil {
		return nil, err
	}
	for t.hasFields() && len(elements) < len(t.Parts) {
		elements = append(elements, nil)
	}
	named := t.Kind == Map && t.Parts[0].isText()
	entries := t.Kind == Map && !named
	brackets := "[]"
	if named || t.Kind == User {
		brackets = "{}"
	}
	dst = append(dst, brackets[0])
	for i, element := range elements {
		switch {
		case named && i%2 == 1:
			dst = append(dst, ':')
		case i > 0:
			dst = append(dst, ',')
		}
		switch {
		case t.Kind == User:
			dst = append(schema.AppendQuoted(dst, []byte(t.Fields[i])), ':')
		case entries:
			dst = append(dst, [2]string{`{"key":`, `"value":`}[i%2]...)
		}
		if dst, err = t.part(i).AppendJSON(dst, element); err != nil {
			return nil, err
		}
		if entries && i%2 == 1 {
			dst = append(dst, '}')
		}
	}
	return append(dst, brackets[1]), nil
}

// AppendText appends a value as it is spelled in an id or a field's name: its JSON, less the quotes and
// escapes of a string.
func (t *Type) AppendText(dst, data []byte) ([]byte, error) {
	if t.isText() {
		return append(dst, data...), nil
	}
	start := len(dst)
	dst, err := t.AppendJSON(dst, data)
	if err == nil && dst[start] == '"' {
		dst = append(dst[:start], dst[start+1:len(dst)-1]...) // Only text has escapes.
	}
	return dst, err
}

// DeclareFields adds the field types that suit a value of the type under a name. Those that the values
// must choose, as in maps with text keys and in tuples, are left out.
func (t *Type) DeclareFields(fields map[string]schema.Type, name string) {
	switch t.Kind {
	case ASCII, Text:
		fields[name] = schema.Text
	case Blob, Vector:
		fields[name] = schema.Stored
	case Boolean:
		fields[name] = schema.Bool
	case Integer, Counter, Varint, Decimal, Float:
		fields[name] = schema.Number
	case Timestamp, Date:
		fields[name] = schema.Date
	case Time, Duration, UUID, TimeUUID, Inet:
		fields[name] = schema.Keyword
	case List, Set:
		t.Parts[0].DeclareFields(fields, name)
	case Map:
		if !t.Parts[0].isText() {
			t.Parts[0].DeclareFields(fields, name+".key")
			t.Parts[1].DeclareFields(fields, name+".value")
		}
	case User:
		for i, part := range t.Parts {
			part.DeclareFields(fields, name+"."+t.Fields[i])
		}
	}
}
