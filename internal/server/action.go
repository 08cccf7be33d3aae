package server

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/binary"
	"net/http"
	"time"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/internal/server/wire"
	"github.com/lucandra/lucandra/schema"
)

// The kinds of action, as _bulk names them.
const (
	indexAction  = "index"
	createAction = "create"
	updateAction = "update"
	deleteAction = "delete"
)

// action is one write to one document, and then its result.
type action struct {
	kind, index, id string
	source          []byte
	// ifRevision and version are 0 unless the caller gave them.
	ifRevision, version int64
	update              *partialUpdate

	result   string
	revision int64
	err      error
}

// preconditions gathers the options of an action that are only valid together.
type preconditions struct{ seqNo, term, version, external bool }

// readOption reads a parameter of a single write, or a member of a bulk action.
func (a *action) readOption(v wire.Value, given *preconditions) {
	switch v.Name() {
	case "if_seq_no":
		a.ifRevision, given.seqNo = v.Int64(), true
	case "if_primary_term":
		v.OneOf("1")
		given.term = true
	case "version":
		a.version, given.version = v.Int64(), true
	case "version_type":
		given.external = v.OneOf("internal", "external") == "external"
	case "retry_on_conflict":
		if v.Int(); a.kind != updateAction {
			v.Failf("applies only to an update")
		}
	default:
		v.Refuse()
	}
}

// check refuses an action whose options do not go together. Place names it in the error.
func (a *action) check(place wire.Value, given preconditions) {
	switch {
	case a.id == "" && (a.kind == updateAction || a.kind == deleteAction || given != preconditions{}):
		place.Failf("needs an [_id]")
	case given.seqNo != given.term:
		place.Failf("needs [if_seq_no] and [if_primary_term] together")
	case given.version != given.external:
		place.Failf("needs [version] and a [version_type] of [external] together; to write only if unchanged, use [if_seq_no]")
	case given.seqNo && a.ifRevision == 0, given.version && a.version == 0:
		place.Failf("has an [if_seq_no] or [version] of 0, but they start at 1")
	case given.version && (given.seqNo || a.kind == updateAction), a.kind == createAction && (given.seqNo || given.version):
		place.Failf("cannot combine [%s] with these [version] or [if_seq_no] options", a.kind)
	}
	if a.id == "" {
		a.id = newID()
	}
}

// orderedBase64 sorts as the bytes that it encodes do, and is safe in a URL.
var orderedBase64 = base64.NewEncoding("-0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz")

// newID starts with the time, so that the ids of one request are neighbours in the index. It counts
// down, so that a scroll, which goes up through the ids, is not fed by its own writes for ever.
func newID() string {
	var id [15]byte
	binary.BigEndian.PutUint64(id[:], ^uint64(time.Now().UnixMilli())<<20)
	_, _ = rand.Read(id[5:]) // It never fails.
	var text [20]byte
	orderedBase64.Encode(text[:], id[:])
	return string(text[:])
}

// op returns the library's operation for any action but an update.
func (a *action) op() lucandra.Op {
	op := lucandra.Op{Document: schema.Document{ID: a.id, Source: a.source, Version: a.version}, Delete: a.kind == deleteAction}
	op.If.Absent, op.If.Revision = a.kind == createAction, a.ifRevision
	return op
}

func (a *action) settle(outcome lucandra.Outcome) {
	a.revision, a.err = outcome.Revision, outcome.Err
	switch {
	case outcome.Stale:
		a.err = a.conflict("its version is at or above the one given")
	case isConflict(outcome.Err) && a.kind == createAction:
		a.err = a.conflict("document already exists")
	case isConflict(outcome.Err):
		a.err = a.conflict("it has changed since it was read")
	case a.kind == deleteAction && outcome.Existed:
		a.result = "deleted"
	case a.kind == deleteAction:
		a.result = "not_found"
	case outcome.Existed:
		a.result = "updated"
	default:
		a.result = "created"
	}
}

func (a *action) conflict(why string) error {
	return wire.Errorf(http.StatusConflict, "version_conflict_engine_exception", "[%.200s]: version conflict, %s", a.id, why)
}

// write adds the action's result to an open object, and returns its status unless it failed.
func (a *action) write(w *wire.Writer) (status int) {
	w.Key("_index").String(a.index).Key("_id").String(a.id)
	if a.err != nil {
		explain(a.err).Write(w)
		return 0
	}
	writeVersions(w, a.version, a.revision)
	w.Key("result").String(a.result).Literal(writeShards)
	switch a.result {
	case "created":
		return http.StatusCreated
	case "not_found":
		return http.StatusNotFound
	}
	return http.StatusOK
}
