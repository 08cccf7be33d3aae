package tabletest

import (
	"bytes"
	"testing"

	"github.com/lucandra/lucandra"
)

// NewIndex returns an empty index in memory.
func NewIndex(t testing.TB) *lucandra.Index {
	t.Helper()
	db, err := lucandra.Open(t.Context(), "memory:")
	Must(t, err)
	t.Cleanup(func() { Must(t, db.Close()) })
	return db.Index("test")
}

// Documents returns all of an index's documents by id.
func Documents(t testing.TB, ix *lucandra.Index) map[string]lucandra.Document {
	t.Helper()
	snapshot, err := ix.Snapshot(t.Context())
	Must(t, err)
	docs := map[string]lucandra.Document{}
	for doc, err := range snapshot.Documents(t.Context(), nil) {
		Must(t, err)
		doc.Source = bytes.Clone(doc.Source)
		docs[doc.ID] = doc
	}
	return docs
}
