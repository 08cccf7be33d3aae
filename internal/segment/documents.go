package segment

import (
	"bytes"
	"fmt"
	"sort"

	"github.com/lucandra/lucandra/internal/cache"
	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/store"
)

// The documents stream is a run of compressed blocks, which the directory lists.
//
//	block   record...
//	record  id, origin, source: each a length and bytes. A tombstone's source is empty.

const (
	documentsStream   = "documents"
	documentBlockSize = 32 << 10
	maxBlockSize      = 2*schema.MaxDocumentSize + documentBlockSize
)

type blockStart struct{ doc, offset int }

type documentBlock struct {
	object store.ObjectID
	first  int
	data   []byte
	starts []uint32 // with one more, for the end
}

func (b *documentBlock) record(doc int) []byte {
	return b.data[b.starts[doc-b.first]:b.starts[doc-b.first+1]]
}

func (d *decoder) record() (id, origin, source []byte) {
	return d.bytes(d.int(maxBlockSize)), d.bytes(d.int(maxBlockSize)), d.bytes(d.int(maxBlockSize))
}

func (s *Segment) blockOf(doc uint32) int {
	return sort.Search(len(s.blocks), func(i int) bool { return s.blocks[i].doc > int(doc) }) - 1
}

func (s *Segment) blockSpan(block int) span {
	return span{s.blocks[block].offset, s.blocks[block+1].offset}
}

// WantDocument adds a document to the next round trip.
func (s *Segment) WantDocument(f *Fetch, doc uint32) {
	if int(doc) >= s.Docs() || f.has(s.recordKey(doc)) {
		return
	}
	if block := s.blockOf(doc); !f.has(pieceKey(s.object(), documentsPiece, 0, block)) {
		f.want(&s.documents, s.blockSpan(block))
	}
}

func (s *Segment) recordKey(doc uint32) cache.Key {
	return pieceKey(s.object(), recordPiece, 0, int(doc))
}

// Document returns a document's ID, Origin and Source, which is the caller's. A tombstone has none.
func (s *Segment) Document(f *Fetch, doc uint32) (schema.Document, error) {
	record, err := s.record(f, doc)
	if err != nil {
		return schema.Document{}, err
	}
	d := decoder{data: record}
	id, origin, source := d.record()
	document := schema.Document{ID: string(id), Origin: string(origin)}
	if len(source) > 0 {
		document.Source = bytes.Clone(source)
	}
	return document, nil
}

// record caches the one document, which is far more likely to be wanted again than its neighbours.
func (s *Segment) record(f *Fetch, doc uint32) ([]byte, error) {
	if f.scanning() {
		return s.readRecord(f, doc)
	}
	return cached(f, s.recordKey(doc), func() ([]byte, int64, error) {
		record, err := s.readRecord(f, doc)
		return bytes.Clone(record), int64(len(record)), err
	})
}

func (s *Segment) readRecord(f *Fetch, doc uint32) ([]byte, error) {
	if b := f.block; b != nil && b.object == s.object() && b.first <= int(doc) && int(doc) < b.first+len(b.starts)-1 {
		return b.record(int(doc)), nil
	}
	if int(doc) >= s.Docs() {
		return nil, fmt.Errorf("segment %s has no document %d", s.object(), doc)
	}
	number := s.blockOf(doc)
	key := pieceKey(s.object(), documentsPiece, 0, number)
	block, ok := lookup[*documentBlock](f, key)
	if !ok {
		var err error
		if block, err = s.readBlock(f, number); err != nil {
			return nil, err
		}
		if !f.scanning() {
			f.source.Cache.PutMinor(key, block, int64(cap(block.data)+4*len(block.starts)))
		}
	}
	f.block = block
	return block.record(int(doc)), nil
}

func (s *Segment) readBlock(f *Fetch, number int) (*documentBlock, error) {
	compressed, err := f.read(&s.documents, s.blockSpan(number))
	if err != nil {
		return nil, err
	}
	data, ok := decompress(compressed)
	first := s.blocks[number].doc
	block := &documentBlock{object: s.object(), first: first, data: data, starts: make([]uint32, s.blocks[number+1].doc-first+1)}
	d := decoder{data: data}
	for i := range block.starts[1:] {
		d.record()
		block.starts[i+1] = uint32(len(data) - len(d.data))
	}
	if !ok || !d.done() {
		return nil, f.corrupt(s.object(), documentsStream)
	}
	return block, nil
}

// documentWriter gathers records into blocks.
type documentWriter struct {
	stream      streamWriter
	compressor  compressor
	pending     []byte
	pendingDocs int
	table       []byte
	blocks      int
}

func (w *documentWriter) add(doc *schema.Document) {
	w.makeRoom(len(doc.ID) + len(doc.Origin) + len(doc.Source) + 8)
	w.pending = appendString(appendString(appendString(w.pending, doc.ID), doc.Origin), doc.Source)
}

func (w *documentWriter) addRecord(record []byte) {
	w.makeRoom(len(record))
	w.pending = append(w.pending, record...)
}

func (w *documentWriter) makeRoom(size int) {
	if len(w.pending)+size > documentBlockSize {
		w.flush()
	}
	w.pendingDocs++
}

func (w *documentWriter) flush() {
	if w.pendingDocs > 0 {
		w.addBlock(w.compressor.compress(w.pending), w.pendingDocs)
		w.pending, w.pendingDocs = w.pending[:0], 0
	}
}

func (w *documentWriter) addBlock(compressed []byte, docs int) {
	w.stream.write(compressed)
	w.table = appendInt(appendInt(w.table, docs), len(compressed))
	w.blocks++
}
