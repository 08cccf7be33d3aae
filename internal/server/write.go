package server

import (
	"bytes"
	"context"

	"github.com/lucandra/lucandra/internal/server/dsl"
)

func (c *call) put(ctx context.Context) error {
	return c.writeOne(ctx, c.parameter("op_type").OneOf(indexAction, createAction))
}

func (c *call) create(ctx context.Context) error { return c.writeOne(ctx, createAction) }
func (c *call) update(ctx context.Context) error { return c.writeOne(ctx, updateAction) }
func (c *call) delete(ctx context.Context) error { return c.writeOne(ctx, deleteAction) }

func (c *call) writeOne(ctx context.Context, kind string) error {
	actions := []action{{kind: kind, index: c.index, id: c.id}}
	a := &actions[0]
	var given preconditions
	for _, name := range [...]string{"if_seq_no", "if_primary_term", "version", "version_type", "retry_on_conflict"} {
		if p := c.parameter(name); p.Present() {
			a.readOption(p, &given)
		}
	}
	a.check(c.reader.Place(kind), given)
	if kind == updateAction {
		a.update = readUpdate(c.requiredBody())
	} else if a.source = bytes.TrimSpace(c.body); kind != deleteAction && len(a.source) == 0 {
		c.requiredBody()
	}
	if err := c.reader.Err(); err != nil {
		return err
	}
	if c.apply(ctx, actions); a.err != nil {
		return a.err
	}
	c.status = a.write(c.out.Object())
	c.out.EndObject()
	return nil
}

func (c *call) deleteByQuery(ctx context.Context) error {
	// The deletion is one commit that is finished when it is answered, so it has no conflicts.
	c.parameter("conflicts").OneOf("abort", "proceed")
	c.parameter("wait_for_completion").OneOf("true")
	snapshot, err := c.snapshot(ctx, c.index)
	if err != nil {
		return err
	}
	q := c.selection(dsl.Scope{Schema: snapshot.Schema(), Now: c.started})
	if q == nil {
		c.reader.Place("_delete_by_query").Failf("needs a [query]; to delete every document, give [match_all]")
	}
	if err := c.reader.Err(); err != nil {
		return err
	}
	deleted, err := c.db.Index(c.index).DeleteByQuery(ctx, q)
	if err != nil {
		return err
	}
	c.metrics.written.Add(deleted)
	c.out.Object()
	c.took()
	c.out.Key("total").Int(deleted).Key("deleted").Int(deleted)
	c.out.Literal(`"timed_out":false,"batches":1,"version_conflicts":0,"noops":0,"failures":[]`).EndObject()
	return nil
}
