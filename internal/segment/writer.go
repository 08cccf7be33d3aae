package segment

import (
	"bytes"
	"errors"

	"github.com/lucandra/lucandra/internal/bm25"
	"github.com/lucandra/lucandra/internal/kernel"
	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/store"
)

const (
	// A stream this short is not worth a row, until the directory has grown to embedBudget.
	embedLimit  = 2 << 10
	embedBudget = 128 << 10
)

var errTooLarge = errors.New("too many documents or tokens for one segment; use a smaller memory budget")

// writer writes one segment, for a flush and for a merge alike: first its documents and attributes,
// then one field after another, each a term at a time.
type writer struct {
	rows       *rowWriter // nil for an inline segment
	info       Info
	directory  []byte
	documents  documentWriter
	attributes [attributeCount]attributeWriter

	field   fieldWriter
	streams [streamCount]streamWriter
	column  columnWriter
	heads   headWriter
	head    []byte
	scratch [valuesStream][]byte
}

// fieldWriter is the state of the field being written.
type fieldWriter struct {
	name  string
	kind  schema.Kind
	words bool
	// hasHeads is set by the first common word.
	hasHeads bool
	shape    *shape
	Stats
	blocks     int
	blockTable []byte
	// The open block:
	terms    int
	starts   [valuesStream]int
	previous []byte
	firstDoc uint32
}

func (w *writer) start(out store.ObjectWriter, object store.ObjectID) {
	w.rows, w.info = nil, Info{Directory: Blob{Object: object}}
	if out != nil {
		w.rows = &rowWriter{out: out, object: object}
	}
	w.documents.stream.name, w.documents.stream.out = documentsStream, w.rows
}

func (w *writer) err() error {
	if w.rows == nil {
		return nil
	}
	return w.rows.err
}

func (w *writer) finishStream(s *streamWriter) {
	limit := embedLimit
	if len(w.directory) > embedBudget {
		limit = 64
	}
	w.directory = s.finish(w.directory, limit)
}

func (w *writer) finishDocuments(docs int) {
	w.info.Docs, w.directory = docs, appendInt(w.directory[:0], docs)
	w.documents.flush()
	w.finishStream(&w.documents.stream)
	w.directory = append(appendInt(w.directory, w.documents.blocks), w.documents.table...)
	w.documents.blocks, w.documents.table = 0, w.documents.table[:0]
	for a := range w.attributes {
		s := &w.streams[valuesStream]
		s.name, s.out = attributeStream, w.rows
		s.write(w.attributes[a].finish())
		w.finishStream(s)
	}
}

// startField needs the shape of a field of words, which finishField destroys.
func (w *writer) startField(name string, kind schema.Kind, s *shape) {
	w.field = fieldWriter{name: name, kind: kind, words: hasPositions(kind), shape: s, blockTable: w.field.blockTable[:0], previous: w.field.previous[:0]}
	for i := range w.streams {
		w.streams[i].name, w.streams[i].out = streamName(streamRoles[i], name), w.rows
	}
	if w.field.words {
		s.pad(w.info.Docs)
	} else {
		w.column.reset(w.info.Docs)
	}
}

// addTerm takes terms in order, each with at least one document. It destroys p.
func (w *writer) addTerm(term []byte, p *Postings) {
	fw, firstDoc := &w.field, p.Docs[0]
	if fw.Terms++; fw.words {
		fw.Tokens += int64(len(p.Positions))
	} else {
		fw.Tokens += int64(len(p.Docs))
		w.column.add(uint32(fw.Terms), p.Docs)
	}
	common := fw.words && len(p.Docs) > rareDocs
	if p.norms = p.norms[:0]; fw.words && !common {
		for _, doc := range p.Docs {
			p.norms = append(p.norms, uint32(bm25.Norm(fw.shape.lengths[doc])))
		}
	}
	if w.head = w.head[:0]; common {
		if !fw.hasHeads {
			w.heads.start(fw.shape.lengths)
		}
		w.head, fw.hasHeads = w.heads.appendHead(w.head, p), true
	}
	var postings, positions []byte
	if fw.words || len(p.Docs) > 1 {
		p.encode()
		postings = kernel.AppendPacked(kernel.AppendPacked(w.scratch[postingsStream][:0], p.Docs[1:]), p.Freqs)
		postings = append(kernel.AppendPacked(postings, p.norms), w.head...)
		positions = kernel.AppendPacked(w.scratch[positionsStream][:0], p.Positions)
		w.scratch[postingsStream], w.scratch[positionsStream] = postings, positions
	}

	blockSize := w.streams[postingsStream].size - fw.starts[postingsStream] + w.streams[positionsStream].size - fw.starts[positionsStream]
	if common || fw.terms == termsPerBlock || blockSize+len(postings)+len(positions) > blockBytes {
		w.closeBlock()
	}
	if fw.terms++; fw.terms == 1 {
		fw.blockTable = appendString(fw.blockTable, term)
		label := string(term[:min(len(term), labelSize)])
		for i := range fw.starts {
			w.streams[i].label = label
		}
	}
	w.scratch[termsStream] = appendEntry(w.scratch[termsStream], term, fw.previous,
		kernel.ZigZag(firstDoc, fw.firstDoc), len(p.Docs), len(postings), len(positions), fw.words)
	fw.previous, fw.firstDoc = append(fw.previous[:0], term...), firstDoc
	if len(postings) > 0 {
		w.streams[postingsStream].write(postings)
		w.streams[positionsStream].write(positions)
	}
	if common {
		w.closeBlock()
	}
}

func (w *writer) closeBlock() {
	fw := &w.field
	if fw.terms == 0 {
		return
	}
	w.streams[termsStream].write(w.scratch[termsStream])
	w.scratch[termsStream] = w.scratch[termsStream][:0]
	fw.blockTable = appendInt(fw.blockTable, fw.terms-1)
	for i, start := range fw.starts {
		fw.starts[i] = w.streams[i].size
		fw.blockTable = appendInt(fw.blockTable, fw.starts[i]-start)
	}
	fw.blocks++
	fw.terms, fw.previous, fw.firstDoc = 0, fw.previous[:0], 0
}

// finishField ends a field. A derived one has no terms.
func (w *writer) finishField(derived bool) {
	fw, s, buffer := &w.field, w.field.shape, w.scratch[postingsStream][:0]
	w.closeBlock()
	if fw.words {
		offsets := int64(len(s.widths))
		for _, width := range s.widths {
			offsets += int64(width)
		}
		w.info.Tokens = max(w.info.Tokens, offsets, fw.Tokens)
		for _, length := range s.lengths {
			fw.Docs += int(min(length, 1))
		}
		s.recodeLoneWidths(kernel.ZigZag)
		w.streams[valuesStream].write(kernel.AppendPacked(buffer, s.lengths))
		w.streams[layoutStream].write(kernel.AppendPacked(kernel.AppendPacked(buffer, s.values), s.widths))
	} else if !derived {
		fw.Docs, w.info.Tokens = w.column.docs, max(w.info.Tokens, fw.Tokens)
		w.streams[valuesStream].write(w.column.appendTo(buffer))
	}

	w.directory = appendString(w.directory, fw.name)
	isDerived := 0
	if derived {
		isDerived = 1
	}
	for _, number := range []int{int(fw.kind), isDerived, fw.Docs, fw.Terms, int(fw.Tokens)} {
		w.directory = appendInt(w.directory, number)
	}
	for i := range w.streams {
		w.finishStream(&w.streams[i])
	}
	w.directory = append(appendInt(w.directory, fw.blocks), fw.blockTable...)
}

func (w *writer) finish() (Info, error) {
	info, directory := w.info, w.directory
	if info.Docs > MaxDocs || info.Tokens > MaxTokens {
		return Info{}, errTooLarge
	}
	if w.rows == nil {
		info.Inline, info.Size = bytes.Clone(directory), int64(len(directory))
		return info, nil
	}
	info.Directory = w.rows.blob(directory)
	info.Size = w.rows.size
	return info, w.rows.err
}

// WriteInline moves an inline segment into the rows of an object. The caller finishes w.
func WriteInline(w store.ObjectWriter, object store.ObjectID, info Info) (Info, error) {
	var err error
	info.Directory, err = WriteBlob(w, object, info.Inline)
	info.Inline = nil
	return info, err
}
