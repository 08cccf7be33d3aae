// Package ingest reads users' files as a stream of documents, and writes documents back as files.
package ingest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"sync/atomic"

	"github.com/lucandra/lucandra/schema"
)

// Reader reads any number of inputs, one at a time.
//
// Its sequences yield documents whose Source is valid until the next step, and is not always checked:
// that is the schema.Mapper's work. A *schema.DocumentError is one bad record, and reading can go on.
// Any other error ends the sequence.
type Reader struct {
	options   Options
	summary   Summary
	bytesRead atomic.Int64
	buffer    []byte // lent to the window of each input in turn
	shelf     shelf
}

// Summary holds what a user should know about the inputs read so far.
type Summary struct {
	// GeneratedIDs counts the documents that had no id.
	GeneratedIDs int
	// PassedOver counts the files in folders that are not text, Markdown or HTML. A hidden folder
	// counts as one.
	PassedOver int
	// Notes are lines such as "a.csv:1: left out the title above the header". Input is quoted in them.
	Notes []string
}

// NewReader returns a reader with the options.
func NewReader(options Options) *Reader { return &Reader{options: options} }

// Summary describes the inputs read so far.
func (r *Reader) Summary() Summary { return r.summary }

type yieldFunc = func(schema.Document, error) bool

// errStopped unwinds a format's reader when the consumer has had enough.
var errStopped = errors.New("stopped")

// File reads a file, the pages in a folder, or standard input if path is "-".
func (r *Reader) File(ctx context.Context, path string) iter.Seq2[schema.Document, error] {
	if path == "-" {
		return r.Stream(ctx, "standard input", os.Stdin)
	}
	return r.sequence(func(yield yieldFunc) error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		info, err := file.Stat()
		if err != nil {
			return err
		}
		if info.IsDir() {
			return r.readFolder(ctx, path, yield)
		}
		in := r.newInput(ctx, path, yield)
		if info.Mode().IsRegular() {
			in.locate(info)
		}
		return in.read(file)
	})
}

// Stream reads one input. Its name is used in messages, and its extension hints at the format.
func (r *Reader) Stream(ctx context.Context, name string, source io.Reader) iter.Seq2[schema.Document, error] {
	return r.sequence(func(yield yieldFunc) error { return r.newInput(ctx, name, yield).read(source) })
}

func (r *Reader) sequence(read func(yieldFunc) error) iter.Seq2[schema.Document, error] {
	return func(yield yieldFunc) {
		err := r.options.Check()
		if err == nil {
			err = read(yield)
		}
		if err != nil && !errors.Is(err, errStopped) {
			yield(schema.Document{}, err)
		}
	}
}

func (r *Reader) reportProgress() {
	if r.options.Progress != nil {
		r.options.Progress(r.bytesRead.Load())
	}
}

// maxNotes keeps the summary of many similar files short.
const maxNotes = 20

func (r *Reader) note(place schema.Place, format string, args ...any) {
	switch notes := &r.summary.Notes; {
	case len(*notes) < maxNotes:
		*notes = append(*notes, place.String()+": "+fmt.Sprintf(format, args...))
	case len(*notes) == maxNotes:
		*notes = append(*notes, "further notes are not shown")
	}
}
