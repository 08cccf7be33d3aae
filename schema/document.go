// Package schema says what a document is, and how its values become the terms of an index.
package schema

import (
	"fmt"
	"time"
)

// Limits on one document.
const (
	MaxDocumentSize = 32 << 20 // bytes of JSON
	MaxIDSize       = 1024     // bytes
	MaxDepth        = 64       // nested objects and lists
	MaxFieldName    = 1024     // bytes, with the names of the objects that it is nested in
	MaxFields       = 1000     // distinct fields in an index
)

// Document is a JSON object with its id and what the index keeps beside it.
type Document struct {
	ID string
	// Source is the JSON object. It is stored and returned byte for byte.
	Source []byte
	// Version is the caller's own version, or 0. Of two versioned writes the higher wins.
	Version int64
	// Expires is when the document stops being visible, to the millisecond. Zero means never.
	Expires time.Time
	// Origin names where the document was loaded from, such as a table. It is searched as OriginField.
	Origin string
	// Revision is set on reading: the version of the index that last wrote the document.
	Revision int64
	// Place is where the document was read, for error messages. It is not stored.
	Place Place
}

// Fields that every index has. They hold Document.ID and Document.Origin as keywords, and members of
// these names at the top of a document are stored but not indexed.
const (
	IDField     = "_id"
	OriginField = "_origin"
)

// Place is a spot in a user's input.
type Place struct {
	File string
	Line int
}

func (p Place) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// DocumentError reports a record that can never be indexed as it is.
type DocumentError struct {
	Place Place
	ID    string
	Err   error
}

func (e *DocumentError) Error() string {
	message := e.Err.Error()
	if e.ID != "" {
		message = fmt.Sprintf("document %.80q: %s", e.ID, message)
	}
	if e.Place.File != "" {
		message = e.Place.String() + ": " + message
	}
	return message
}

func (e *DocumentError) Unwrap() error { return e.Err }
