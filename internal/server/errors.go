package server

import (
	"context"
	"errors"
	"net/http"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/index"
	"github.com/lucandra/lucandra/internal/server/wire"
	"github.com/lucandra/lucandra/query"
	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/search"
	"github.com/lucandra/lucandra/store"
)

// statusClientLeft is what proxies record for a request whose client did not wait for the answer.
const statusClientLeft = 499

// explain gives an error the status and exception type that clients act on.
func explain(err error) *wire.Error {
	if known, ok := errors.AsType[*wire.Error](err); ok {
		return known
	}
	status, exception, advice := http.StatusInternalServerError, "exception", ""
	switch {
	case errors.As(err, new(*schema.DocumentError)):
		status, exception = http.StatusBadRequest, "document_parsing_exception"
	case errors.Is(err, search.ErrStaleCursor):
		status, exception = http.StatusNotFound, "search_context_missing_exception"
	case errors.Is(err, search.ErrBadRequest), errors.Is(err, query.ErrLimit), errors.Is(err, store.ErrLimit),
		errors.Is(err, schema.ErrConflict), errors.Is(err, schema.ErrTooManyFields):
		status, exception = http.StatusBadRequest, "illegal_argument_exception"
	case errors.Is(err, lucandra.ErrConflict):
		status, exception = http.StatusConflict, "version_conflict_engine_exception"
	case errors.Is(err, lucandra.ErrUnknownOutcome):
		// Not one of the statuses that clients retry, which could write a document twice.
		advice = "; read the documents to see whether they were written"
	case errors.Is(err, context.Canceled):
		status, exception = statusClientLeft, "task_cancelled_exception"
	case errors.Is(err, context.DeadlineExceeded):
		status, exception, advice = http.StatusGatewayTimeout, "timeout_exception", "; the request ran past its time limit"
	case errors.Is(err, lucandra.ErrSnapshotExpired), errors.Is(err, index.ErrOvertaken):
		status = http.StatusServiceUnavailable
	case errors.Is(err, lucandra.ErrCorrupt):
		exception = "corrupt_index_exception"
	}
	return &wire.Error{Status: status, Type: exception, Reason: err.Error() + advice}
}

func noSuchIndex(name string) error {
	return wire.Errorf(http.StatusNotFound, "index_not_found_exception", "no such index [%s]", name)
}
