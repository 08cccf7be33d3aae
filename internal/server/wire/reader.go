package wire

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxDepth is how deeply a request may nest objects and lists.
const MaxDepth = 128

// Reader keeps the first fault found in the values of one request. After a fault values read as
// zeros and containers as empty, so a caller checks Err once, before it acts.
type Reader struct {
	err   *Error
	spent int
}

// Err returns the first fault, or nil.
func (r *Reader) Err() error {
	if r.err == nil {
		return nil
	}
	return r.err
}

var bodyName, lineName, urlName = []byte("request body"), []byte("line"), []byte("URL")

// Body validates JSON. Blank text gives an absent value.
func (r *Reader) Body(text []byte) Value { return r.parse(bodyName, text) }

// Line is Body for one of several lines.
func (r *Reader) Line(text []byte) Value { return r.parse(lineName, text) }

// Place returns an absent value, to report a fault that belongs to no one value.
func (r *Reader) Place(name string) Value { return Value{name: []byte(name), reader: r} }

func (r *Reader) parse(name, text []byte) Value {
	v := Value{Raw: bytes.TrimSpace(text), name: name, reader: r}
	if len(v.Raw) == 0 {
		v.Raw = nil
	} else if err := validate(v.Raw); err != nil {
		v.Raw = nil
		v.Failf("is not acceptable JSON: %s", strings.TrimPrefix(err.Error(), "jsontext: "))
	}
	return v
}

// Parameter returns a URL parameter, which reads like a JSON string.
func (r *Reader) Parameter(name string, values []string) Value {
	if len(values) == 0 {
		return Value{reader: r}
	}
	raw, err := jsontext.AppendQuote(nil, values[0])
	v := Value{Raw: raw, name: []byte(name), parent: urlName, reader: r}
	if err != nil {
		v.Failf("is not UTF-8")
	}
	return v
}

// validate also refuses repeated names, of which one would have to be ignored.
func validate(text []byte) error {
	if bytes.Count(text, []byte("{"))+bytes.Count(text, []byte("[")) <= MaxDepth && jsontext.Value(text).IsValid() {
		return nil
	}
	decoder := jsontext.NewDecoder(bytes.NewReader(text))
	for first := true; first || decoder.StackDepth() > 0; first = false {
		if _, err := decoder.ReadToken(); err != nil {
			return err
		}
		if decoder.StackDepth() > MaxDepth {
			return fmt.Errorf("it nests more than %d levels deep", MaxDepth)
		}
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return errors.New("more text follows the first value")
	}
	return nil
}
