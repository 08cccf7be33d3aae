package server

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/internal/server/dsl"
	"github.com/lucandra/lucandra/internal/server/wire"
)

// lookup is one document that a request asks for.
type lookup struct {
	index, id string
	source    wire.SourceFilter
}

// fetch returns a document with a nil Source if there is none.
func (c *call) fetch(ctx context.Context, snapshot *lucandra.Snapshot, id string) (lucandra.Document, error) {
	doc, err := snapshot.Get(ctx, id)
	if errors.Is(err, lucandra.ErrNotFound) {
		return lucandra.Document{}, nil
	}
	return doc, cmp.Or(err, c.reserve(2*len(doc.Source)))
}

func (c *call) fetchOne(ctx context.Context) (lookup, lucandra.Document, error) {
	wanted := lookup{c.index, c.id, dsl.SourceFilter(wire.SourceFilter{}, c.parameter)}
	if err := c.reader.Err(); err != nil {
		return wanted, lucandra.Document{}, err
	}
	snapshot, err := c.snapshot(ctx, c.index)
	if err != nil {
		return wanted, lucandra.Document{}, err
	}
	doc, err := c.fetch(ctx, snapshot, c.id)
	return wanted, doc, err
}

func (c *call) get(ctx context.Context) error {
	wanted, doc, err := c.fetchOne(ctx)
	if err != nil {
		return err
	}
	if doc.Source == nil {
		c.status = http.StatusNotFound
	}
	wanted.write(&c.out, doc, nil)
	return nil
}

func (c *call) getSource(ctx context.Context) error {
	wanted, doc, err := c.fetchOne(ctx)
	if err != nil {
		return err
	}
	if doc.Source == nil {
		return wire.Errorf(http.StatusNotFound, "resource_not_found_exception", "no document [%.200s] in [%s]", c.id, c.index)
	}
	wanted.source.WriteValue(&c.out, doc.Source)
	return nil
}

func (l *lookup) write(w *wire.Writer, doc lucandra.Document, err error) {
	w.Object().Key("_index").String(l.index).Key("_id").String(l.id)
	switch {
	case err != nil:
		explain(err).Write(w)
	case doc.Source == nil:
		w.Key("found").Bool(false)
	default:
		writeVersions(w, doc.Version, doc.Revision)
		l.source.Write(w.Key("found").Bool(true), doc.Source)
	}
	w.EndObject()
}

// writeVersions gives the revision as the sequence number, and as the version too unless the
// document has an external one.
func writeVersions(w *wire.Writer, version, revision int64) {
	w.Key("_version").Int64(cmp.Or(version, revision)).Key("_seq_no").Int64(revision).Literal(`"_primary_term":1`)
}

func (c *call) multiGet(ctx context.Context) error {
	wanted := c.readLookups()
	if err := c.reader.Err(); err != nil {
		return err
	}
	type opened struct {
		snapshot *lucandra.Snapshot
		err      error
	}
	indexes := map[string]opened{}
	c.out.Object().Key("docs").List()
	for _, l := range wanted {
		index, ok := indexes[l.index]
		if !ok {
			index.snapshot, index.err = c.snapshot(ctx, l.index)
			indexes[l.index] = index
		}
		var doc lucandra.Document
		if index.err == nil {
			var err error
			if doc, err = c.fetch(ctx, index.snapshot, l.id); err != nil {
				return err
			}
		}
		l.write(&c.out, doc, index.err)
	}
	c.out.EndList().EndObject()
	return nil
}

func (c *call) readLookups() (wanted []lookup) {
	body, shared := c.requiredBody(), lookup{index: c.index, source: dsl.SourceFilter(wire.SourceFilter{}, c.parameter)}
	for list := range body.Members() {
		if name := list.Name(); name != "ids" && name != "docs" {
			list.Refuse()
		}
		for element := range list.Elements() {
			l := shared
			if list.Name() == "ids" {
				l.id = element.Text()
			} else {
				l.read(element)
			}
			if l.index == "" || l.id == "" {
				list.Failf("needs an [_id] for each document, and an [_index] unless the path has one")
			}
			if wanted = append(wanted, l); len(wanted) > maxGets {
				list.Failf("can ask for at most %d documents", maxGets)
			}
		}
	}
	if len(wanted) == 0 {
		body.Failf("needs [ids] or [docs]")
	}
	return wanted
}

func (l *lookup) read(v wire.Value) {
	for m := range v.Members() {
		switch m.Name() {
		case "_index":
			l.index = m.Text()
		case "_id":
			l.id = m.Text()
		case "_source":
			l.source = wire.SourceFilter{}
			l.source.Read(m)
		default:
			m.Refuse()
		}
	}
}
