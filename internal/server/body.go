package server

import (
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/lucandra/lucandra/internal/server/wire"
)

// readBody reads the whole body, counting its buffer against the server's memory as it grows.
func (c *call) readBody() error {
	r, limit := c.request, c.route.maxBody
	if r.ContentLength == 0 {
		return nil
	}
	if r.ContentLength > int64(limit) {
		return c.bodyTooLarge()
	}
	_ = http.NewResponseController(c.response).SetReadDeadline(time.Now().Add(transferTimeout)) // Not every connection has deadlines.
	var source io.Reader = r.Body
	switch encoding := r.Header.Get("Content-Encoding"); encoding {
	case "", "identity":
	case "gzip":
		unzipped, err := gzip.NewReader(r.Body)
		if err != nil {
			return wire.Invalid("the body is not gzip, as its Content-Encoding says: %v", err)
		}
		source = unzipped
	default:
		return wire.Invalid("the Content-Encoding [%.100s] is not supported; use gzip or none", encoding)
	}
	// The spare byte lets a read reach the end, or pass the limit, without growing the buffer.
	for size := max(int(r.ContentLength), 511) + 1; ; size = min(2*size, limit+1) {
		if err := c.reserve(size - cap(c.body)); err != nil {
			return err
		}
		c.body = append(make([]byte, 0, size), c.body...)
		var err error
		for err == nil && len(c.body) < size {
			var n int
			n, err = source.Read(c.body[len(c.body):size])
			c.body = c.body[:len(c.body)+n]
		}
		switch {
		case len(c.body) > limit:
			return c.bodyTooLarge()
		case errors.Is(err, io.EOF):
			return c.checkContentType()
		case err != nil:
			return wire.Invalid("the body could not be read to its end: %v", err)
		}
	}
}

// drain discards, for a short while, the body of a request that is refused. A client that is still
// sending would otherwise see a broken connection, and never the 429 that tells it to retry.
func (c *call) drain() {
	const most = 2 * maxBulkBody
	r := c.request
	if r.ContentLength == 0 || http.NewResponseController(c.response).SetReadDeadline(time.Now().Add(drainTimeout)) != nil {
		return
	}
	if r.ContentLength <= most && r.Header.Get("Expect") == "" {
		_, _ = io.CopyN(io.Discard, r.Body, most) // net/http closes the connection if any is left.
	}
}

func (c *call) bodyTooLarge() error {
	if c.route.maxBody == 0 {
		return wire.Invalid("[%s] does not take a body", c.route.name)
	}
	return wire.Errorf(http.StatusRequestEntityTooLarge, "content_too_long_exception",
		"the body of [%s] can be at most %d MiB; send it in smaller requests", c.route.name, c.route.maxBody>>20)
}

// checkContentType takes JSON and JSON lines alike, as clients label them loosely. It refuses the
// types that a page on another site can send without the browser asking first.
func (c *call) checkContentType() error {
	mediaType, _, _ := strings.Cut(c.request.Header.Get("Content-Type"), ";")
	switch strings.ToLower(strings.TrimSpace(mediaType)) {
	case "application/json", "application/x-ndjson", vendorJSON, "application/vnd.elasticsearch+x-ndjson":
		return nil
	}
	if len(c.body) == 0 {
		return nil
	}
	return wire.Errorf(http.StatusNotAcceptable, "media_type_header_exception",
		"the Content-Type [%.100s] is not supported; send the header Content-Type: application/json", mediaType)
}
