package ingest

import (
	"bytes"
	"errors"
	"io"
	"regexp"

	"github.com/lucandra/lucandra/schema"
)

var (
	// A separator has a sender and a time. Not every program escapes other lines that start with "From ".
	mailSeparator = regexp.MustCompile(`^From (\S+ +.*\d:\d\d.*\d{4}.*|-|\S+@\S+)\s*$`)
	mailStart     = regexp.MustCompile(`^\s*From \S[^\r\n]*(\r\n|\r|\n)[!-9;-~]+:`)
	escapedFrom   = regexp.MustCompile(`^>+From `)
)

func isMailbox(head []byte) bool { return mailStart.Match(head) }

// readMailbox reads an mbox file, or one message on its own.
func (in *input) readMailbox() error {
	w := in.window
	if _, err := in.skipSpace(); err != nil {
		return unlessEOF(err)
	}
	start := w.line
	separated := bytes.HasPrefix(w.data(), []byte("From "))
	if separated {
		w.dropLine()
	}
	for {
		source := &messageReader{window: w, separated: separated}
		message, bad := in.readMessage(source)
		if bad != nil && source.failure == nil {
			if err := in.bad(start, bad); err != nil {
				return err
			}
		}
		if source.drain(); source.failure != nil {
			return source.failure
		}
		if bad == nil {
			if err := in.sendMessage(message, start); err != nil {
				return err
			}
		}
		if start = source.next; start == 0 {
			return nil
		}
	}
}

// messageReader reads one message of a mailbox, so that its attachments pass by without being held.
type messageReader struct {
	window    *window
	separated bool
	rest      []byte
	ended     bool
	next      int   // the line of the next message's separator, or 0
	failure   error // of the input, as opposed to the message
}

func (r *messageReader) Read(p []byte) (int, error) {
	for len(r.rest) == 0 {
		if r.ended {
			return 0, io.EOF
		}
		if err := r.advance(); err != nil {
			return 0, err
		}
	}
	n := copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}

func (r *messageReader) advance() error {
	number := r.window.line
	line, err := r.window.readLine()
	switch {
	case errors.Is(err, schema.ErrTooLarge):
		return err
	case err != nil:
		r.ended, r.failure = true, unlessEOF(err)
	case r.separated && bytes.HasPrefix(line, []byte("From ")) && mailSeparator.Match(line):
		r.ended, r.next = true, number
	case r.separated && line[0] == '>' && escapedFrom.Match(line):
		r.rest = line[1:]
	default:
		r.rest = line
	}
	return nil
}

func (r *messageReader) drain() {
	for !r.ended {
		if r.advance() != nil {
			r.window.dropLine()
		}
	}
}
