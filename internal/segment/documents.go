package segment

import (
	"bytes"
	"fmt"
	"sort"

	"github.com/lucandra/lucandra/schema"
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
	segment *Segment // only in a Fetch's own copy
	first   int
	data    []byte
	starts  []uint32 // with one more, for the end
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
	if block := s.blockOf(doc); int(doc) < s.Docs() && !f.has(pieceKey(s.object(), documentsPiece, 0, block)) {
		f.want(&s.documents, s.blockSpan(block))
	}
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

func (s *Segment) record(f *Fetch, doc uint32) ([]byte, error) {
	if b := f.block; b != nil && b.segment == s && b.first <= int(doc) && int(doc) < b.first+len(b.starts)-1 {
		return b.record(int(doc)), nil
	}
	if int(doc) >= s.Docs() {
		return nil, fmt.Errorf("segment %s has no document %d", s.object(), doc)
	}
	number := s.blockOf(doc)
	read := func() (*documentBlock, int64, error) { return s.readBlock(f, number) }
	var block *documentBlock
	var err error
	if !f.scanning() {
		block, err = cached(f, pieceKey(s.object(), documentsPiece, 0, number), read)
	} else if block, _, err = read(); err == nil {
		block.segment, f.block = s, block
	}
	if err != nil {
		return nil, err
	}
	return block.record(int(doc)), nil
}

func (s *Segment) readBlock(f *Fetch, number int) (*documentBlock, int64, error) {
	compressed, err := f.read(&s.documents, s.blockSpan(number))
	if err != nil {
		return nil, 0, err
	}
	data, ok := decompress(compressed)
	first := s.blocks[number].doc
	block := &documentBlock{first: first, data: data, starts: make([]uint32, s.blocks[number+1].doc-first+1)}
	d := decoder{data: data}
	for i := range block.starts[1:] {
		d.record()
		block.starts[i+1] = uint32(len(data) - len(d.data))
	}
	if !ok || !d.done() {
		return nil, 0, f.corrupt(s.object(), documentsStream)
	}
	return block, int64(cap(data) + 4*len(block.starts)), nil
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
