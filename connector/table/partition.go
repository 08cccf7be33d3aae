package table

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/lucandra/lucandra/schema"
)

// SharesValues reports whether a change to one document can alter others: those of a partition all show
// its static columns.
func (t *Table) SharesValues() bool {
	return t.firstStatic < t.firstRegular && t.identity > t.firstClustering
}

// StaticID returns the id of the document that a change's partition is while it has only static values.
func (t *Table) StaticID(change *Change) (string, error) {
	key := make([]cell, t.identity)
	copy(key, change.key[:t.firstClustering])
	id, err := t.appendID(nil, key)
	return string(id), err
}

// Partition yields the documents of a change's partition, as Scan would.
func (t *Table) Partition(ctx context.Context, change *Change) iter.Seq2[schema.Document, error] {
	return func(yield func(schema.Document, error) bool) {
		more := true
		documents := assembler{table: t, emit: func(id, source []byte, expires time.Time) {
			more = more && yield(t.document(t.Name(), string(id), source, expires))
		}}
		pages := pager{table: t, row: func(cells []cell, now time.Time) error {
			if !more {
				return errEnough
			}
			return documents.add(cells, now)
		}}
		if err := pages.read(ctx, t.where("SELECT "+t.selection, change.key[:t.firstClustering])); err == nil {
			documents.flush()
		} else if more {
			yield(schema.Document{}, t.classify(change.ID, err))
		}
	}
}

// errEnough ends a read before its last row.
var errEnough = errors.New("enough rows")
