package kernel

import "unsafe"

// String views bytes as a string. They must not change while the string is in use.
func String(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Bytes views a string as bytes, which must not be changed.
func Bytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// at is s[i] for an index that the caller has proved to be in range.
func at[T any](s []T, i uint) *T {
	var element T
	return (*T)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(s)), uintptr(i)*unsafe.Sizeof(element)))
}

// Retype views numbers as a type of the same shape.
func Retype[T ~uint32](s []uint32) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(s))), cap(s))[:len(s)]
}

// Floats views memory that held numbers of one kind as room for another.
func Floats(s []uint32) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(s))), len(s))
}

// Prefetch asks the processor to start loading some elements. Indexes out of range do no harm.
func Prefetch[T any](s []T, indexes []uint32) {
	var element T
	prefetchLanes((*byte)(unsafe.Pointer(unsafe.SliceData(s))), int(unsafe.Sizeof(element)), indexes)
}

// PrefetchOne is Prefetch for one value. Nil does no harm.
func PrefetchOne[T any](p *T) {
	var first [1]uint32
	prefetchLanes((*byte)(unsafe.Pointer(p)), 0, first[:])
}

// hugePage is the size of a huge page on common processors.
const hugePage = 2 << 20

// MakeLarge is make for a slice that may take megabytes and be used at random. It asks for huge
// pages, which spare most page faults and address translations.
func MakeLarge[T any](n int) []T {
	s := make([]T, n)
	var element T
	if size := n * int(unsafe.Sizeof(element)); size >= 2*hugePage {
		all := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), size)
		skip := int(-uintptr(unsafe.Pointer(unsafe.SliceData(s))) % hugePage)
		adviseHuge(all[skip : skip+(size-skip)/hugePage*hugePage])
	}
	return s
}
