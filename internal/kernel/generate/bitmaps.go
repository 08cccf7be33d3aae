package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func combineWords(name string, instruction func(_, _, _ Op)) {
	k := begin(name, "dst, x, y []uint64", 1)
	dst, x, y := base("dst"), base("x"), base("y")
	k.loop(length("dst"), 8, func() {
		for half := range 2 {
			v := YMM()
			VMOVDQU(k.at(y, 8).Offset(32*half), v)
			instruction(k.at(x, 8).Offset(32*half), v, v)
			VMOVDQU(v, k.at(dst, 8).Offset(32*half))
		}
	})
}

func countAndWords() {
	k := begin("countAndWords", "x, y []uint64", 2)
	x, y, nibble, table, none := base("x"), base("y"), splat(0x0f0f0f0f), YMM(), zero()
	VBROADCASTI128(global("constants"), table)
	k.loop(length("x"), 64, func() {
		counts := zero()
		for part := range 16 {
			low, high := YMM(), YMM()
			VMOVDQU(k.at(x, 8).Offset(32*part), low)
			VPAND(k.at(y, 8).Offset(32*part), low, low)
			VPSRLW(U8(4), low, high)
			for _, v := range []reg.VecVirtual{low, high} {
				VPAND(nibble, v, v)
				VPSHUFB(v, table, v)
			}
			VPADDB(low, high, low)
			VPADDB(low, counts, counts)
		}
		upper, total := XMM(), GP64()
		VPSADBW(none, counts, counts)
		VEXTRACTI128(U8(1), counts, upper)
		VPADDQ(counts.AsX(), upper, upper)
		for lane := range 2 {
			VPEXTRQ(U8(lane), upper, total)
			ADDQ(total, k.n)
		}
	})
}

func rangeWords() {
	k := begin("rangeWords", "dst []uint64, values []uint32, low, width uint32", 1)
	dst, values, count := base("dst"), base("values"), length("values")
	SHRQ(U8(6), count)
	// With the top bits flipped, a signed comparison is an unsigned one.
	low, width, top := dwords("low"), dwords("width"), splat(1<<31)
	VPXOR(top, low, low)
	VPXOR(top, width, width)
	k.loop(count, 1, func() {
		for part := range 8 {
			v := YMM()
			VMOVDQU(Mem{Base: values, Disp: 32 * part}, v)
			VPSUBD(low, v, v)
			VPCMPGTD(v, width, v)
			MOVB(signs(v).As8(), k.at(dst, 8).Offset(part))
		}
		ADDQ(U32(256), values)
	})
}

func nonZeroLanes() {
	k := begin("nonZeroLanes", "dst []uint32, words []uint64, first uint32", 2)
	words, none, emit := base("words"), zero(), k.indexes(dwords("first"))
	k.loop(length("words"), 8, func() {
		masks := []reg.GPVirtual{GP64(), GP64()}
		for half, mask := range masks {
			v := YMM()
			VPCMPEQQ(k.at(words, 8).Offset(32*half), none, v)
			VMOVMSKPD(v, mask.As32())
		}
		SHLQ(U8(4), masks[1])
		ORQ(masks[1], masks[0])
		XORQ(U32(0xff), masks[0])
		emit(masks[0])
	})
}

// extractLanes writes four numbers at a time, wanted or not, which saves most mispredicted branches.
func extractLanes() {
	k := begin("extractLanes", "dst []uint32, bitmap []uint64, words []uint32", 2)
	dst, room, bitmap, words := base("dst"), length("dst"), base("bitmap"), base("words")
	SUBQ(U8(64), room)
	k.loop(length("words"), 1, func() {
		CMPQ(k.n, room)
		JGT(LabelRef("done"))
		first, word, out, count := GP64(), GP64(), GP64(), GP64()
		MOVL(k.at(words, 4), first.As32())
		MOVQ(Mem{Base: bitmap, Index: first, Scale: 8}, word)
		SHLQ(U8(6), first)
		LEAQ(Mem{Base: dst, Index: k.n, Scale: 4}, out)
		POPCNTQ(word, count)
		ADDQ(count, k.n)
		Label("four")
		for lane := range 4 {
			bit := GP64()
			TZCNTQ(word, bit)
			ADDQ(first, bit)
			MOVL(bit.As32(), Mem{Base: out, Disp: 4 * lane})
			BLSRQ(word, word)
		}
		LEAQ(Mem{Base: out, Disp: 16}, out)
		JNE(LabelRef("four"))
	})
}
