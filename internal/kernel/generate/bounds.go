package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// scale turns levels, one in each 16-bit lane, into kernel.Scale of them.
func scale(levels, weight, one reg.Register, rounding reg.Register) {
	VPMINUW(one, levels, rounding)
	VPSLLW(U8(8), levels, levels)
	VPMULHUW(weight, levels, levels)
	VPADDW(rounding, levels, levels)
}

func addScaledLanes() {
	k := begin("addScaledLanes", "sums []uint16, levels []uint8, weight uint16", 1)
	sums, levels, weight, one := base("sums"), base("levels"), words("weight"), splat(0x00010001)
	k.loop(length("sums"), 64, func() {
		for part := range 4 {
			v := YMM()
			VPMOVZXBW(k.at(levels, 1).Offset(16*part), v)
			scale(v, weight, one, YMM())
			VPADDW(k.at(sums, 2).Offset(32*part), v, v)
			VMOVDQU(v, k.at(sums, 2).Offset(32*part))
		}
	})
}

func maskLanes() {
	k := begin("maskLanes", "sums []uint16, bitmap []uint64", 1)
	sums, bitmap, none, one := base("sums"), base("bitmap"), zero(), splat(0x00010001)
	k.loop(length("sums"), 32, func() {
		for part := range 2 {
			empty, v := YMM(), YMM()
			VPMOVZXBW(k.at(bitmap, 1).Offset(16*part), empty)
			VPCMPEQW(none, empty, empty)
			VPADDW(k.at(sums, 2).Offset(32*part), one, v)
			VPANDN(v, empty, v)
			VMOVDQU(v, k.at(sums, 2).Offset(32*part))
		}
	})
}

func peakSpans() {
	k := begin("peakSpans", "dst, sums []uint16", 1)
	dst, sums, count, ones := base("dst"), base("sums"), length("sums"), splat(0xffffffff)
	SHRQ(U8(7), count)
	k.loop(count, 1, func() {
		v, upper, peak := YMM(), XMM(), GP64()
		VMOVDQU(Mem{Base: sums}, v)
		for part := 1; part < 8; part++ {
			VPMAXUW(Mem{Base: sums, Disp: 32 * part}, v, v)
		}
		VEXTRACTI128(U8(1), v, upper)
		VPMAXUW(v.AsX(), upper, upper)
		VPXOR(ones.AsX(), upper, upper)
		VPHMINPOSUW(upper, upper)
		VMOVD(upper, peak.As32())
		NOTL(peak.As32())
		MOVW(peak.As16(), k.at(dst, 2))
		ADDQ(U32(256), sums)
	})
}

// wordSigns returns the top bit of each of eight 16-bit lanes.
func wordSigns(v, none reg.Register) reg.GPVirtual {
	mask := GP64()
	VPACKSSWB(none, v, v)
	VPMOVMSKB(v, mask.As32())
	return mask
}

func betweenLanes() {
	k := begin("betweenLanes", "dst []uint32, sums []uint16, low, width uint16, first uint32", 2)
	sums, low, width, none, emit := base("sums"), words("low"), words("width"), zero(), k.indexes(dwords("first"))
	k.loop(length("sums"), 8, func() {
		v := XMM()
		VMOVDQU(k.at(sums, 2), v)
		VPSUBW(low.AsX(), v, v)
		VPSUBUSW(width.AsX(), v, v)
		VPCMPEQW(none.AsX(), v, v)
		emit(wordSigns(v, none.AsX()))
	})
}

func lackingLanes() {
	k := begin("lackingLanes", "lacking [][8]uint16, blocks []uint32, bitmap []uint64, levels []uint8, weight uint16", 1)
	lacking, blocks, bitmap, levels := base("lacking"), base("blocks"), base("bitmap"), base("levels")
	weight, one, none, laneBits := words("weight"), splat(0x00010001), zero(), XMM()
	VMOVDQU(global("constants").Offset(48), laneBits)
	k.loop(length("blocks"), 1, func() {
		block, amount, absent := GP64(), XMM(), XMM()
		MOVL(k.at(blocks, 4), block.As32())
		VPBROADCASTB(Mem{Base: levels, Index: block, Scale: 1}, amount)
		VPBROADCASTB(Mem{Base: bitmap, Index: block, Scale: 1}, absent)
		VPSRLW(U8(8), amount, amount)
		scale(amount, weight.AsX(), one.AsX(), XMM())
		VPAND(laneBits, absent, absent)
		VPCMPEQW(none.AsX(), absent, absent)
		VPAND(absent, amount, amount)
		VPADDW(Mem{Base: lacking}, amount, amount)
		VMOVDQU(amount, Mem{Base: lacking})
		ADDQ(U8(16), lacking)
	})
}

func reachingLanes() {
	k := begin("reachingLanes", "dst []uint32, lacking [][8]uint16, blocks []uint32, sums []uint16, mask []uint64, needed uint16", 2)
	dst, table, lacking, blocks, sums, mask := base("dst"), address("setBits"), base("lacking"), base("blocks"), base("sums"), base("mask")
	needed, none := words("needed"), zero()
	k.loop(length("blocks"), 1, func() {
		block, v, first := GP64(), XMM(), YMM()
		MOVL(k.at(blocks, 4), block.As32())
		VPBROADCASTD(k.at(blocks, 4), first)
		VPSLLD(U8(3), first, first)
		VPBROADCASTW(Mem{Base: sums, Index: block, Scale: 2}, v)
		VPSUBW(Mem{Base: lacking}, v, v)
		VPSUBUSW(v, needed.AsX(), v)
		VPCMPEQW(none.AsX(), v, v)
		reached := wordSigns(v, none.AsX())
		TESTQ(mask, mask)
		JEQ(LabelRef("emit"))
		allowed := GP64()
		MOVBQZX(Mem{Base: mask, Index: block, Scale: 1}, allowed)
		ANDQ(allowed, reached)
		Label("emit")
		k.emit(dst, table, reached, first, nil)
		ADDQ(U8(16), lacking)
	})
}
