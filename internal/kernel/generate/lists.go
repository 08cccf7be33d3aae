package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// probe emits the values that have a presence bit in their window, or their places.
func probe(name string, places bool) {
	k := begin(name, "dst, values []uint32, bitmap []uint64, least, delta, shift, window uint32", 2)
	dst, table, values, bitmap, end := base("dst"), address("setBits"), base("values"), base("bitmap"), length("bitmap")
	least, delta, shift, window, seven, none := dwords("least"), dwords("delta"), dwords("shift"), dwords("window"), splat(7), zero()
	DECQ(end)
	SHLQ(U8(3), end)
	last, first, eight := broadcast(end.(reg.GPVirtual).As32(), VPBROADCASTD), zero(), splat(8)
	k.loop(length("values"), 8, func() {
		v, bit, index, all := YMM(), YMM(), YMM(), YMM()
		VMOVDQU(k.at(values, 4), v)
		VPMAXUD(least, v, bit)
		VPADDD(delta, bit, bit)
		VPSRLVD(shift, bit, bit)
		VPSRLD(U8(3), bit, index)
		VPMINUD(last, index, index)
		VPCMPEQD(last, last, all)
		found := zero()
		VPGATHERDD(all, Mem{Base: bitmap, Index: index, Scale: 1}, found)
		VPAND(seven, bit, bit)
		VPSRLVD(bit, found, found)
		VPAND(window, found, found)
		VPCMPGTD(none, found, found)
		if places {
			k.emit(dst, table, signs(found), first, nil)
			VPADDD(eight, first, first)
		} else {
			k.emit(dst, table, signs(found), nil, v)
		}
	})
}

func belowLanes() {
	k := begin("belowLanes", "dst, values []uint32, limit uint32", 2)
	values, limit, top, emit := base("values"), dwords("limit"), splat(1<<31), k.indexes(zero())
	VPXOR(top, limit, limit)
	k.loop(length("values"), 8, func() {
		v := YMM()
		VPXOR(k.at(values, 4), top, v)
		VPCMPGTD(v, limit, v)
		emit(signs(v))
	})
}

func nearLanes() {
	k := begin("nearLanes", "dst, signatures []uint32, needed, allowed uint32, drops *[4]uint32", 2)
	signatures, needed, allowed, none := base("signatures"), dwords("needed"), dwords("allowed"), zero()
	emit, table, drops := k.indexes(zero()), Load(Param("drops"), GP64()), []reg.VecVirtual{YMM(), YMM(), YMM(), YMM()}
	for i, drop := range drops {
		VPBROADCASTD(Mem{Base: table, Disp: 4 * i}, drop)
	}
	k.loop(length("signatures"), 8, func() {
		v, sides := YMM(), []reg.VecVirtual{YMM(), YMM()}
		VMOVDQU(k.at(signatures, 4), v)
		VPANDN(needed, v, sides[0])
		VPANDN(v, allowed, sides[1])
		for i, drop := range drops {
			less := YMM()
			VPSUBD(drop, sides[i%2], less)
			VPAND(less, sides[i%2], sides[i%2])
		}
		VPOR(sides[0], sides[1], v)
		VPCMPEQD(none, v, v)
		emit(signs(v))
	})
}

func prefetchLanes() {
	k := begin("prefetchLanes", "first *byte, size int, indexes []uint32", 1)
	first, size, indexes := Load(Param("first"), GP64()), Load(Param("size"), GP64()), base("indexes")
	k.loop(length("indexes"), 1, func() {
		offset := GP64()
		MOVL(k.at(indexes, 4), offset.As32())
		IMULQ(size, offset)
		PREFETCHT0(Mem{Base: first, Index: offset, Scale: 1})
	})
}
