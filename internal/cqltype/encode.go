package cqltype

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"unicode/utf8"

	"github.com/lucandra/lucandra/codec"
	"github.com/lucandra/lucandra/schema"
)

// Encoder turns JSON into CQL values.
type Encoder struct {
	// Dropped collects the names of the members that user types had no field for.
	Dropped []string
}

// IsNull reports whether a JSON value is null.
func IsNull(raw []byte) bool { return raw[0] == 'n' }

// Append appends the wire form of a value, which must be valid JSON and not null.
func (e *Encoder) Append(dst []byte, t *Type, raw []byte) ([]byte, error) {
	if t.Kind >= List {
		return e.appendElements(dst, t, raw)
	}
	dst, err := t.encodeScalar(dst, raw)
	if err != nil {
		return nil, t.refuse(raw, err)
	}
	return dst, nil
}

func (t *Type) refuse(raw []byte, why error) error {
	return fmt.Errorf("%.60s does not fit %s: %w", raw, t.Name, why)
}

// FromText returns the JSON for a value that is spelled as AppendText does it.
func (t *Type) FromText(text []byte) []byte {
	trimmed := bytes.TrimSpace(text)
	if !t.isText() && len(trimmed) > 0 && (trimmed[0] == '{' || trimmed[0] == '[') && json.Valid(trimmed) {
		return trimmed
	}
	return schema.AppendQuoted(nil, text)
}

// encodeScalar takes numbers and booleans as strings too, and anything as text.
func (t *Type) encodeScalar(dst, raw []byte) ([]byte, error) {
	raw, wrapped := Unwrap(raw)
	text, quoted := raw, raw[0] == '"'
	if quoted {
		var ok bool
		if text, ok = schema.Unquote(raw); !ok {
			return nil, errors.New("a bad escape")
		}
	}
	if wrapped && len(text) == 0 {
		return dst, nil
	}
	var number int64
	var err error
	switch t.Kind {
	case ASCII, Text:
		if t.Kind == ASCII && slices.ContainsFunc(text, func(c byte) bool { return c >= utf8.RuneSelf }) {
			return nil, errors.New("not ASCII")
		}
		return append(dst, text...), nil
	case Blob:
		return encodeBlob(dst, text, quoted)
	case Varint:
		n, err := wholeNumber(string(text))
		if err != nil {
			return nil, err
		}
		return appendBigInt(dst, n), nil
	case Decimal:
		return encodeDecimal(dst, string(text))
	case Float:
		return encodeFloat(dst, text, t.Size)
	case Duration:
		return encodeDuration(dst, text, quoted)
	case UUID, TimeUUID:
		return encodeUUID(dst, text, t.Kind == TimeUUID)
	case Inet:
		address, err := netip.ParseAddr(string(text))
		if err != nil || address.Zone() != "" {
			return nil, errors.New("not an IP address")
		}
		return append(dst, address.AsSlice()...), nil
	case Boolean:
		if bytes.EqualFold(text, []byte("true")) {
			number = 1
		} else if !bytes.EqualFold(text, []byte("false")) {
			err = errors.New("want true or false")
		}
	case Timestamp:
		number, err = parseTimestamp(text, quoted)
	case Date:
		if wrapped {
			number, err = parseInt(text, t.Size)
		} else {
			number, err = parseDate(text)
		}
		number += epochDay
	case Time:
		number, err = parseTime(text)
	default:
		number, err = parseInt(text, t.Size)
	}
	return appendFixed(dst, number, t.Size), err
}

func encodeBlob(dst, text []byte, quoted bool) ([]byte, error) {
	if quoted {
		if dst, err := base64.StdEncoding.AppendDecode(dst, text); err == nil {
			return dst, nil
		}
	} else if value, ok := codec.ParseJSON(text); ok {
		return value.AppendBlob(dst), nil
	}
	return nil, errors.New("want base64, or a Go value whose type is registered with a codec")
}

func encodeUUID(dst, text []byte, timeBased bool) ([]byte, error) {
	start := len(dst)
	dst, err := hex.AppendDecode(dst, bytes.ReplaceAll(text, []byte("-"), nil))
	switch {
	case err != nil || len(dst)-start != 16:
		return nil, errors.New("not a UUID")
	case timeBased && dst[start+6]>>4 != 1:
		return nil, errors.New("not a version 1 UUID")
	}
	return dst, nil
}
