package ingest

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/lucandra/lucandra/schema"
)

// input is one file or stream being read.
type input struct {
	*Reader
	ctx   context.Context
	yield yieldFunc

	name     string
	path     string // absolute; empty for a stream
	modified time.Time
	inFolder bool

	window  *window
	charset charset
	ids     ids
	source  []byte // the JSON of the document being built
}

func (r *Reader) newInput(ctx context.Context, name string, yield yieldFunc) *input {
	return &input{Reader: r, ctx: ctx, name: name, yield: yield, ids: ids{fields: r.options.idFields()}}
}

// locate records that the input is the regular file of its name.
func (in *input) locate(info fs.FileInfo) {
	in.modified = info.ModTime()
	in.path, _ = filepath.Abs(in.name)
}

// read yields the input's documents. An error names the input.
func (in *input) read(source io.Reader) error {
	err := in.readLayers(source)
	if err == nil {
		err = in.releaseWaiting()
	}
	in.shelf.clearHeld()
	in.reportProgress()
	var placed *placedError
	switch {
	case err == nil:
		return nil
	case in.ctx.Err() != nil && !errors.Is(err, errStopped):
		return in.ctx.Err()
	case errors.As(err, &placed):
		return err
	}
	return &placedError{in.place(0), err}
}

// readLayers takes off compression and the character set, and hands the rest to the format's reader.
func (in *input) readLayers(source io.Reader) error {
	ctx, cancel := context.WithCancel(in.ctx)
	defer cancel()
	if _, isFile := source.(*os.File); isFile && in.path == "" {
		// A pipe or terminal can block for ever, and cancelling must not wait for it.
		source = readAhead(ctx, source)
	}
	raw := bufio.NewReader(&countingReader{ctx, source, &in.bytesRead})
	raw, finish, err := decompress(ctx, raw)
	if err != nil {
		return err
	}
	defer func() { cancel(); finish() }()

	head, err := peek(raw, raw.Size())
	if err != nil {
		return err
	}
	if in.options.Format == formatAvro || in.options.Format == "" && isAvro(head) && !in.inFolder {
		return in.readAvro(raw)
	}
	text, err := in.decode(raw, head)
	if err != nil {
		return err
	}
	in.window = &window{source: text, buffer: in.buffer[:0], line: 1, onRead: in.reportProgress}
	defer func() { in.buffer = in.window.buffer }()
	return in.readText()
}

func (in *input) readText() error {
	head, err := in.window.peek(headSize)
	if err != nil {
		return err
	}
	in.window.acceptBareReturns(head)
	format, err := in.detect(head)
	if err != nil {
		return err
	}
	switch format {
	case "":
		return nil
	case formatJSONL, formatJSON:
		return in.readJSON(head)
	case formatCSV, formatTSV:
		return in.readTable(head, format)
	case formatBookmarks:
		return in.readBookmarks(head)
	case formatMbox:
		return in.readMailbox()
	}
	return in.readPage(format)
}

// peek returns up to n bytes. The end of the input is no error.
func peek(r *bufio.Reader, n int) ([]byte, error) {
	head, err := r.Peek(n)
	return head, unlessEOF(err)
}

func unlessEOF(err error) error {
	if err == io.EOF { //nolint:errorlint // a wrapped EOF is an unexpected one
		return nil
	}
	return err
}

func (in *input) place(line int) schema.Place { return schema.Place{File: in.name, Line: line} }

func (in *input) send(doc schema.Document, err error) error {
	if !in.yield(doc, err) {
		return errStopped
	}
	return nil
}

// bad reports one bad record.
func (in *input) bad(line int, err error) error {
	return in.send(schema.Document{}, &schema.DocumentError{Place: in.place(line), Err: err})
}

// fail returns an error that ends the reading.
func (in *input) fail(line int, format string, args ...any) error {
	return &placedError{in.place(line), fmt.Errorf(format, args...)}
}

type placedError struct {
	place schema.Place
	err   error
}

func (e *placedError) Error() string { return e.place.String() + ": " + e.err.Error() }
func (e *placedError) Unwrap() error { return e.err }
