package index

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/store"
)

// Create makes an empty index with these declared fields, or fails with ErrExists.
func (ix *Index) Create(ctx context.Context, fields map[string]schema.Type) error {
	_, err := ix.transact(ctx, func(e *edit) error {
		if e.next.exists {
			return fmt.Errorf("index %q %w", ix.name, ErrExists)
		}
		return e.declare(fields)
	})
	return err
}

// Declare gives fields their types, and creates the index if need be. It fails with ErrConflict if a
// field has another type, or has values that the type would have indexed differently.
func (ix *Index) Declare(ctx context.Context, fields map[string]schema.Type) error {
	_, err := ix.transact(ctx, func(e *edit) error { return e.declare(fields) })
	return err
}

// declare makes the index exist, with these declared fields and any that it has.
func (e *edit) declare(fields map[string]schema.Type) error {
	s, err := e.index.catalog.schemaOf(e.next, fields)
	if err == nil && (s != e.next.schema || !e.next.exists) {
		e.next.schema, e.next.exists, e.changed = s, true, true
	}
	return err
}

// learn adds the fields that new documents have.
func (e *edit) learn(seen *schema.Schema) error {
	s, err := mergeSchemas(e.next.schema, seen)
	if err == nil && s != e.next.schema {
		e.next.schema, e.changed = s, true
	}
	return err
}

// schemaOf returns the schema under which documents are written to an index, once fields are declared.
func (c *Catalog) schemaOf(m *manifest, fields map[string]schema.Type) (*schema.Schema, error) {
	switch {
	case len(fields) == 0 && m.exists:
		return m.schema, nil
	case len(fields) == 0:
		return c.defaults, nil
	case !m.exists:
		return c.redeclare(c.defaults, fields)
	}
	declared, err := c.redeclare(nil, fields)
	if err != nil {
		return nil, err
	}
	return mergeSchemas(m.schema, declared)
}

// redeclare returns a schema of only the declared fields of s, overridden by fields.
func (c *Catalog) redeclare(s *schema.Schema, fields map[string]schema.Type) (*schema.Schema, error) {
	types := declaredTypes(s)
	maps.Copy(types, fields)
	list := make([]schema.Field, 0, len(types))
	for name, declared := range types {
		if declared != schema.Inferred {
			list = append(list, schema.Field{Name: name, Type: declared})
		}
	}
	made, err := schema.New(list, c.options.Analyzers)
	if err != nil {
		return nil, err
	}
	return made, checkSchemaSize(made)
}

func declaredTypes(s *schema.Schema) map[string]schema.Type {
	types := map[string]schema.Type{}
	for _, f := range s.Fields() {
		if f.Type != schema.Inferred {
			types[f.Name] = f.Type
		}
	}
	return types
}

// indexAlike reports whether documents get the same terms under both schemas.
func indexAlike(a, b *schema.Schema) bool {
	return a == b || maps.Equal(declaredTypes(a), declaredTypes(b))
}

func mergeSchemas(ours, theirs *schema.Schema) (*schema.Schema, error) {
	merged, err := ours.Merge(theirs)
	switch {
	case errors.Is(err, schema.ErrConflict):
		return nil, marked{err, ErrConflict}
	case err != nil || merged == ours:
		return merged, err
	}
	return merged, checkSchemaSize(merged)
}

func checkSchemaSize(s *schema.Schema) error {
	if size := len(appendSchema(nil, s)); size > maxSchemaSize {
		return marked{fmt.Errorf(`the names of an index's fields can take %d bytes in all, and these take %d; declare the object whose member names vary as "stored"`,
			maxSchemaSize, size), store.ErrLimit}
	}
	return nil
}
