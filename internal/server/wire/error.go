// Package wire reads and writes the JSON of Elasticsearch's API: strict requests, its error shape,
// and the parts of documents that a request selects or changes.
package wire

import (
	"fmt"
	"net/http"
)

// Error is a failure as Elasticsearch's clients know it.
type Error struct {
	Status       int
	Type, Reason string
}

func (e *Error) Error() string { return e.Reason }

// Errorf returns an error with a status and one of Elasticsearch's exception types.
func Errorf(status int, exception, format string, args ...any) *Error {
	return &Error{status, exception, fmt.Sprintf(format, args...)}
}

// Invalid returns the error for a request that the caller has to change.
func Invalid(format string, args ...any) *Error {
	return Errorf(http.StatusBadRequest, "illegal_argument_exception", format, args...)
}

// Write adds the members "error" and "status" to an open object.
func (e *Error) Write(w *Writer) {
	w.Key("error").Object()
	w.Key("root_cause").List().Object()
	w.Key("type").String(e.Type).Key("reason").String(e.Reason)
	w.EndObject().EndList()
	w.Key("type").String(e.Type).Key("reason").String(e.Reason)
	w.EndObject()
	w.Key("status").Int(e.Status)
}
