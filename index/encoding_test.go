package index

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/lucandra/lucandra/internal/segment"
	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/store"
)

func sampleManifest() *manifest {
	return &manifest{
		version: 9, exists: true, fence: 3, raised: -5, tokens: []uint64{1, math.MaxUint64},
		schema: schema.Restore([]schema.Field{{Name: "n", Type: schema.Number}, {Name: "é", Kinds: 5}}, nil),
		entries: []entry{
			{
				Info:     segment.Info{Directory: segment.Blob{Object: store.ObjectID{1}, Row: 7, Size: 80}, Docs: 300, Size: 900, Tokens: 50},
				revision: 4, commits: 2, deleted: 9, bitmap: segment.Blob{Object: store.ObjectID{2}, Size: 40}, riding: []uint32{0, 5, 299},
				firstHidden: 1, thirdLapsed: 1e12, claimedUntil: 2e12,
			},
			{Info: segment.Info{Directory: segment.Blob{Object: store.ObjectID{3}}, Inline: []byte("rows"), Docs: 1}, revision: 9},
		},
	}
}

func TestManifestsSurviveEncodingAndAnyDamageIsNoticed(t *testing.T) {
	want := sampleManifest()
	data := want.encode()
	got, err := decodeManifest(store.Manifest{Version: want.version, Data: data}, nil)
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, %v", got, err)
	}
	for i := range data {
		flipped := bytes.Clone(data)
		flipped[i] ^= 1
		for _, damaged := range [][]byte{flipped, data[:i]} {
			if _, err := decodeManifest(store.Manifest{Version: 1, Data: damaged}, nil); !errors.Is(err, ErrCorrupt) {
				t.Fatalf("damage at byte %d: %v", i, err)
			}
		}
	}
}

func FuzzDecodeManifest(f *testing.F) {
	data := sampleManifest().encode()
	f.Add(data[:len(data)-crc32.Size])
	f.Fuzz(func(t *testing.T, body []byte) {
		sealed := binary.LittleEndian.AppendUint32(bytes.Clone(body), crc32.Checksum(body, castagnoli))
		m, err := decodeManifest(store.Manifest{Version: 1, Data: sealed}, nil)
		if err != nil {
			return
		}
		if _, err := decodeManifest(store.Manifest{Version: 1, Data: m.encode()}, nil); err != nil {
			t.Fatalf("a manifest that was read cannot be read again: %v", err)
		}
	})
}

func TestTheLargestManifestFitsAStore(t *testing.T) {
	m := &manifest{fence: 1 << 48, raised: 1 << 48, tokens: make([]uint64, maxTokens), entries: make([]entry, maxSegments)}
	for i := range m.entries {
		const docs = segment.MaxDocs
		m.entries[i] = entry{
			Info:     segment.Info{Directory: segment.Blob{Row: math.MaxUint32, Size: math.MaxInt32}, Docs: docs, Size: 1 << 48, Tokens: segment.MaxTokens},
			revision: 1 << 48, commits: 1 << 48, deleted: docs, bitmap: segment.Blob{Size: docs / 8},
			firstHidden: math.MaxInt64, thirdLapsed: math.MaxInt64, claimedUntil: 1 << 48,
		}
	}
	m.entries[0].Inline = make([]byte, maxInline)
	for i := range maxRiding {
		e := &m.entries[i%maxSegments]
		e.riding = append(e.riding, uint32(len(e.riding)+1)<<22)
	}
	if size := len(m.encode()) + maxSchemaSize; size > store.MaxManifestSize {
		t.Fatalf("a manifest can take %d bytes", size)
	}
}

func TestFieldNamesThatWouldOverfillTheManifestAreRefused(t *testing.T) {
	w := newWorld(t)
	p := w.manual()
	var members []string
	for i := range 900 {
		members = append(members, fmt.Sprintf(`"%0200d":1`, i))
	}
	_, err := p.Apply(w.ctx, Op{Document: schema.Document{ID: "a", Source: []byte("{" + strings.Join(members, ",") + "}")}})
	w.fails(err, store.ErrLimit)
	p.apply(put("b", 1))
	w.holds("b=1")
}

func TestANewerFormatIsRefusedByNameAndNeverWrittenOver(t *testing.T) {
	w := newWorld(t)
	p := w.manual()
	p.apply(put("a", 1))
	_, err := w.store.Swap(w.ctx, testIndex, 1, []byte(magic+"\x02whatever comes next"))
	w.ok(err)

	_, applyErr := p.Apply(w.ctx, put("b", 1))
	_, readErr := p.Reader(w.ctx)
	_, writerErr := p.Writer(w.ctx, WriterOptions{})
	for _, err := range []error{applyErr, readErr, writerErr, p.Drop(w.ctx), p.GC(w.ctx), p.Merge(w.ctx), p.catalog.GC(w.ctx)} {
		if w.fails(err, ErrNewerFormat); !strings.Contains(err.Error(), "format 2") {
			t.Errorf("%q does not name the format", err)
		}
	}
	stored, err := w.store.Manifest(w.ctx, testIndex)
	w.ok(err)
	equal(t, "version", stored.Version, 2)
}

func TestAnIndexWithADamagedManifestCanBeDropped(t *testing.T) {
	w := newWorld(t)
	p := w.manual()
	p.apply(Op{Document: bulky("a", 1)})
	_, err := w.store.Swap(w.ctx, testIndex, p.reader().Version(), []byte("junk"))
	w.ok(err)
	w.fails(p.Check(w.ctx), ErrCorrupt)
	w.ok(p.Drop(w.ctx))
	equal(t, "orphans", w.orphans(), 0)
	p.apply(put("b", 1))
	w.holds("b=1")
}
