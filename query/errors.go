package query

import (
	"errors"
	"fmt"
	"unicode/utf8"
)

// ErrLimit marks a query that is beyond one of this package's limits.
var ErrLimit = errors.New("the query is too large")

// SyntaxError is text that Parse cannot read.
type SyntaxError struct {
	// Text is the whole query.
	Text string
	// Column counts characters from 1.
	Column  int
	Message string

	offset int
	cause  error
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("syntax error at column %d: %s", e.Column, e.Message)
}

// Unwrap returns ErrLimit if a limit is the cause.
func (e *SyntaxError) Unwrap() error { return e.cause }

// fail records the first error and ends the parse. Offset is that of the character which Plain has to
// escape to get past the error.
func (p *parser) fail(offset int, message string) Query {
	if p.err == nil {
		column := utf8.RuneCountInString(p.text[:offset]) + 1
		p.err = &SyntaxError{Text: p.text, Column: column, Message: message, offset: offset}
	}
	p.at = len(p.text)
	return None{}
}

// refuse is fail for an error of Check, or one like it.
func (p *parser) refuse(offset int, err error) Query {
	if p.err == nil {
		p.fail(offset, err.Error())
		p.err.cause = err
	}
	return None{}
}
