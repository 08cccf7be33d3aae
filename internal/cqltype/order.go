package cqltype

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"math/big"
	"slices"
)

// sorted puts a set's elements or a map's entries in Cassandra's order and keeps the last of equal ones.
// The server stores a nested collection as it is sent, and looks things up in it by that order.
func (t *Type) sorted(values [][]byte) [][]byte {
	entries := slices.Collect(slices.Chunk(values, len(t.Parts)))
	slices.Reverse(entries)
	order := func(a, b [][]byte) int { return t.Parts[0].compare(a[0], b[0]) }
	slices.SortStableFunc(entries, order)
	return slices.Concat(slices.CompactFunc(entries, func(a, b [][]byte) bool { return order(a, b) == 0 })...)
}

// compare orders two well-formed values as Cassandra does: null, then empty, then the rest.
func (t *Type) compare(a, b []byte) int {
	if len(a) == 0 || len(b) == 0 {
		rank := func(value []byte) int {
			if value == nil {
				return -1
			}
			return len(value)
		}
		return cmp.Compare(rank(a), rank(b))
	}
	switch t.Kind {
	case Integer, Counter, Timestamp:
		return cmp.Compare(Int(a), Int(b))
	case Varint:
		return bigInt(a).Cmp(bigInt(b))
	case Decimal:
		return compareDecimals(a, b)
	case Float:
		return cmp.Compare(floatRank(a), floatRank(b))
	case UUID, TimeUUID:
		return compareUUIDs(a, b, t.Kind == TimeUUID)
	case List, Set, Map, Tuple, User, Vector:
		left, _ := t.elements(nil, a)
		right, _ := t.elements(nil, b)
		for i := range min(len(left), len(right)) {
			if order := t.part(i).compare(left[i], right[i]); order != 0 {
				return order
			}
		}
		return cmp.Compare(len(left), len(right))
	}
	return bytes.Compare(a, b)
}

// floatRank puts -0 before 0, and NaN last.
func floatRank(data []byte) int64 {
	rank := int64(math.Float64bits(readFloat(data)))
	if rank < 0 {
		rank ^= math.MaxInt64
	}
	return rank
}

func compareDecimals(a, b []byte) int {
	left, right := bigInt(a[4:]), bigInt(b[4:])
	shift := Int(b[:4]) - Int(a[:4])
	if shift < 0 {
		return -compareDecimals(b, a)
	}
	// Once left has more digits than right, more zeros change nothing.
	zeros := big.NewInt(min(shift, int64(right.BitLen())))
	return left.Mul(left, zeros.Exp(big.NewInt(10), zeros, nil)).Cmp(right)
}

// compareUUIDs orders by version, then version 1 by time. A timeuuid's last bytes count as signed.
func compareUUIDs(a, b []byte, signedTail bool) int {
	head := func(id []byte) uint64 {
		high := binary.BigEndian.Uint64(id)
		if id[6]>>4 == 1 {
			return high<<48 | high&0xffff0000<<16 | high>>32
		}
		return high
	}
	tail := func(id []byte) uint64 {
		if signedTail {
			return binary.BigEndian.Uint64(id[8:]) ^ 0x8080808080808080
		}
		return binary.BigEndian.Uint64(id[8:])
	}
	return cmp.Or(cmp.Compare(a[6]>>4, b[6]>>4), cmp.Compare(head(a), head(b)), cmp.Compare(tail(a), tail(b)))
}
