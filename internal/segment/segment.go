// Package segment builds, reads and merges the immutable pieces of an index.
//
// A segment is a directory and the streams that it lists. A stream is cut into checksummed rows of
// 32 KiB, or embedded in the directory if it is short. An inline segment embeds every stream, so its
// directory is all there is. Numbers are varints, and lists of them are kernel.AppendPacked.
//
//	directory  docs, documents stream, document blocks (docs, bytes)...,
//	           three attribute streams, field...
//	field      name, kind, derived?, docs, terms, tokens,
//	           streams: terms, postings, positions, values (lengths or column), layout,
//	           term blocks (first term, terms, bytes in each of the first three streams)...
//	stream     size<<1 | 0, bytes    or    size<<1 | 1, (row number's rise, key's term)...
//
// The file that reads a stream describes it. Rows are decoded once, into forms made for searching,
// which live in the cache.
package segment

import (
	"math"

	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/store"
)

// Limits on one segment, and so on the sums over the inputs of a merge.
const (
	MaxDocs   = 1 << 27
	MaxTokens = 1 << 31
)

// Info is what a manifest keeps of a segment.
type Info struct {
	// Directory.Object is the segment's id, even when it is inline.
	Directory Blob
	// Inline is the whole of a segment that has no rows.
	Inline []byte
	Docs   int
	Size   int64
	// Tokens is the number of positions in the longest field.
	Tokens int64
}

// Segment is an open directory. It is safe for concurrent use, each goroutine with its own Fetch.
type Segment struct {
	info       Info
	documents  stream
	blocks     []blockStart // with one more, for the end
	attributes [attributeCount]stream
	fields     []*Field
	byName     map[string]*[kindCount]*Field
	ids        *Field
}

const kindCount = int(schema.KindBool) + 1

// Open returns the segments, in one round trip for all that are not cached.
func Open(f *Fetch, infos []Info) ([]*Segment, error) {
	for _, info := range infos {
		if info.Inline == nil && !f.has(pieceKey(info.Directory.Object, directoryPiece, 0, 0)) {
			f.WantBlob(info.Directory)
		}
	}
	segments := make([]*Segment, len(infos))
	for i, info := range infos {
		var err error
		segments[i], err = cached(f, pieceKey(info.Directory.Object, directoryPiece, 0, 0), func() (*Segment, int64, error) {
			return readDirectory(f, info)
		})
		if err != nil {
			return nil, err
		}
	}
	return segments, nil
}

func readDirectory(f *Fetch, info Info) (*Segment, int64, error) {
	data := info.Inline
	if data == nil {
		var err error
		if data, err = f.Blob(info.Directory); err != nil {
			return nil, 0, err
		}
	}
	s, size, ok := parseDirectory(data, info.Directory.Object, info.Docs)
	if !ok {
		return nil, 0, f.corrupt(info.Directory.Object, "directory")
	}
	s.info = info
	return s, size, nil
}

func parseDirectory(data []byte, object store.ObjectID, docs int) (s *Segment, size int64, ok bool) {
	d := &decoder{data: data}
	s = &Segment{byName: map[string]*[kindCount]*Field{}}
	if d.int(MaxDocs) != docs {
		return nil, 0, false
	}
	s.documents = d.stream(object, documentsStream)
	s.documents.transient = true
	s.blocks = make([]blockStart, d.count()+1)
	for i := range s.blocks[1:] {
		s.blocks[i+1] = blockStart{s.blocks[i].doc + d.int(documentBlockSize), s.blocks[i].offset + d.int(math.MaxInt32)}
	}
	if s.blocks[len(s.blocks)-1] != (blockStart{docs, s.documents.size}) {
		return nil, 0, false
	}
	for a := range s.attributes {
		s.attributes[a] = d.stream(object, attributeStream)
	}
	size = int64(512 + len(data) + 16*len(s.blocks) + 24*len(s.documents.rows))
	for len(d.data) > 0 && len(s.fields) <= (schema.MaxFields+2)*kindCount {
		fd := d.field(object, len(s.fields), docs)
		if s.byName[fd.Name] == nil {
			s.byName[fd.Name] = new([kindCount]*Field)
		}
		s.byName[fd.Name][fd.Kind] = fd
		s.fields = append(s.fields, fd)
		size += fd.memory()
	}
	s.ids = s.Field(schema.IDField, schema.KindWhole)
	return s, size, d.done()
}

// Docs returns the number of documents, hidden ones included.
func (s *Segment) Docs() int { return s.info.Docs }

// Info returns what the segment was opened with.
func (s *Segment) Info() Info { return s.info }

// Fields returns every field, once for each kind of value that it has.
func (s *Segment) Fields() []*Field { return s.fields }

// Field returns the values of one kind in a field, or nil if no document has any.
func (s *Segment) Field(name string, kind schema.Kind) *Field {
	if kinds := s.byName[name]; kinds != nil {
		return kinds[kind]
	}
	return nil
}

func (s *Segment) object() store.ObjectID { return s.info.Directory.Object }
