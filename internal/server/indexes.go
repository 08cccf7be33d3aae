package server

import (
	"context"
	"errors"
	"net/http"
	"unicode/utf16"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/analysis"
	"github.com/lucandra/lucandra/internal/server/dsl"
	"github.com/lucandra/lucandra/internal/server/wire"
	"github.com/lucandra/lucandra/schema"
)

const (
	acknowledged = `{"acknowledged":true}`
	writeShards  = `"_shards":{"total":1,"successful":1,"failed":0}`
)

// snapshot returns the latest state of an index. To the library an unknown index is an empty one,
// but clients expect a 404.
func (c *call) snapshot(ctx context.Context, index string) (*lucandra.Snapshot, error) {
	if err := checkIndexName(index); err != nil {
		return nil, err
	}
	snapshot, err := c.db.Index(index).Snapshot(ctx)
	if err == nil && !snapshot.Exists() {
		err = noSuchIndex(index)
	}
	return snapshot, err
}

func (c *call) createIndex(ctx context.Context) error {
	fields := dsl.ReadIndex(c.reader.Body(c.body))
	if err := errors.Join(c.reader.Err(), checkFields(fields)); err != nil {
		return err
	}
	if err := c.db.Index(c.index).Create(ctx, fields); errors.Is(err, lucandra.ErrExists) {
		return wire.Errorf(http.StatusBadRequest, "resource_already_exists_exception", "index [%s] already exists", c.index)
	} else if err != nil {
		return err
	}
	c.out.Object().Literal(`"acknowledged":true,"shards_acknowledged":true`).Key("index").String(c.index).EndObject()
	return nil
}

// checkFields tells a mapping that can never be declared from a failure of the store.
func checkFields(declared dsl.Fields) error {
	var fields []schema.Field
	for name, kind := range declared {
		fields = append(fields, schema.Field{Name: name, Type: kind})
	}
	if _, err := schema.New(fields, nil); err != nil {
		return wire.Errorf(http.StatusBadRequest, "mapper_parsing_exception", "%v", err)
	}
	return nil
}

func (c *call) putMapping(ctx context.Context) error {
	fields := dsl.ReadMapping(c.requiredBody())
	if err := errors.Join(c.reader.Err(), checkFields(fields)); err != nil {
		return err
	}
	if _, err := c.snapshot(ctx, c.index); err != nil {
		return err
	}
	c.out.Literal(acknowledged)
	err := c.db.Index(c.index).Declare(ctx, fields)
	if isConflict(err) {
		return wire.Invalid("%v; the command [lucandra reindex] changes a field's type", err)
	}
	return err
}

func (c *call) requiredBody() wire.Value {
	body := c.reader.Body(c.body)
	if !body.Present() {
		body.Failf("is missing")
	}
	return body
}

func (c *call) getMapping(ctx context.Context) error {
	snapshot, err := c.snapshot(ctx, c.index)
	if err != nil {
		return err
	}
	dsl.WriteMapping(c.out.Object().Name(c.index).Object(), snapshot.Schema())
	c.out.EndObject().EndObject()
	return nil
}

func (c *call) deleteIndex(ctx context.Context) error {
	mayBeAbsent := c.parameter("ignore_unavailable").Bool()
	if err := c.reader.Err(); err != nil {
		return err
	}
	c.out.Literal(acknowledged)
	ix := c.db.Index(c.index)
	switch exists, err := ix.Exists(ctx); {
	case err != nil, !exists && mayBeAbsent:
		return err
	case !exists:
		return noSuchIndex(c.index)
	}
	return ix.Drop(ctx)
}

// refresh has nothing to do: a write is visible to every server once it is answered.
func (c *call) refresh(ctx context.Context) (err error) {
	if c.index != "" {
		_, err = c.snapshot(ctx, c.index)
	}
	c.out.Literal("{" + writeShards + "}")
	return err
}

func (c *call) analyze(ctx context.Context) error {
	body := c.requiredBody()
	var texts []string
	analyzer, chosen := analysis.Text(), false
	for m := range body.Members() {
		name := m.Name()
		if chosen && (name == "analyzer" || name == "field") {
			body.Failf("takes either [analyzer] or [field]")
		}
		switch name {
		case "text":
			texts = m.Texts()
		case "analyzer":
			analyzer, chosen = analysis.ByName(m.OneOf(analysis.Names()...))
		case "field":
			snapshot, err := c.snapshot(ctx, c.index)
			if err != nil {
				return err
			}
			if analyzer, err = dsl.AnalyzerOf(snapshot.Schema(), m.Text()); err != nil {
				m.Failf("cannot be analysed: %v", err)
			}
			chosen = true
		default:
			m.Refuse()
		}
	}
	if len(texts) != 1 {
		body.Failf("needs one [text]")
	}
	if err := c.reader.Err(); err != nil {
		return err
	}
	var tokens analysis.Tokens
	if analyzer.Analyze(&tokens, []byte(texts[0])); len(tokens.List) > maxTokens {
		return wire.Invalid("[text] has %d tokens, and [_analyze] shows at most %d; send less of it", len(tokens.List), maxTokens)
	}
	writeTokens(&c.out, &tokens, texts[0])
	return nil
}

// writeTokens gives offsets in UTF-16 units, as Elasticsearch does.
func writeTokens(w *wire.Writer, tokens *analysis.Tokens, text string) {
	var atByte, atUnit int
	offset := func(to uint32) int {
		low, high, sign := atByte, int(to), 1
		if high < low {
			low, high, sign = high, low, -1
		}
		for _, r := range text[low:high] {
			atUnit += sign * utf16.RuneLen(r)
		}
		atByte = int(to)
		return atUnit
	}
	w.Object().Key("tokens").List()
	for i, token := range tokens.List {
		w.Object().Key("token").String(string(tokens.Term(i)))
		w.Key("start_offset").Int(offset(token.Start)).Key("end_offset").Int(offset(token.End))
		w.Literal(`"type":"word"`).Key("position").Int(int(token.Position)).EndObject()
	}
	w.EndList().EndObject()
}
