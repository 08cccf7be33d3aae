package segment

import (
	"encoding/binary"
	"math"

	"github.com/lucandra/lucandra/internal/kernel"
)

// The terms stream has an entry for each term, in order. The first of a block shares nothing with
// the one before.
//
//	entry  shared<<4 | suffix, each 15 if a varint follows; the suffix's bytes;
//	       zigzag(first document - the previous entry's)<<1 | several?;
//	       if several: documents - 2;  if several or words: postings bytes;  if words: positions bytes

const (
	termsPerBlock = 256
	// blockBytes closes a block, so that reading for one term reads little else.
	blockBytes = 16 << 10
	// maxTermSize is far above what the built-in analyzers make. A longer term is cut.
	maxTermSize = 4 << 10
	nibbleMax   = 15
)

// entry is what the dictionary says of a term.
type entry struct {
	docFreq             int
	firstDoc            uint32
	postings, positions span
}

func (e *entry) isCommon() bool { return e.docFreq > rareDocs }

// entryReader walks the entries of one block.
type entryReader struct {
	entry
	term  []byte
	d     decoder
	left  int
	words bool
	docs  int
}

func (r *entryReader) open(f *Fetch, fd *Field, block int) error {
	data, err := f.read(&fd.streams[termsStream], fd.blockSpan(block, termsStream))
	start := &fd.blocks[block]
	*r = entryReader{
		entry: entry{postings: span{to: start.offsets[postingsStream]}, positions: span{to: start.offsets[positionsStream]}},
		term:  r.term[:0], d: decoder{data: data}, left: fd.blocks[block+1].ord - start.ord, words: fd.HasPositions(), docs: fd.segmentDocs,
	}
	return err
}

// next reports false at the end of the block, or with d.bad set.
func (r *entryReader) next() bool {
	d := &r.d
	if r.left == 0 {
		return false
	}
	if r.left--; len(d.data) == 0 {
		d.fail()
		return false
	}
	shared, suffix := int(d.data[0]>>4), int(d.data[0]&nibbleMax)
	d.data = d.data[1:]
	if shared == nibbleMax {
		shared = d.int(maxTermSize)
	}
	if suffix == nibbleMax {
		suffix = d.int(maxTermSize)
	}
	if shared > len(r.term) {
		d.fail()
		return false
	}
	r.term = append(r.term[:shared], d.bytes(suffix)...)
	code := d.uint64()
	r.firstDoc, r.docFreq = kernel.UnZigZag(uint32(code>>1), r.firstDoc), 1
	r.postings.from, r.positions.from = r.postings.to, r.positions.to
	if code&1 != 0 {
		r.docFreq = 2 + d.int(MaxDocs)
	}
	if code&1 != 0 || r.words {
		r.postings.to += d.int(math.MaxInt32)
	}
	if r.words {
		r.positions.to += d.int(math.MaxUint32)
	}
	if int(r.firstDoc)+r.docFreq > r.docs || r.docFreq-1 > (r.postings.to-r.postings.from)*kernel.GroupSize {
		d.fail()
	}
	return !d.bad
}

func appendEntry(dst, term, previous []byte, firstDocCode uint32, docFreq, postings, positions int, words bool) []byte {
	shared := 0
	for limit := min(len(term), len(previous)); shared < limit && term[shared] == previous[shared]; {
		shared++
	}
	suffix := len(term) - shared
	dst = append(dst, byte(min(shared, nibbleMax)<<4|min(suffix, nibbleMax)))
	if shared >= nibbleMax {
		dst = appendInt(dst, shared)
	}
	if suffix >= nibbleMax {
		dst = appendInt(dst, suffix)
	}
	dst = binary.AppendUvarint(append(dst, term[shared:]...), uint64(firstDocCode)<<1|uint64(min(docFreq-1, 1)))
	if docFreq > 1 {
		dst = appendInt(dst, docFreq-2)
	}
	if docFreq > 1 || words {
		dst = appendInt(dst, postings)
	}
	if words {
		dst = appendInt(dst, positions)
	}
	return dst
}

// find returns a term's entry, whose docFreq is 0 if the field lacks it.
func (fd *Field) find(f *Fetch, term string) (entry, error) {
	block := fd.possibleBlock(term)
	if block < 0 {
		return entry{}, nil
	}
	r := entryReader{term: make([]byte, 0, 64)}
	if err := r.open(f, fd, block); err != nil {
		return entry{}, err
	}
	for r.next() {
		if current := kernel.String(r.term); current == term {
			return r.entry, nil
		} else if current > term {
			break
		}
	}
	if r.d.bad {
		return entry{}, fd.corrupt(f, termsStream)
	}
	return entry{}, nil
}

// possibleBlock returns the only block that may hold a term, or -1.
func (fd *Field) possibleBlock(term string) int {
	block := fd.blockOf(term)
	if block >= 0 && fd.isAlone(block) && fd.blocks[block].first != term {
		return -1
	}
	return block
}

func (fd *Field) isAlone(block int) bool { return fd.blocks[block+1].ord == fd.blocks[block].ord+1 }
