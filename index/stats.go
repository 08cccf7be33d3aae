package index

import (
	"context"

	"github.com/lucandra/lucandra/internal/segment"
	"github.com/lucandra/lucandra/schema"
)

// Stats describes an index at one version.
type Stats struct {
	Exists  bool
	Version int64
	// Documents are visible. Deleted ones, expired ones included, take space until they are merged away.
	Documents, Deleted int
	// Size is the bytes of the listed segments and deletions, for one replica.
	Size     int64
	Fields   []FieldStats
	Segments []SegmentStats
}

// FieldStats describes a field.
type FieldStats struct {
	schema.Field
	// Documents have a value in the field. Deleted ones count, and where an inferred field has values
	// of several kinds, only the most common kind of each segment does.
	Documents int
}

// SegmentStats describes a segment.
type SegmentStats struct {
	ID                 string
	Documents, Deleted int
	Size               int64
	// Inline segments are kept inside the manifest.
	Inline bool
}

// Stats describes the index as a Reader would see it.
func (ix *Index) Stats(ctx context.Context) (stats Stats, err error) {
	_, err = ix.Read(ctx, func(r *Reader) (err error) {
		stats, err = r.Stats(ctx)
		return err
	})
	return stats, err
}

// Stats describes the snapshot.
func (r *Reader) Stats(ctx context.Context) (Stats, error) {
	stats := Stats{Exists: r.Exists(), Version: r.Version()}
	f, now, holders := segment.NewFetch(ctx, r.source), r.Now(), map[string]int{}
	for _, s := range r.segments {
		_, visible, err := s.Visible(f, now)
		if err != nil {
			return Stats{}, r.Explain(err)
		}
		one := SegmentStats{
			ID: s.entry.id().String(), Documents: visible, Deleted: s.entry.Docs - visible,
			Size: s.entry.Size + int64(s.entry.bitmap.Size), Inline: s.entry.inline(),
		}
		stats.Segments = append(stats.Segments, one)
		stats.Documents, stats.Deleted, stats.Size = stats.Documents+one.Documents, stats.Deleted+one.Deleted, stats.Size+one.Size
		most := map[string]int{}
		for _, field := range s.Fields() {
			most[field.Name] = max(most[field.Name], field.Docs)
		}
		for name, docs := range most {
			holders[name] += docs
		}
	}
	for _, field := range r.Schema().Fields() {
		stats.Fields = append(stats.Fields, FieldStats{field, holders[field.Name]})
	}
	return stats, nil
}
