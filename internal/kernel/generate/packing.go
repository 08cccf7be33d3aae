package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// unpack returns the four vectors of the group at byte n of src, and moves n past it. It ends the
// loop at a group that is too wide, or too near the end.
func (k *kernel) unpack(src, size, tables reg.Register) (parts [4]reg.VecVirtual) {
	const maxVectorWidth = 25
	CMPQ(k.n, size)
	JGE(LabelRef("done"))
	width, reach, table, low, high := GP64(), GP64(), GP64(), GP64(), GP64()
	MOVBQZX(Mem{Base: src, Index: k.n, Scale: 1}, width)
	CMPQ(width, U8(maxVectorWidth))
	JGT(LabelRef("done"))
	LEAQ(Mem{Base: k.n, Index: width, Scale: 4, Disp: 1 + 16}, reach)
	CMPQ(reach, size)
	JGT(LabelRef("done"))
	LEAQ(Mem{Base: src, Index: k.n, Scale: 1, Disp: 1}, low)
	LEAQ(Mem{Base: k.n, Index: width, Scale: 4, Disp: 1}, k.n)
	MOVQ(width, high)
	SHRQ(U8(1), high)
	IMUL3Q(U32(128), width, table)
	ADDQ(tables, table)
	for part := range parts {
		v := YMM()
		VMOVDQU(Mem{Base: low}, v.AsX())
		VINSERTI128(U8(1), Mem{Base: low, Index: high, Scale: 1}, v, v)
		VPSHUFB(Mem{Base: table}, v, v)
		VPSRLVD(Mem{Base: table, Disp: 32}, v, v)
		VPAND(Mem{Base: table, Disp: 64}, v, v)
		ADDQ(width, low)
		parts[part] = v
	}
	return parts
}

// unpackGroups counts the bytes that it has used in n.
func unpackGroups() {
	k := begin("unpackGroups", "dst []uint32, src []byte", 2)
	dst, src, size, tables := base("dst"), base("src"), length("src"), address("unpackers")
	k.loop(length("dst"), 32, func() {
		for part, v := range k.unpack(src, size, tables) {
			VMOVDQU(v, k.at(dst, 4).Offset(32*part))
		}
	})
}

// sumGroups writes the sum and the first byte of each group from a byte on, and counts the bytes in n.
func sumGroups() {
	k := begin("sumGroups", "sums, starts []uint32, src []byte, from int", 2)
	sums, starts, src, size, tables := base("sums"), base("starts"), base("src"), length("src"), address("unpackers")
	from := Load(Param("from"), GP64())
	ADDQ(from, src)
	SUBQ(from, size)
	k.loop(length("sums"), 1, func() {
		start := GP64()
		LEAQ(Mem{Base: from, Index: k.n, Scale: 1}, start)
		MOVL(start.As32(), k.at(starts, 4))
		parts := k.unpack(src, size, tables)
		for _, v := range parts[1:] {
			VPADDD(v, parts[0], parts[0])
		}
		VMOVD(fold(parts[0], VPADDD), k.at(sums, 4))
	})
}

// fold combines the lanes of v into the lowest lane of its result.
func fold(v reg.VecVirtual, combine func(...Op)) reg.VecVirtual {
	all, other := XMM(), XMM()
	VEXTRACTI128(U8(1), v, all)
	combine(v.AsX(), all, all)
	for _, order := range []U8{0x4e, 0xb1} {
		VPSHUFD(order, all, other)
		combine(other, all, all)
	}
	return all
}

// accumulateLanes has the highest number in n.
func accumulateLanes() {
	k := begin("accumulateLanes", "values []uint32, previous uint32", 2)
	values, carry, ones, last, highest := base("values"), dwords("previous"), splat(1), splat(7), zero()
	k.finish = func() { VMOVD(fold(highest, VPMAXUD), k.n.As32()) }
	k.loop(length("values"), 8, func() {
		v, moved := YMM(), YMM()
		VMOVDQU(k.at(values, 4), v)
		VPMAXUD(v, highest, highest)
		VPADDD(ones, v, v)
		for _, bytes := range []U8{4, 8} {
			VPSLLDQ(bytes, v, moved)
			VPADDD(moved, v, v)
		}
		VPSHUFD(U8(0xff), v, moved)
		VPERM2I128(U8(0x08), moved, moved, moved)
		VPADDD(moved, v, v)
		VPERMD(v, last, moved)
		VPADDD(carry, v, v)
		VPADDD(moved, carry, carry)
		VPMAXUD(v, highest, highest)
		VMOVDQU(v, k.at(values, 4))
	})
}
