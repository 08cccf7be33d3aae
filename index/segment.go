package index

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/lucandra/lucandra/internal/segment"
)

// Segment is a segment as one snapshot sees it.
type Segment struct {
	*segment.Segment
	// Base is the number, within the snapshot, of the segment's first document.
	Base uint32

	entry  *entry
	reader *Reader
	// Spilled is the stored bitmap, dead adds the riding deletions, and undeleted is the rest.
	spilled, dead, undeleted bitmap
	view                     atomic.Pointer[view]
	// timeless makes expired documents visible, for a delete.
	timeless bool
}

// inherit takes what still holds from the same segment in another snapshot, if there is one.
func (s *Segment) inherit(other *Segment) {
	if other == nil {
		return
	}
	s.Segment = other.Segment
	if other.entry.bitmap != s.entry.bitmap {
		return
	}
	s.spilled = other.spilled
	if slices.Equal(other.entry.riding, s.entry.riding) {
		s.dead, s.undeleted = other.dead, other.undeleted
		s.view.Store(other.view.Load())
	}
}

func (s *Segment) lacksBitmap() bool { return s.entry.bitmap.Size > 0 && s.spilled == nil }

func (s *Segment) readDeletions(f *segment.Fetch) error {
	if s.lacksBitmap() {
		data, err := f.Blob(s.entry.bitmap)
		if err != nil {
			return err
		}
		s.spilled = bitmapOf(data)
	}
	if s.dead != nil || s.entry.deleted == 0 {
		return nil
	}
	s.dead = copyOf(s.spilled, s.entry.Docs)
	for _, doc := range s.entry.riding {
		s.dead.add(doc)
	}
	s.undeleted = s.dead.complement(s.entry.Docs)
	if deleted := s.entry.Docs - s.undeleted.count(); deleted != s.entry.deleted {
		return s.damaged("has %d deletions where the manifest counts %d", deleted, s.entry.deleted)
	}
	return nil
}

func (s *Segment) damaged(format string, args ...any) error {
	return fmt.Errorf("%w: segment %s of %q %s", ErrCorrupt, s.entry.id(), s.reader.index.name, fmt.Sprintf(format, args...))
}

// size estimates the memory that the snapshot keeps alive for the segment.
func (s *Segment) size() int64 {
	size := segmentOverhead*(1+len(s.Fields())) + 2*s.entry.Directory.Size + 8*(len(s.spilled)+len(s.dead)+len(s.undeleted))
	if s.entry.firstHidden != 0 {
		size += 8 * words(s.entry.Docs)
	}
	return int64(size)
}
