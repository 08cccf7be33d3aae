package server

import (
	"net/http"
	"time"

	"github.com/lucandra/lucandra/internal/server/wire"
	"github.com/lucandra/lucandra/schema"
)

// Limits on one request. Bodies are measured after decompression.
const (
	maxQueryBody    = 8 << 20
	maxDocumentBody = schema.MaxDocumentSize + 1<<20
	maxBulkBody     = 100 << 20
	maxBulkActions  = 500_000
	maxGets         = 10_000
	maxSearches     = 1000
	maxTokens       = 10_000

	// bulkActionMemory is about what an action and its answer take, beyond its lines in the body.
	bulkActionMemory = 512

	// transferTimeout is how long a client may take to send a body, or to receive an answer.
	transferTimeout = 2 * time.Minute
	drainTimeout    = 5 * time.Second
	writeTimeout    = 5 * time.Minute
)

// reserve counts bytes against the server's memory until the request ends.
func (c *call) reserve(bytes int) error {
	c.reserved += int64(bytes)
	switch total := c.memory.Add(int64(bytes)); {
	case c.reserved > c.MaxMemory:
		return wire.Errorf(http.StatusRequestEntityTooLarge, "content_too_long_exception",
			"the request and its answer need more than the server's %d MiB for all requests; split it up", c.MaxMemory>>20)
	case total > c.MaxMemory:
		return tooBusy("%d MiB of requests", int(c.MaxMemory>>20))
	}
	return nil
}

func tooBusy(limitFormat string, limit int) error {
	return wire.Errorf(http.StatusTooManyRequests, "es_rejected_execution_exception",
		"the server is at its limit of "+limitFormat+" in progress; nothing was done, so try again shortly", limit)
}
