package wire

import (
	"math"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// Writer appends JSON to Bytes and places the commas. Its methods return it, so that calls chain.
type Writer struct{ Bytes []byte }

// separate adds a comma unless the next value is the first in its container, or follows a name.
func (w *Writer) separate() {
	if n := len(w.Bytes); n > 0 {
		if last := w.Bytes[n-1]; last != '{' && last != '[' && last != ':' {
			w.Bytes = append(w.Bytes, ',')
		}
	}
}

// Key starts a member whose name needs no escaping.
func (w *Writer) Key(name string) *Writer {
	w.separate()
	w.Bytes = append(append(append(w.Bytes, '"'), name...), '"', ':')
	return w
}

// Name starts a member with any name.
func (w *Writer) Name(name string) *Writer {
	w.String(name)
	w.Bytes = append(w.Bytes, ':')
	return w
}

// Literal adds JSON that is known to be right: a value, or whole members of the open object.
func (w *Writer) Literal(json string) *Writer {
	w.separate()
	w.Bytes = append(w.Bytes, json...)
	return w
}

// Raw adds a value that is already JSON.
func (w *Writer) Raw(json []byte) *Writer {
	w.separate()
	w.Bytes = append(w.Bytes, json...)
	return w
}

// Object opens an object.
func (w *Writer) Object() *Writer { return w.Literal("{") }

// List opens a list.
func (w *Writer) List() *Writer { return w.Literal("[") }

// EndObject closes an object.
func (w *Writer) EndObject() *Writer {
	w.Bytes = append(w.Bytes, '}')
	return w
}

// EndList closes a list.
func (w *Writer) EndList() *Writer {
	w.Bytes = append(w.Bytes, ']')
	return w
}

// Null adds null.
func (w *Writer) Null() *Writer { return w.Literal("null") }

// Bool adds true or false.
func (w *Writer) Bool(b bool) *Writer { return w.Literal(strconv.FormatBool(b)) }

// String adds text. Bytes that are not UTF-8 become U+FFFD.
func (w *Writer) String(text string) *Writer {
	w.separate()
	w.Bytes, _ = jsontext.AppendQuote(w.Bytes, text) // The only error reports such bytes.
	return w
}

// Int adds an integer.
func (w *Writer) Int(n int) *Writer { return w.Int64(int64(n)) }

// Int64 adds an integer.
func (w *Writer) Int64(n int64) *Writer {
	w.separate()
	w.Bytes = strconv.AppendInt(w.Bytes, n, 10)
	return w
}

// Float adds a number, or null for one that JSON cannot hold.
func (w *Writer) Float(f float64) *Writer { return w.float(f, 64) }

// Score adds a float32 with the fewest digits that identify it.
func (w *Writer) Score(f float32) *Writer { return w.float(float64(f), 32) }

// float keeps the ".0" of a whole number, so that clients in other languages also see a float.
func (w *Writer) float(f float64, bits int) *Writer {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return w.Null()
	}
	w.separate()
	w.Bytes = jsontext.AppendFloat(w.Bytes, f, bits)
	if f == math.Trunc(f) && math.Abs(f) < 1e20 {
		w.Bytes = append(w.Bytes, ".0"...)
	}
	return w
}
