package index

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/store/storetest"
)

func typed(t schema.Type) map[string]schema.Type { return map[string]schema.Type{"v": t} }

func (p *process) fieldType() schema.Type {
	field, _ := p.reader().Schema().Field("v")
	return field.Type
}

func (p *process) terms(kind schema.Kind) (terms []string) {
	for term, err := range p.reader().Terms(p.ctx, "v", kind) {
		p.ok(err)
		terms = append(terms, fmt.Sprint(schema.Decode(kind, term.Bytes)))
	}
	return terms
}

func TestTwoWritersCannotDeclareAFieldDifferently(t *testing.T) {
	w := newWorld(t)
	first := w.manual().stream(WriterOptions{Fields: typed(schema.Keyword)}, put("a", 1))
	second := w.manual().stream(WriterOptions{Fields: typed(schema.Number)}, put("b", 1))
	inferring := w.manual().stream(WriterOptions{}, put("c", 1))
	_, err := first.Commit(w.ctx)
	w.ok(err)
	for _, loser := range []*Writer{second, inferring} {
		_, err = loser.Commit(w.ctx)
		w.fails(err, ErrConflict)
	}
	w.fails(w.manual().Declare(w.ctx, typed(schema.Text)), ErrConflict)
	w.holds("a=1")
}

func TestAPutBuiltUnderAnOldSchemaIsRebuilt(t *testing.T) {
	w := newWorld(t)
	p := w.manual()
	p.once(storetest.OpSwap, func() { w.ok(w.manual().Declare(w.ctx, typed(schema.Number))) })
	outcomes, err := p.ApplyEach(w.ctx, put("a", 12), put("b", "twelve"))
	w.ok(err)
	equal(t, "outcomes", describe(outcomes), "new bad")
	equal(t, "terms", fmt.Sprint(p.terms(schema.KindNumber), p.terms(schema.KindWords)), "[12] []")
}

func TestACatalogsFieldsApplyOnlyAtCreation(t *testing.T) {
	w := newWorld(t)
	p := w.process(Options{Fields: typed(schema.Keyword)})
	p.apply(put("a", 1))
	equal(t, "type", p.fieldType(), schema.Keyword)
	w.ok(p.Reindex(w.ctx, typed(schema.Number)))
	p.apply(put("b", 2))
	equal(t, "type after a reindex", p.fieldType(), schema.Number)
	w.ok(p.Drop(w.ctx))
	w.ok(p.Create(w.ctx, typed(schema.Text)))
	equal(t, "type given to Create", p.fieldType(), schema.Text)
}

func TestReindexKeepsOrderRecordsAndTheWritesMadeMeanwhile(t *testing.T) {
	w := newWorld(t)
	p, other := w.manual(), w.manual()
	kept := versioned(Op{Document: bulky("kept", 1)}, 7)
	kept.Origin, kept.Expires = "table", w.now().Add(time.Hour)
	p.apply(put("deleted", 2), kept, put("replaced", 3), versioned(del("buried"), 5))
	before := p.get("kept")
	interruptions := []func(){
		func() { other.apply(del("deleted"), put("replaced", 4)) },
		func() { other.apply(put("added", 5)); w.ok(other.Merge(w.ctx)) },
		func() { other.apply(put("last", 6), put("added", 7)) },
	}
	p.faults.Reset()
	p.faults.Inject = func(_ context.Context, call storetest.Call) storetest.Fault {
		if call.Op == storetest.OpSwap && p.faults.Calls(call.Op) > 1 && len(interruptions) > 0 {
			interruptions[0]()
			interruptions = interruptions[1:]
		}
		return storetest.None
	}
	w.ok(p.Reindex(w.ctx, typed(schema.Number)))
	w.holds("kept=1 replaced=4 last=6 added=7")
	equal(t, "record", fmt.Sprint(p.get("kept")), fmt.Sprint(before))
	equal(t, "words", len(p.terms(schema.KindWords)), 0)
	equal(t, "a write below a tombstone", describe(p.apply(versioned(put("buried", 1), 4))), "stale")
	w.collect()
	equal(t, "orphans", w.orphans(), 0)
}

func TestReindexChangesNothingIfADocumentDoesNotFit(t *testing.T) {
	w := newWorld(t)
	p := w.manual()
	w.fails(p.Reindex(w.ctx, nil), ErrNotFound)
	p.apply(put("a", 1), put("b", "two"))
	equal(t, "a bad document is named", isBadDocument(p.Reindex(w.ctx, typed(schema.Number))), true)
	equal(t, "type", p.fieldType(), schema.Inferred)
	w.holds("a=1 b=two")
}

func TestAReusedBuilderBringsNoFieldsFromAnotherIndex(t *testing.T) {
	w := newWorld(t)
	c := w.manual().catalog
	for i := range 20 {
		ix := c.Index(fmt.Sprint(i))
		for range 3 {
			_, err := ix.Apply(w.ctx, Op{Document: schema.Document{ID: "a", Source: fmt.Appendf(nil, `{"f%d":1}`, i)}})
			w.ok(err)
		}
		stats, err := ix.Stats(w.ctx)
		w.ok(err)
		equal(t, "fields", len(stats.Fields), 1)
		w.ok(ix.Check(w.ctx))
	}
}
