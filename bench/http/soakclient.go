package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
)

// Each client rewrites its own documents, so that the index stays the same size, and its own field
// of a document that it shares with some others.
const (
	ownDocuments = 40
	sharers      = 8
	bulkActions  = 10
)

type tally struct{ requests, writes, rejected, failed, unexpected, lost int }

func (t *tally) add(other tally) {
	t.requests += other.requests
	t.writes += other.writes
	t.rejected += other.rejected
	t.failed += other.failed
	t.unexpected += other.unexpected
	t.lost += other.lost
}

// soakClient makes one request at a time and remembers what was acknowledged.
type soakClient struct {
	tally
	words
	server *process
	number int
	index  string

	// stamp numbers the client's writes. stored has the last acknowledged stamp of each document, or
	// 0 if it is absent; a document whose write failed is left out, as it may hold either.
	stamp  int
	stored map[string]int
}

func newSoakClient(number int, index string, server *process) *soakClient {
	return &soakClient{words: newWords(number), server: server, number: number, index: index, stored: map[string]int{}}
}

func (c *soakClient) ownID() string { return fmt.Sprintf("%d-%d", c.number, c.IntN(ownDocuments)) }

// field is where a client keeps its stamp.
func (c *soakClient) field() string { return fmt.Sprintf("stamp%d", c.number%sharers) }

func (c *soakClient) document() string {
	return fmt.Sprintf(`{%q:%d,"body":%q,"tag":"t%d","n":%d}`, c.field(), c.stamp, c.text(30), c.IntN(20), c.IntN(1000))
}

func (c *soakClient) step(ctx context.Context) (err error) {
	c.stamp++
	id, search := c.ownID(), c.index+"/_search"
	switch draw := c.IntN(100); {
	case draw < 15:
		return c.write(ctx, http.MethodPut, "/_doc/"+id, c.document(), c.stamp, id)
	case draw < 20:
		return c.write(ctx, http.MethodDelete, "/_doc/"+id, "", 0, id)
	case draw < 27:
		id = fmt.Sprint("shared", c.number/sharers)
		return c.write(ctx, http.MethodPost, "/_update/"+id, fmt.Sprintf(`{"doc":{%q:%d},"doc_as_upsert":true}`, c.field(), c.stamp), c.stamp, id)
	case draw < 30:
		ids, body := make([]string, bulkActions), ""
		for i := range ids {
			ids[i] = c.ownID()
			body += fmt.Sprintf("{\"index\":{\"_id\":%q}}\n%s\n", ids[i], c.document())
		}
		return c.write(ctx, http.MethodPost, "/_bulk", body, c.stamp, ids...)
	case draw < 45:
		return c.check(ctx, id)
	case draw < 80:
		_, _, err = c.send(ctx, http.MethodPost, search, fmt.Sprintf(`{"query":{"match":{"body":%q}},"highlight":{"fields":{"body":{}}}}`, c.text(2)))
	case draw < 92:
		_, _, err = c.send(ctx, http.MethodPost, search, fmt.Sprintf(
			`{"query":{"prefix":{"body":%q}},"sort":{"n":{"unmapped_type":"long"}},"aggs":{"tags":{"terms":{"field":"tag.keyword"}}}}`, c.text(1)))
	default:
		_, _, err = c.send(ctx, http.MethodGet, c.index+"/_count?q=tag:t1", "")
	}
	return err
}

// send counts a request by its status, and reports whether it succeeded.
func (c *soakClient) send(ctx context.Context, method, path, body string) (answer []byte, ok bool, err error) {
	status, answer, err := c.server.send(ctx, method, path, []byte(body))
	c.requests++
	switch {
	case err != nil:
		return nil, false, err
	case status == http.StatusTooManyRequests:
		c.rejected++
		return nil, false, nil
	case status >= http.StatusInternalServerError:
		c.failed++
	case bytes.Contains(answer, []byte(`"error":{`)):
		c.unexpected++
	default:
		return answer, true, nil
	}
	fmt.Fprintf(os.Stderr, "%s %s answered %d: %.500s\n", method, path, status, answer)
	return answer, false, nil
}

func (c *soakClient) write(ctx context.Context, method, path, body string, stamp int, ids ...string) error {
	rejected := c.rejected
	_, ok, err := c.send(ctx, method, c.index+path, body)
	for _, id := range ids {
		if ok {
			c.stored[id] = stamp
			c.writes++
		} else if c.rejected == rejected { // A 429 must have changed nothing.
			delete(c.stored, id)
		}
	}
	return err
}

// check compares documents with what was acknowledged.
func (c *soakClient) check(ctx context.Context, ids ...string) error {
	body, _ := json.Marshal(map[string]any{"ids": ids})
	answer, ok, err := c.send(ctx, http.MethodPost, c.index+"/_mget?_source_includes="+c.field(), string(body))
	if !ok {
		return err
	}
	var found struct {
		Docs []struct {
			Source map[string]int `json:"_source"`
		}
	}
	if err := json.Unmarshal(answer, &found); err != nil || len(found.Docs) != len(ids) {
		return fmt.Errorf("_mget of %d documents answered %.500s", len(ids), answer)
	}
	for i, id := range ids {
		if want, known := c.stored[id]; known && found.Docs[i].Source[c.field()] != want {
			fmt.Fprintf(os.Stderr, "%s has %v, but %s=%d was acknowledged\n", id, found.Docs[i].Source, c.field(), want)
			c.lost++
		}
	}
	return nil
}

func (c *soakClient) verify(ctx context.Context) error {
	if len(c.stored) == 0 {
		return nil
	}
	return c.check(ctx, slices.Collect(maps.Keys(c.stored))...)
}
