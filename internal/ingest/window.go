package ingest

import (
	"bytes"
	"io"
	"slices"

	"github.com/lucandra/lucandra/schema"
)

const (
	windowSize = 256 << 10
	// headSize is how much of an input is examined to tell its format.
	headSize = 64 << 10
)

// window is a buffer over the unread part of an input. It grows to hold one record, so records are
// handed on without a copy. A slice of it is valid until the next call that reads.
type window struct {
	source io.Reader
	buffer []byte
	start  int
	line   int   // the line at start
	err    error // what ended the source; io.EOF at its end
	onRead func()
}

func (w *window) data() []byte { return w.buffer[w.start:] }

// more reads from the source and reports whether there is more data than before.
func (w *window) more() bool {
	if w.err != nil {
		return false
	}
	if w.start > 0 && cap(w.buffer)-len(w.buffer) < cap(w.buffer)/2 {
		w.buffer, w.start = w.buffer[:copy(w.buffer, w.data())], 0
	}
	if len(w.buffer) == cap(w.buffer) {
		w.buffer = slices.Grow(w.buffer, max(len(w.buffer)/2, windowSize))
	}
	n := 0
	for n == 0 && w.err == nil {
		n, w.err = w.source.Read(w.buffer[len(w.buffer):cap(w.buffer)])
	}
	w.buffer = w.buffer[:len(w.buffer)+n]
	w.onRead()
	return n > 0
}

// peek returns the next n bytes, or all that are left.
func (w *window) peek(n int) ([]byte, error) {
	for len(w.data()) < n {
		if !w.more() {
			return w.data(), unlessEOF(w.err)
		}
	}
	return w.data()[:n], nil
}

func (w *window) skip(n int) {
	w.line += countLines(w.data()[:n])
	w.start += n
}

func countLines(text []byte) int { return bytes.Count(text, []byte("\n")) }

// readLine returns the next line with its line break, or io.EOF. It stops reading a line that is too
// long for a document and returns schema.ErrTooLarge; dropLine then gets past it.
func (w *window) readLine() ([]byte, error) {
	for searched := 0; ; {
		data := w.data()
		if end := bytes.IndexByte(data[searched:], '\n'); end >= 0 {
			w.start += searched + end + 1
			w.line++
			return data[:searched+end+1], nil
		}
		if searched = len(data); searched > schema.MaxDocumentSize+len("\r") {
			return nil, schema.ErrTooLarge
		}
		if !w.more() {
			if searched == 0 || unlessEOF(w.err) != nil {
				return nil, w.err
			}
			data, w.start = w.data(), len(w.buffer)
			return data, nil
		}
	}
}

func (w *window) dropLine() {
	for {
		if end := bytes.IndexByte(w.data(), '\n'); end >= 0 {
			w.skip(end + 1)
			return
		}
		if w.start = len(w.buffer); !w.more() {
			return
		}
	}
}

// Read consumes the window for a library that wants an io.Reader.
func (w *window) Read(p []byte) (int, error) {
	if len(w.data()) == 0 && !w.more() {
		return 0, w.err
	}
	n := copy(p, w.data())
	w.start += n
	return n, nil
}

// acceptBareReturns makes carriage returns end lines if that is how the first line ends, as in files
// from old Macs.
func (w *window) acceptBareReturns(head []byte) {
	first := bytes.IndexAny(head, "\r\n")
	if first < 0 || head[first] != '\r' || bytes.HasPrefix(bytes.TrimLeft(head[first:], "\r"), []byte("\n")) {
		return
	}
	replaceReturns(w.data())
	w.source = returnReplacer{w.source}
}

type returnReplacer struct{ io.Reader }

func (r returnReplacer) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	replaceReturns(p[:n])
	return n, err
}

func replaceReturns(text []byte) {
	for i, c := range text {
		if c == '\r' {
			text[i] = '\n'
		}
	}
}
