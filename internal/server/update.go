package server

import (
	"context"
	"errors"
	"net/http"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/internal/server/wire"
)

// partialUpdate is the body of an update.
type partialUpdate struct {
	doc []byte
	// upsert is the document to write if there is none, or nil.
	upsert     []byte
	detectNoop bool
}

func readUpdate(body wire.Value) *partialUpdate {
	u, docAsUpsert := &partialUpdate{detectNoop: true}, false
	object := func(v wire.Value) []byte {
		if !v.IsObject() {
			v.Failf("must be an object")
		}
		return v.Raw
	}
	for m := range body.Members() {
		switch m.Name() {
		case "doc":
			u.doc = object(m)
		case "upsert":
			u.upsert = object(m)
		case "doc_as_upsert":
			docAsUpsert = m.Bool()
		case "detect_noop":
			u.detectNoop = m.Bool()
		case "_source":
			m.OneOf("false")
		default:
			m.Refuse()
		}
	}
	if u.doc == nil {
		body.Failf("needs [doc], the fields to change")
	}
	if docAsUpsert {
		u.upsert = u.doc
	}
	return u
}

// planUpdate returns a write that applies only if the document is still as the snapshot has it.
// If there is nothing to write, it settles the action instead.
func (a *action) planUpdate(ctx context.Context, snapshot *lucandra.Snapshot) (op lucandra.Op, needed bool) {
	doc, err := snapshot.Get(ctx, a.id)
	absent := errors.Is(err, lucandra.ErrNotFound)
	switch {
	case absent && a.update.upsert == nil:
		a.err = wire.Errorf(http.StatusNotFound, "document_missing_exception", "[%.200s]: document missing", a.id)
	case err != nil && !absent:
		a.err = err
	case a.ifRevision != 0 && a.ifRevision != doc.Revision:
		a.settle(lucandra.Outcome{Err: lucandra.ErrConflict})
	case absent:
		op.ID, op.Source, op.If.Absent, a.version = a.id, a.update.upsert, true, 0
		return op, true
	default:
		merged, changed := wire.Merge(doc.Source, a.update.doc)
		if a.version = doc.Version; !changed && a.update.detectNoop {
			a.result, a.revision, a.err = "noop", doc.Revision, nil
			break
		}
		if a.version != 0 {
			a.version++ // An equal version would lose to the stored one.
		}
		op.Document, op.If.Revision = doc, doc.Revision
		op.Source, op.Version, op.Revision = merged, a.version, 0
		return op, true
	}
	return op, false
}

func isConflict(err error) bool { return err != nil && errors.Is(err, lucandra.ErrConflict) }
