package segment

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/lucandra/lucandra/internal/kernel"
)

// decoder reads untrusted bytes. After a failure it gives zeros, and bad stays set.
type decoder struct {
	data []byte
	bad  bool
}

func (d *decoder) fail() { d.data, d.bad = nil, true }

// done reports whether everything was read, and nothing failed.
func (d *decoder) done() bool { return !d.bad && len(d.data) == 0 }

func (d *decoder) uint64() uint64 {
	if len(d.data) > 0 && d.data[0] < 0x80 {
		v := d.data[0]
		d.data = d.data[1:]
		return uint64(v)
	}
	v, n := binary.Uvarint(d.data)
	if n <= 0 {
		d.fail()
		return 0
	}
	d.data = d.data[n:]
	return v
}

func (d *decoder) int(limit int) int {
	v := d.uint64()
	if v > uint64(limit) {
		d.fail()
		return 0
	}
	return int(v)
}

func (d *decoder) uint32() uint32 { return uint32(d.int(math.MaxUint32)) }

// fits returns count if the bytes that are left could hold so many items, which bounds allocation.
func (d *decoder) fits(count, itemsPerByte int) int {
	if count > len(d.data)*itemsPerByte {
		d.fail()
		return 0
	}
	return count
}

func (d *decoder) count() int { return d.fits(d.int(math.MaxInt32), 1) }

func (d *decoder) bytes(n int) []byte {
	if n > len(d.data) {
		d.fail()
		return nil
	}
	b := d.data[:n:n]
	d.data = d.data[n:]
	return b
}

// string shares the decoder's bytes.
func (d *decoder) string(limit int) string { return kernel.String(d.bytes(d.int(limit))) }

// packed appends count values to dst, or none if it fails.
func (d *decoder) packed(dst []uint32, count int) []uint32 {
	from := len(dst)
	count = d.fits(count, kernel.GroupSize)
	dst = slices.Grow(dst, count)[:from+count]
	rest, ok := kernel.Unpack(dst[from:], d.data)
	if d.data = rest; !ok {
		d.fail()
		return dst[:from]
	}
	return dst
}

// skipPacked passes over count values.
func (d *decoder) skipPacked(count int) {
	for ; count > 0 && !d.bad; count -= kernel.GroupSize {
		d.bytes((min(count, kernel.GroupSize)*d.int(32) + 7) / 8)
	}
}

func appendInt(dst []byte, v int) []byte { return binary.AppendUvarint(dst, uint64(v)) }

func appendString[S string | []byte](dst []byte, s S) []byte {
	return append(appendInt(dst, len(s)), s...)
}
