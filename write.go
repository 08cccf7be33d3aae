package lucandra

import (
	"context"
	"fmt"
	"time"

	"github.com/lucandra/lucandra/index"
	"github.com/lucandra/lucandra/query"
	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/search"
)

// WriteOption qualifies a Put.
type WriteOption func(*Op)

// IfAbsent makes a Put fail with ErrConflict if a document has the id.
func IfAbsent() WriteOption { return func(op *Op) { op.If.Absent = true } }

// IfRevision makes a Put fail with ErrConflict unless the document still has the Revision that Get
// gave. Revision 0 is that of a document that Get did not find, and so means IfAbsent.
func IfRevision(revision int64) WriteOption {
	if revision == 0 {
		return IfAbsent()
	}
	return func(op *Op) { op.If.Revision = revision }
}

// WithVersion makes a Put do nothing if the id has had this version or a higher one.
func WithVersion(version int64) WriteOption { return func(op *Op) { op.Version = version } }

// ExpiresAt hides the document from every search, count and Get from that time on.
func ExpiresAt(t time.Time) WriteOption { return func(op *Op) { op.Expires = t } }

// Put stores a struct, a map or a JSON object under an id, in place of any document that has it.
func (ix *Index) Put(ctx context.Context, id string, value any, options ...WriteOption) error {
	source, err := ix.db.codecs.Marshal(value)
	if err != nil {
		return &schema.DocumentError{ID: id, Err: err}
	}
	op := Op{Document: Document{ID: id, Source: source}}
	for _, option := range options {
		option(&op)
	}
	_, err = ix.index.Apply(ctx, op)
	return err
}

// Delete removes documents in one commit, and returns how many there were.
func (ix *Index) Delete(ctx context.Context, ids ...string) (deleted int, err error) {
	ops := make([]Op, 0, len(ids))
	for _, id := range ids {
		if schema.CheckID(id) == nil { // No document has any other.
			ops = append(ops, Op{Document: Document{ID: id}, Delete: true})
		}
	}
	outcomes, err := ix.index.Apply(ctx, ops...)
	for _, outcome := range outcomes {
		if outcome.Existed {
			deleted++
		}
	}
	return deleted, err
}

// DeleteByQuery removes, in one commit, the documents that match at that commit. It refuses a nil
// query, and one on a field that no document has: negated, such a slip would match everything.
// Expired matches are removed too, but not counted.
func (ix *Index) DeleteByQuery(ctx context.Context, q query.Query, defaultFields ...string) (deleted int, err error) {
	if q == nil {
		return 0, fmt.Errorf("%w: no query says what to delete; query.All{} deletes everything", search.ErrBadRequest)
	}
	return ix.index.DeleteSelected(ctx, func(ctx context.Context, r *index.Reader, yield func(*index.Segment, []uint32) error) error {
		if len(r.Segments()) == 0 {
			return query.Check(q)
		}
		searcher := search.New(r, ix.db.codecs)
		named := query.Bool{Should: []query.Query{q}}
		for _, field := range defaultFields {
			named.Should = append(named.Should, query.Exists{Field: field})
		}
		if unknown := searcher.UnknownFields(named); len(unknown) > 0 {
			return refuseUnknown(unknown[0])
		}
		return searcher.Matches(ctx, q, defaultFields, yield)
	})
}

func refuseUnknown(field search.UnknownField) error {
	advice := ""
	if field.Nearest != "" {
		advice = fmt.Sprintf("; did you mean %q?", field.Nearest)
	}
	return fmt.Errorf("%w: no document has the field %q, so nothing was deleted%s", search.ErrBadRequest, field.Name, advice)
}

// Apply commits ops in order, all or none. If one fails, its error is also the error of the call.
func (ix *Index) Apply(ctx context.Context, ops ...Op) ([]Outcome, error) {
	return ix.index.Apply(ctx, ops...)
}

// ApplyEach commits, in order and in one commit, the ops that do not fail. Its error is that of the
// commit; each op's own is in its Outcome.
func (ix *Index) ApplyEach(ctx context.Context, ops ...Op) ([]Outcome, error) {
	return ix.index.ApplyEach(ctx, ops...)
}

// Writer starts a load of any size, which is one commit. The context governs all of its work.
func (ix *Index) Writer(ctx context.Context, options WriterOptions) (*Writer, error) {
	return ix.index.Writer(ctx, options)
}
