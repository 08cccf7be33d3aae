package kernel

import (
	"math"
	"math/bits"
	"slices"
)

// Accumulate turns gaps less one into the numbers that follow previous. It returns the highest of the
// gaps and the numbers; if that and previous are below 2^31, none has wrapped round.
func Accumulate(values []uint32, previous uint32) (highest uint32) {
	done, top := accumulateLanes(values, previous)
	if highest = uint32(top); done > 0 {
		previous = values[done-1]
	}
	for i := done; i < len(values); i++ {
		previous += values[i] + 1
		highest, values[i] = max(highest, values[i], previous), previous
	}
	return highest
}

// Packed is a packed list that is read where it lies, a group at a time. Its i-th sum is that of
// the first i values, each plus one.
type Packed struct {
	data  []byte
	count int
	// starts and sums have each group's first byte and first sum. The last group is never full.
	starts, sums []uint32
}

// NewPacked indexes a packed list and returns the bytes after it. It reports false if src is too
// short or malformed, or if the sums overflow.
func NewPacked(src []byte, count int) (p Packed, rest []byte, ok bool) {
	whole := count / GroupSize
	if whole > len(src) || len(src) > math.MaxUint32 {
		return Packed{}, nil, false
	}
	p = Packed{src, count, make([]uint32, whole+1), make([]uint32, whole+1)}
	var total uint64
	var buffer [GroupSize]uint32
	for group, at := 0, 0; group <= whole; group++ {
		done, end := sumGroups(p.sums[group:whole], p.starts[group:whole], src, at)
		for stop := group + done; group < stop; group++ {
			p.sums[group], total = uint32(total), total+uint64(p.sums[group])+GroupSize
		}
		at += end
		p.starts[group], p.sums[group] = uint32(at), uint32(total)
		values := buffer[:min(count-group*GroupSize, GroupSize)]
		if rest, ok = Unpack(values, src[at:]); !ok {
			return Packed{}, nil, false
		}
		for _, v := range values {
			total += uint64(v) + 1
		}
		at = len(src) - len(rest)
	}
	return p, rest, total < math.MaxUint32
}

// Size returns the bytes that the index of the list holds.
func (p *Packed) Size() int64 { return int64(8 * len(p.starts)) }

// Value returns the i-th value.
func (p *Packed) Value(i uint32) uint32 {
	group := p.data[p.starts[i/GroupSize]:]
	width := uint(group[0])
	return unpackOne(group[1:], uint(i%GroupSize)*width, width)
}

// Values fills as much of dst as it can with the values from the start of a group on, and returns them.
func (p *Packed) Values(dst []uint32, from int) []uint32 {
	dst = dst[:min(len(dst), p.count-from)]
	Unpack(dst, p.data[p.starts[from/GroupSize]:])
	return dst
}

// Sums fills as much of dst as it can with the sums, each plus first, from the start of a group on. It
// returns them.
func (p *Packed) Sums(dst []uint32, from int, first uint32) []uint32 {
	dst[0] = first + p.sums[from/GroupSize]
	rest := p.Values(dst[1:], from)
	Accumulate(rest, dst[0])
	return dst[:1+len(rest)]
}

// Total returns the last sum.
func (p *Packed) Total() uint32 {
	c := p.Cursor()
	return c.Sum(uint32(p.count))
}

// Cursor reads the sums of a Packed, and is quickest when they are near each other.
type Cursor struct {
	list  *Packed
	group uint32
	sums  [GroupSize + 1]uint32
}

// Cursor returns a cursor for one goroutine.
func (p *Packed) Cursor() Cursor { return Cursor{list: p, group: math.MaxUint32} }

// Sum returns the i-th sum, for i up to the number of values.
func (c *Cursor) Sum(i uint32) uint32 {
	if i/GroupSize != c.group {
		c.load(i / GroupSize)
	}
	return c.sums[i%GroupSize]
}

func (c *Cursor) load(group uint32) {
	c.group = group
	for i := len(c.list.Sums(c.sums[:], int(group)*GroupSize, 0)); i < GroupSize; i++ {
		c.sums[i] = math.MaxUint32
	}
}

// atMost is all ones if a <= b, and otherwise 0.
func atMost(a, b uint32) uint32 { return ^uint32((uint64(b) - uint64(a)) >> 32) }

// Locate is Set.Locate for the set of the sums, each plus first.
func (p *Packed) Locate(places, ranks, values []uint32, first uint32) int {
	if len(values) == 0 {
		return 0
	}
	groups := ranks[:len(values)]
	p.findGroups(groups, values, first)
	c, n := p.Cursor(), 0
	for i, v := range values {
		if i%prefetchBatch == 0 {
			p.prefetch(groups[i:min(i+prefetchBatch, len(groups))])
		}
		group, sum, lane := groups[i], v-first, uint32(0)
		if group != c.group {
			c.load(group)
		}
		for step := uint32(GroupSize / 2); step > 0; step /= 2 {
			lane += step & atMost(c.sums[(lane+step)%GroupSize], sum)
		}
		places[n], ranks[n] = uint32(i), group*GroupSize+lane
		n += int(atMost(sum, c.sums[lane%GroupSize]) & atMost(c.sums[lane%GroupSize], sum) & atMost(first, v) & 1)
	}
	return n
}

const prefetchBatch = 32

func (p *Packed) prefetch(groups []uint32) {
	var starts [prefetchBatch]uint32
	for i, group := range groups {
		starts[i] = p.starts[group]
	}
	Prefetch(p.data, starts[:len(groups)])
}

// findGroups takes each step of the binary search for all the values in turn, so no load waits for another.
func (p *Packed) findGroups(groups, values []uint32, first uint32) {
	groupOf := func(v uint32) uint32 {
		after, _ := slices.BinarySearch(p.sums, max(v, first)-first+1)
		return uint32(max(after, 1) - 1)
	}
	low, high := groupOf(slices.Min(values)), groupOf(slices.Max(values))
	for i := range groups {
		groups[i] = low
	}
	for step := uint32(1) << bits.Len32(high-low) >> 1; step > 0; step /= 2 {
		for i, group := range groups {
			next := min(group+step, high)
			groups[i] = group + (next-group)&atMost(*at(p.sums, uint(next)), values[i]-first)
		}
	}
}
