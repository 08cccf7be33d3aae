package table

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/schema"
)

// LoadOptions configure Load. The zero value gives the defaults.
type LoadOptions struct {
	// Sync also removes the table's documents whose rows are gone.
	Sync bool
	// Fields take the place of the types that the columns choose.
	Fields map[string]schema.Type
	// Threads, Memory and OnBad are those of lucandra.WriterOptions.
	Threads int
	Memory  int64
	OnBad   func(error) error
	// Progress is called now and then with the number of documents read. It may be nil.
	Progress func(documents int64)
}

const progressStep = 1024

// Load scans the table into an index, in one commit that is published only after a complete scan.
// It neither replaces nor removes a document that was written after it began.
func (t *Table) Load(ctx context.Context, ix *lucandra.Index, options LoadOptions) (lucandra.Summary, error) {
	settings := lucandra.WriterOptions{Threads: options.Threads, Memory: options.Memory, OnBad: options.OnBad, Fields: options.Fields}
	if err := t.Configure(ctx, ix, &settings, options.Sync); err != nil {
		return lucandra.Summary{}, err
	}
	w, err := ix.Writer(ctx, settings)
	if err != nil {
		return lucandra.Summary{}, err
	}
	defer w.Abort()
	var read int64
	for doc, err := range t.Scan(ctx) {
		if err == nil {
			err = w.Add(doc)
		} else if _, bad := errors.AsType[*schema.DocumentError](err); bad {
			err = w.Reject(err)
		}
		if err != nil {
			return lucandra.Summary{}, err
		}
		if read++; read%progressStep == 0 && options.Progress != nil {
			options.Progress(read)
		}
	}
	return w.Commit(ctx)
}

// Configure prepares the options of a writer that will be given a Scan, as Load does. Call it before the
// scan begins.
func (t *Table) Configure(ctx context.Context, ix *lucandra.Index, options *lucandra.WriterOptions, sync bool) error {
	if sync && options.OnBad != nil {
		return errors.New("a sync cannot skip bad rows, whose documents it would remove as if the rows were gone")
	}
	before, err := ix.Snapshot(ctx)
	if err != nil {
		return err
	}
	options.Fields, options.IfNotAfter = t.Fields(before.Schema(), options.Fields), cmp.Or(before.Version(), -1)
	if sync {
		options.Sync = t.Name()
	}
	return nil
}

// Fields returns the field types to declare in an index that has a schema, which may be nil. They are
// the given ones, and those that the column types choose for the fields that are new.
func (t *Table) Fields(existing *schema.Schema, given map[string]schema.Type) map[string]schema.Type {
	fields := map[string]schema.Type{}
	for i, c := range t.columns {
		if t.isField(i) && c.name != schema.IDField && c.name != schema.OriginField {
			c.typ.DeclareFields(fields, c.name)
		}
	}
	settled := slices.Clone(existing.Fields())
	for name, typ := range given {
		settled = append(settled, schema.Field{Name: name, Type: typ})
	}
	maps.DeleteFunc(fields, func(name string, _ schema.Type) bool {
		return slices.ContainsFunc(settled, func(f schema.Field) bool {
			return f.Name == name || strings.HasPrefix(f.Name, name+".") || f.Type == schema.Stored && strings.HasPrefix(name, f.Name+".")
		})
	})
	maps.Copy(fields, given)
	return fields
}
