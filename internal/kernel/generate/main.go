// Command generate writes package kernel's AVX2 assembly. The Go loops that call the kernels define
// what they compute.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	ConstraintExpr("!purego")
	unpackGroups()
	sumGroups()
	accumulateLanes()
	combineWords("andWords", VPAND)
	combineWords("orWords", VPOR)
	combineWords("andNotWords", VPANDN)
	countAndWords()
	rangeWords()
	nonZeroLanes()
	extractLanes()
	probe("probeValues", false)
	probe("probePlaces", true)
	belowLanes()
	prefetchLanes()
	nearLanes()
	addScaledLanes()
	maskLanes()
	peakSpans()
	betweenLanes()
	lackingLanes()
	reachingLanes()
	Generate()
}

// kernel is a function being written. It counts what it has done in i, and what it has found in n.
type kernel struct {
	i, n    reg.GPVirtual
	results int
	// finish, if set, comes after the loop.
	finish func()
}

// begin starts a function that returns i, or i and n. Without vectors it returns at once.
func begin(name, parameters string, results int) *kernel {
	TEXT(name, NOSPLIT, "func("+parameters+") "+[]string{1: "(done int)", 2: "(done, n int)"}[results])
	Pragma("noescape")
	k := &kernel{i: GP64(), n: GP64(), results: results}
	XORQ(k.i, k.i)
	XORQ(k.n, k.n)
	CMPB(global("useVectors"), U8(0))
	JEQ(LabelRef("out"))
	return k
}

// loop repeats body for each whole step below count, and ends the function.
func (k *kernel) loop(count reg.Register, step int, body func()) {
	Label("loop")
	end := GP64()
	LEAQ(Mem{Base: k.i, Disp: step}, end)
	CMPQ(end, count)
	JGT(LabelRef("done"))
	body()
	ADDQ(U32(step), k.i)
	JMP(LabelRef("loop"))
	Label("done")
	if k.finish != nil {
		k.finish()
	}
	VZEROUPPER()
	Label("out")
	Store(k.i, ReturnIndex(0))
	if k.results == 2 {
		Store(k.n, ReturnIndex(1))
	}
	RET()
}

// at is element i of a slice whose elements have a size.
func (k *kernel) at(base reg.Register, size uint8) Mem {
	return Mem{Base: base, Index: k.i, Scale: size}
}

// emit appends the lanes in mask to dst: first+lane, or those of values if first is nil.
func (k *kernel) emit(dst, table reg.Register, mask reg.GPVirtual, first, values Op) {
	lanes := YMM()
	VPMOVZXBD(Mem{Base: table, Index: mask, Scale: 8}, lanes)
	if first != nil {
		VPADDD(first, lanes, lanes)
	} else {
		VPERMD(values, lanes, lanes)
	}
	VMOVDQU(lanes, Mem{Base: dst, Index: k.n, Scale: 4})
	count := GP64()
	POPCNTQ(mask, count)
	ADDQ(count, k.n)
}

// indexes returns a function that emits first+i+lane for the lanes of each successive eight.
func (k *kernel) indexes(first reg.VecVirtual) func(mask reg.GPVirtual) {
	dst, table, eight := base("dst"), address("setBits"), splat(8)
	return func(mask reg.GPVirtual) {
		k.emit(dst, table, mask, first, nil)
		VPADDD(eight, first, first)
	}
}

func global(name string) Mem { return NewDataAddr(Symbol{Name: "·" + name}, 0) }

func address(name string) reg.Register {
	r := GP64()
	LEAQ(global(name), r)
	return r
}

func base(slice string) reg.Register   { return Load(Param(slice).Base(), GP64()) }
func length(slice string) reg.Register { return Load(Param(slice).Len(), GP64()) }

func zero() reg.VecVirtual {
	v := YMM()
	VPXOR(v, v, v)
	return v
}

func broadcast(r reg.Register, instruction func(...Op)) reg.VecVirtual {
	v := YMM()
	VMOVD(r, v.AsX())
	instruction(v.AsX(), v)
	return v
}

func splat(value uint32) reg.VecVirtual {
	r := GP32()
	MOVL(U32(value), r)
	return broadcast(r, VPBROADCASTD)
}

func dwords(parameter string) reg.VecVirtual {
	return broadcast(Load(Param(parameter), GP32()), VPBROADCASTD)
}

func words(parameter string) reg.VecVirtual {
	return broadcast(Load(Param(parameter), GP32()), VPBROADCASTW)
}

// signs returns the top bit of each 32-bit lane.
func signs(v reg.VecVirtual) reg.GPVirtual {
	mask := GP64()
	VMOVMSKPS(v, mask.As32())
	return mask
}
