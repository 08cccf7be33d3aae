package server

import (
	"bytes"
	"context"
	"net/http"
	"slices"

	"github.com/lucandra/lucandra/internal/server/wire"
)

// lines walks a body of JSON lines.
type lines struct {
	rest   []byte
	number int
}

// next returns a line without the space around it, or false at the end.
func (l *lines) next() ([]byte, bool) {
	if len(l.rest) == 0 {
		return nil, false
	}
	var line []byte
	line, l.rest, _ = bytes.Cut(l.rest, []byte("\n"))
	l.number++
	return bytes.TrimSpace(line), true
}

// place adds the line's number to an error.
func (l *lines) place(err error) error {
	failure := explain(err)
	return wire.Errorf(failure.Status, failure.Type, "line %d: %s", l.number, failure.Reason)
}

// bulk refuses the whole request, before any write, if an action cannot be read. A document that
// cannot be written fails only its own action.
func (c *call) bulk(ctx context.Context) error {
	actions, err := c.readActions()
	if err != nil {
		return err
	}
	c.apply(ctx, actions)

	const answerSize = 200 // bytes of a typical item
	w := &c.out
	w.Bytes = slices.Grow(w.Bytes, answerSize*len(actions))
	w.Object().Key("errors").Bool(slices.ContainsFunc(actions, func(a action) bool { return a.err != nil }))
	c.took()
	w.Key("items").List()
	var serverFault error
	for i := range actions {
		a := &actions[i]
		if status := a.write(w.Object().Key(a.kind).Object()); status != 0 {
			w.Key("status").Int(status)
		} else if explain(a.err).Status >= http.StatusInternalServerError {
			serverFault = a.err
		}
		w.EndObject().EndObject()
	}
	w.EndList().EndObject()
	if serverFault != nil {
		c.Logger.ErrorContext(ctx, "bulk actions failed", "error", serverFault)
	}
	return nil
}

func (c *call) readActions() ([]action, error) {
	var actions []action
	body, index := lines{rest: c.body}, c.index
	for line, ok := body.next(); ok; line, ok = body.next() {
		if len(line) == 0 {
			continue
		}
		if len(actions) == maxBulkActions {
			return nil, wire.Invalid("[_bulk] takes at most %d actions; send them in smaller requests", maxBulkActions)
		}
		if len(actions) == cap(actions) {
			more := min(max(bytes.Count(body.rest, []byte("\n"))/2+1, len(actions)), maxBulkActions-len(actions))
			if err := c.reserve(more * bulkActionMemory); err != nil {
				return nil, err
			}
			actions = append(make([]action, 0, len(actions)+more), actions...)
		}
		a := c.readAction(c.reader.Line(line), index)
		if a.kind != deleteAction && c.reader.Err() == nil {
			if a.source, _ = body.next(); len(a.source) == 0 {
				return nil, body.place(wire.Invalid("the [%s] action needs its document on the next line", a.kind))
			}
			if a.kind == updateAction {
				a.update = readUpdate(c.reader.Line(a.source))
			}
		}
		if err := c.reader.Err(); err != nil {
			return nil, body.place(err)
		}
		actions, index = append(actions, a), a.index
	}
	if len(actions) == 0 {
		return nil, wire.Invalid("[_bulk] needs at least one action in its body")
	}
	return actions, nil
}

// readAction shares the string of the previous action's index when the name is the same.
func (c *call) readAction(line wire.Value, previousIndex string) action {
	options := line.Sole("action")
	a := action{index: c.index}
	for _, kind := range [...]string{indexAction, createAction, updateAction, deleteAction} {
		if options.Name() == kind {
			a.kind = kind
		}
	}
	if a.kind == "" {
		options.Failf("is not an action; use [index], [create], [update] or [delete]")
	}
	var given preconditions
	for m := range options.Members() {
		switch m.Name() {
		case "_index":
			if a.index = previousIndex; !m.Spells(previousIndex) {
				a.index = m.Text()
			}
		case "_id":
			if a.id = m.Text(); a.id == "" {
				m.Failf("is empty; leave it out to have one made")
			}
		default:
			a.readOption(m, &given)
		}
	}
	if a.index == "" {
		options.Failf("needs an [_index], as the path has none")
	}
	a.check(options, given)
	return a
}
