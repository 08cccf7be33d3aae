package server

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/url"
	"time"

	"github.com/lucandra/lucandra/internal/server/dsl"
	"github.com/lucandra/lucandra/internal/server/wire"
	"github.com/lucandra/lucandra/search"
)

// scrollState is all that a scroll's next page needs, and is its id. It is read as strictly as a
// search, and can ask for nothing that a search could not, so it needs no signature.
type scrollState struct {
	Index      string          `json:"i"`
	Body       json.RawMessage `json:"b,omitempty"`
	Parameters url.Values      `json:"p"`
	Now        time.Time       `json:"n"`
	Cursor     string          `json:"c,omitempty"`
	Version    int64           `json:"v"`
	Total      int             `json:"t"`
	Done       bool            `json:"d,omitempty"`
}

func (s *scrollState) encode() (string, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // Escapes could grow an id past the size of a body.
	err := encoder.Encode(s)
	return base64.RawURLEncoding.EncodeToString(text.Bytes()), err
}

func decodeScroll(id string) (state scrollState, err error) {
	text, err := base64.RawURLEncoding.DecodeString(id)
	if err != nil || json.Unmarshal(text, &state) != nil || state.Index == "" {
		return state, wire.Invalid("[scroll_id] must be the [_scroll_id] of the previous page")
	}
	return state, nil
}

func (c *call) scroll(ctx context.Context) error {
	id := cmp.Or(c.id, c.parameter("scroll_id").Text())
	c.parameter("scroll").Duration()
	for m := range c.reader.Body(c.body).Members() {
		switch m.Name() {
		case "scroll_id":
			id = m.Text()
		case "scroll":
			m.Duration()
		default:
			m.Refuse()
		}
	}
	state, err := decodeScroll(id)
	if err := cmp.Or(c.reader.Err(), err); err != nil {
		return err
	}
	const asInt = "rest_total_hits_as_int"
	if values, ok := c.parameters[asInt]; ok && state.Parameters != nil {
		state.Parameters[asInt] = values
	}
	c.parameters = state.Parameters
	return c.scrollPage(ctx, state)
}

func (c *call) scrollPage(ctx context.Context, state scrollState) error {
	snapshot, err := c.snapshot(ctx, state.Index)
	if err != nil {
		return err
	}
	body := c.reader.Body(state.Body)
	s := dsl.Scope{Schema: snapshot.Schema(), Now: state.Now}.Search(body, c.parameter)
	first := state.Cursor == "" && !state.Done
	if err := cmp.Or(c.reader.Err(), s.Scroll(first, state.Cursor)); err != nil {
		return err
	}
	if first {
		state.Version = snapshot.Version()
	} else if !state.Done && snapshot.Version() != state.Version && s.OrderShifts() {
		return wire.Errorf(http.StatusNotFound, "search_context_missing_exception",
			"the index has changed, and with it the scores that order this scroll, so documents would be missed; start again with a [sort] of [_doc] or of fields")
	}
	result := &search.Result{}
	if !state.Done {
		if result, err = c.runSearch(ctx, snapshot, s); err != nil {
			return err
		}
	}
	if first {
		state.Total = result.Total
	}
	result.Total, state.Body, state.Cursor, state.Done = state.Total, body.Raw, result.Next, result.Next == ""
	id, err := state.encode()
	if err != nil {
		return err
	}
	c.out.Object().Key("_scroll_id").String(id)
	c.took()
	err = s.Write(&c.out, state.Index, result)
	c.out.EndObject()
	return err
}

// clearScroll has nothing to free.
func (c *call) clearScroll(context.Context) error {
	for m := range c.reader.Body(c.body).Members() {
		if m.Name() != "scroll_id" {
			m.Refuse()
		}
	}
	c.out.Literal(`{"succeeded":true,"num_freed":0}`)
	return c.reader.Err()
}
