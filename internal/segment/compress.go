package segment

import (
	"sync"

	"github.com/klauspost/compress/huff0"
	"github.com/klauspost/compress/s2"
)

// A block of documents is compressed with S2 and then, if that helps, with a Huffman code. The two
// come near zstd's size in about half its time.
//
//	compressed  0, S2    or    the S2's length, its Huffman code in four streams

// minHuffman is the size from which a Huffman table pays for itself.
const minHuffman = 4 << 10

var huffmanSpace = sync.Pool{New: func() any { return &huff0.Scratch{Reuse: huff0.ReusePolicyNone, MaxDecodedSize: huff0.BlockSizeMax} }}

type compressor struct{ matched, out []byte }

// compress returns bytes that are valid until the next call.
func (c *compressor) compress(block []byte) []byte {
	c.matched = s2.Encode(c.matched[:cap(c.matched)], block)
	length, body := 0, c.matched
	if len(body) >= minHuffman {
		space := huffmanSpace.Get().(*huff0.Scratch)
		defer huffmanSpace.Put(space)
		// It refuses input that is too large or would not shrink.
		if coded, _, err := huff0.Compress4X(body, space); err == nil {
			length, body = len(body), coded
		}
	}
	c.out = append(appendInt(c.out[:0], length), body...)
	return c.out
}

func decompress(data []byte) ([]byte, bool) {
	d := decoder{data: data}
	length := d.int(huff0.BlockSizeMax)
	matched := d.data
	if length > 0 {
		space := huffmanSpace.Get().(*huff0.Scratch)
		defer huffmanSpace.Put(space)
		table, coded, err := huff0.ReadTable(d.data, space)
		if err == nil {
			matched, err = table.Decoder().Decompress4X(make([]byte, 0, length), coded)
		}
		if err != nil {
			return nil, false
		}
	}
	if size, err := s2.DecodedLen(matched); err != nil || size > maxBlockSize {
		return nil, false
	}
	block, err := s2.Decode(nil, matched)
	return block, err == nil
}
