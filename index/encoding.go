package index

// A manifest is stored as below. Numbers are unsigned varints, bytes have their length before them,
// and fixed-width values are little-endian.
//
//	"LCDR" format
//	exists fence raised
//	count, then a token of 8 bytes for each
//	count, then for each field: name type kinds
//	count, then for each segment:
//	    object(16 bytes) row size, of its directory
//	    inline docs size tokens revision commits firstHidden thirdLapsed claimedUntil deleted
//	    size of the deletion bitmap and, unless that is 0, its object(16 bytes) row
//	    count, then the gap to each riding deletion
//	CRC-32C of all the above, 4 bytes

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"

	"github.com/lucandra/lucandra/internal/segment"
	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/store"
)

// Format is the version of the storage format that this package writes, and the newest it reads.
const Format = 1

const magic = "LCDR"

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func (m *manifest) encode() []byte {
	size := 256 + 8*len(m.tokens) + 32*len(m.schema.Fields())
	for i := range m.entries {
		size += 80 + len(m.entries[i].Inline) + 2*len(m.entries[i].riding)
	}
	exists := int64(0)
	if m.exists {
		exists = 1
	}
	data := appendNumbers(append(make([]byte, 0, size), magic...), Format, exists, m.fence, m.raised, int64(len(m.tokens)))
	for _, token := range m.tokens {
		data = binary.LittleEndian.AppendUint64(data, token)
	}
	data = appendNumbers(appendSchema(data, m.schema), int64(len(m.entries)))
	for i := range m.entries {
		data = m.entries[i].appendTo(data)
	}
	return binary.LittleEndian.AppendUint32(data, crc32.Checksum(data, castagnoli))
}

func appendSchema(data []byte, s *schema.Schema) []byte {
	data = appendNumbers(data, int64(len(s.Fields())))
	for _, f := range s.Fields() {
		data = appendNumbers(appendBytes(appendBytes(data, f.Name), f.Type), int64(f.Kinds))
	}
	return data
}

func (e *entry) appendTo(data []byte) []byte {
	data = appendNumbers(append(data, e.Directory.Object[:]...), int64(e.Directory.Row), int64(e.Directory.Size))
	data = appendNumbers(appendBytes(data, e.Inline), int64(e.Docs), e.Size, e.Tokens, e.revision, e.commits,
		e.firstHidden, e.thirdLapsed, e.claimedUntil, int64(e.deleted), int64(e.bitmap.Size))
	if e.bitmap.Size > 0 {
		data = appendNumbers(append(data, e.bitmap.Object[:]...), int64(e.bitmap.Row))
	}
	data = appendNumbers(data, int64(len(e.riding)))
	previous := uint32(0)
	for _, doc := range e.riding {
		data, previous = appendNumbers(data, int64(doc-previous)), doc
	}
	return data
}

func appendNumbers(data []byte, numbers ...int64) []byte {
	for _, n := range numbers {
		data = binary.AppendUvarint(data, uint64(n))
	}
	return data
}

func appendBytes[T ~string | ~[]byte](data []byte, value T) []byte {
	return append(appendNumbers(data, int64(len(value))), value...)
}

func decodeManifest(stored store.Manifest, custom schema.Analyzers) (*manifest, error) {
	m := &manifest{version: stored.Version, schema: schema.Restore(nil, custom)}
	if stored.Version == 0 {
		return m, nil
	}
	d := decoder{data: stored.Data}
	if string(d.take(len(magic))) != magic {
		return nil, damagedManifest(stored.Index)
	}
	format := d.number()
	if format > Format {
		return nil, marked{fmt.Errorf("index %q is in format %d, and this version of Lucandra knows only format %d; upgrade it",
			stored.Index, format, Format), ErrNewerFormat}
	}
	end := len(stored.Data) - crc32.Size
	if format != Format || crc32.Checksum(stored.Data[:end], castagnoli) != binary.LittleEndian.Uint32(stored.Data[end:]) {
		return nil, damagedManifest(stored.Index)
	}
	m.exists, m.fence, m.raised = d.upTo(1) == 1, d.number(), d.number()
	m.tokens = make([]uint64, d.count())
	for i := range m.tokens {
		m.tokens[i] = binary.LittleEndian.Uint64(d.take(8))
	}
	fields := make([]schema.Field, d.count())
	for i := range fields {
		fields[i] = schema.Field{Name: string(d.bytes()), Type: schema.Type(d.bytes()), Kinds: schema.Kinds(d.upTo(math.MaxUint8))}
	}
	m.schema = schema.Restore(fields, custom)
	m.entries = make([]entry, d.upTo(maxSegments))
	for i := range m.entries {
		m.entries[i] = d.entry()
	}
	if d.failed || len(d.data) != crc32.Size {
		return nil, damagedManifest(stored.Index)
	}
	return m, nil
}

func damagedManifest(index string) error {
	return fmt.Errorf("%w: the manifest of %q is unreadable; restore it from a backup, or drop the index and load it again", ErrCorrupt, index)
}

// decoder gives zeros for what it cannot read, and remembers that it failed.
type decoder struct {
	data   []byte
	failed bool
}

func (d *decoder) entry() (e entry) {
	e.Directory = segment.Blob{Object: d.object(), Row: uint32(d.number()), Size: d.upTo(math.MaxInt32)}
	if inline := d.bytes(); len(inline) > 0 {
		// A copy, so that a cached segment does not keep a whole old manifest alive.
		e.Inline = bytes.Clone(inline)
	}
	e.Docs, e.Size, e.Tokens, e.revision, e.commits = d.upTo(maxDocuments), d.number(), d.number(), d.number(), d.number()
	e.firstHidden, e.thirdLapsed, e.claimedUntil, e.deleted = d.number(), d.number(), d.number(), d.upTo(e.Docs)
	if e.bitmap.Size = d.upTo(8 * words(e.Docs)); e.bitmap.Size > 0 {
		e.bitmap.Object, e.bitmap.Row = d.object(), uint32(d.number())
	}
	if count := d.count(); count > 0 {
		e.riding = make([]uint32, count)
	}
	doc := 0
	for i := range e.riding {
		doc += d.upTo(e.Docs - 1 - doc)
		e.riding[i] = uint32(doc)
	}
	d.failed = d.failed || e.Docs == 0
	return e
}

func (d *decoder) number() int64 {
	n, size := binary.Uvarint(d.data)
	if size <= 0 {
		d.failed = true
		return 0
	}
	d.data = d.data[size:]
	return int64(n)
}

func (d *decoder) upTo(limit int) int {
	n := d.number()
	if n < 0 || n > int64(limit) {
		d.failed = true
		return 0
	}
	return int(n)
}

// count reads the number of items that follow, each of which takes at least a byte.
func (d *decoder) count() int { return d.upTo(len(d.data)) }

func (d *decoder) take(size int) (taken []byte) {
	if size > len(d.data) {
		d.failed = true
		return make([]byte, size)
	}
	taken, d.data = d.data[:size], d.data[size:]
	return taken
}

func (d *decoder) bytes() []byte          { return d.take(d.count()) }
func (d *decoder) object() store.ObjectID { return store.ObjectID(d.take(len(store.ObjectID{}))) }
