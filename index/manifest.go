package index

import (
	"math"

	"github.com/lucandra/lucandra/internal/segment"
	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/store"
)

// Limits on one index.
const (
	// maxDocuments counts deleted documents too, until they are merged away.
	maxDocuments = math.MaxInt32
	maxSegments  = 500
	// maxSchemaSize is the bytes that the names and types of all fields may take together.
	maxSchemaSize = 96 << 10
)

// With the limits above, these keep a manifest within store.MaxManifestSize.
const (
	maxTokens        = 512
	maxInlineSegment = 16 << 10
	maxInline        = 48 << 10
	maxRiding        = 8192 // deletions that are in no bitmap yet
)

// manifest is one version of an index. It does not change once it has been swapped in.
type manifest struct {
	version int64
	// exists is false before the first commit and after a drop.
	exists bool
	// fence never falls. An unlisted object whose candidates are all stamped at or below it is garbage.
	fence  int64
	raised int64 // when the fence last rose, in Unix ms
	// tokens identify the latest swaps. The last one made this version.
	tokens  []uint64
	schema  *schema.Schema
	entries []entry
}

// entry lists a segment.
type entry struct {
	segment.Info
	revision int64 // the version that first listed it
	commits  int64 // how many commits its documents came from

	// The deleted documents are those in the bitmap, if it has a size, and the riding ones.
	deleted int
	bitmap  segment.Blob
	riding  []uint32

	// Times in Unix ms, or 0 for never.
	firstHidden  int64 // when expiry first hides a document; tombstones are hidden from the start
	thirdLapsed  int64 // when a third of the documents have expired
	claimedUntil int64 // until when others leave it to the process that is merging it
}

func (e *entry) id() store.ObjectID { return e.Directory.Object }
func (e *entry) inline() bool       { return e.Inline != nil }

// liveSize estimates the bytes that a merge would keep.
func (e *entry) liveSize() int64 {
	return int64(float64(e.Size) * float64(e.Docs-e.deleted) / float64(e.Docs))
}

// nextStamp is the stamp of a candidate recorded now: a whole grace period passes before the fence
// has risen twice.
func (m *manifest) nextStamp() int64 { return m.fence + 2 }

// tokenOf returns the token of the swap that made a version, if the manifest still has it.
func (m *manifest) tokenOf(version int64) (token uint64, known bool) {
	back := m.version - version
	if back < 0 || back >= int64(len(m.tokens)) {
		return 0, false
	}
	return m.tokens[int64(len(m.tokens))-1-back], true
}

// objects returns the stored objects that the manifest lists.
func (m *manifest) objects() map[store.ObjectID]bool {
	listed := make(map[store.ObjectID]bool)
	for i := range m.entries {
		e := &m.entries[i]
		if !e.inline() {
			listed[e.id()] = true
		}
		if e.bitmap.Size > 0 {
			listed[e.bitmap.Object] = true
		}
	}
	return listed
}

func totalSize(entries []entry) (size int64) {
	for i := range entries {
		size += entries[i].Size
	}
	return size
}
