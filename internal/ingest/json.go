package ingest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/lucandra/lucandra/schema"
)

const jsonSpace = " \t\r\n"

// readJSON reads objects that stand one to a line, one after another, or in arrays.
func (in *input) readJSON(head []byte) error {
	if oneToALine(head) {
		return in.readLines()
	}
	return in.readValues()
}

// oneToALine tells JSON Lines, even with a broken first line, from JSON that is laid out freely.
func oneToALine(head []byte) bool {
	head = bytes.TrimLeft(head, jsonSpace)
	first, rest, _ := bytes.Cut(head, []byte("\n"))
	switch {
	case bytes.HasPrefix(head, []byte("[")):
		return false
	case json.Valid(first):
		return true
	}
	var syntax *json.SyntaxError
	if err := json.NewDecoder(bytes.NewReader(head)).Decode(new(json.RawMessage)); errors.As(err, &syntax) {
		return bytes.HasPrefix(rest, []byte("{")) || bytes.Contains(rest, []byte("}\n{")) && !bytes.Contains(rest, []byte("\n}")) || len(rest) == 0
	}
	return len(first) == len(head) && len(head) > headSize/2 && schema.Skip(head) < 0
}

func (in *input) readLines() error {
	for w := in.window; ; {
		number := w.line
		line, err := w.readLine()
		switch {
		case err == nil:
			if line = bytes.TrimSpace(line); len(line) > 0 {
				err = in.jsonRecord(line, number)
			}
		case errors.Is(err, schema.ErrTooLarge):
			if err = in.bad(number, err); err == nil {
				w.dropLine()
			}
		default:
			return unlessEOF(err)
		}
		if err != nil {
			return err
		}
	}
}

func (in *input) jsonRecord(source []byte, line int) error {
	if below, err := in.charset.check(source); err != nil {
		return in.bad(line+below, err)
	}
	// Files that were joined with cat each bring their byte-order mark.
	return in.record(bytes.TrimPrefix(source, []byte("\uFEFF")), line)
}

func (in *input) readValues() error {
	for {
		next, err := in.skipSpace()
		switch {
		case err != nil:
			return unlessEOF(err)
		case next == '[':
			err = in.readArray()
		case next == ',': // as left by cutting the brackets off an array
			in.window.skip(1)
		default:
			err = in.readValue()
		}
		if err != nil {
			return err
		}
	}
}

func (in *input) readArray() error {
	w := in.window
	w.skip(1)
	for wantComma := false; ; wantComma = !wantComma {
		next, err := in.skipSpace()
		switch {
		case errors.Is(err, io.EOF):
			return in.fail(w.line, "the JSON is cut off: the array has no closing ]")
		case err != nil:
			return err
		case next == ']':
			w.skip(1)
			return nil
		case wantComma && next != ',':
			return in.fail(w.line, "invalid JSON: expected a comma or ], found %.20q", w.data())
		case wantComma:
			w.skip(1)
		default:
			if err := in.readValue(); err != nil {
				return err
			}
		}
	}
}

// skipSpace returns the next byte that is not white space, without consuming it.
func (in *input) skipSpace() (byte, error) {
	for w := in.window; ; {
		rest := bytes.TrimLeft(w.data(), jsonSpace)
		if w.skip(len(w.data()) - len(rest)); len(rest) > 0 {
			return rest[0], nil
		}
		if !w.more() {
			return 0, w.err
		}
	}
}

// readValue yields the value at the window's start. If its end cannot be found, neither can the next
// one's start, so that is more than a bad record.
func (in *input) readValue() error {
	w := in.window
	for {
		data := w.data()
		if end := schema.Skip(data); end > 0 && (data[0] == '{' || json.Valid(data[:end])) {
			line := w.line
			w.skip(end)
			return in.jsonRecord(data[:end], line)
		}
		if w.err != nil || len(data) > schema.MaxDocumentSize {
			return in.explainValue(data)
		}
		if _, err := w.peek(min(2*len(data), schema.MaxDocumentSize+1)); err != nil {
			return err
		}
	}
}

func (in *input) explainValue(data []byte) error {
	line := in.window.line
	var syntax *json.SyntaxError
	switch err := json.NewDecoder(bytes.NewReader(data)).Decode(new(json.RawMessage)); {
	case errors.As(err, &syntax):
		return in.fail(line+countLines(data[:max(syntax.Offset-1, 0)]), "invalid JSON: %w", err)
	case len(data) > schema.MaxDocumentSize:
		return in.fail(line, "%w; if this object wraps a list of records, extract the list first", schema.ErrTooLarge)
	case unlessEOF(in.window.err) != nil:
		return in.window.err
	case err == nil:
		return in.fail(line, "a document must be a JSON object, not %.40q", data)
	}
	return in.fail(line, "the JSON is cut off: the value that starts here does not end")
}

// marshal returns a document that a format has built as a struct, with its text as it reads.
func (in *input) marshal(document any) ([]byte, error) {
	buffer := bytes.NewBuffer(in.source[:0])
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(document); err != nil {
		return nil, fmt.Errorf("encoding a document: %w", err)
	}
	in.source = bytes.TrimSpace(buffer.Bytes())
	return in.source, nil
}
