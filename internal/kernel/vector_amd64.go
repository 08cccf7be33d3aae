//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

//go:generate go run -C generate . -out ../avx2_amd64.s -stubs ../avx2_amd64.go -pkg kernel

// Each vector kernel does as much of its work as comes in whole vectors and says how much that was.
// The Go loop that called it does the rest, or all of it if useVectors is false.
var useVectors = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT

// Tables that the kernels read.
var (
	// setBits lists the set bits of each byte.
	setBits [256][8]uint8
	// unpackers spreads eight packed values over a vector, for each width up to maxVectorWidth.
	unpackers [maxVectorWidth + 1]struct {
		bytes            [32]uint8
		shifts, masks, _ [8]uint32
	}
	// constants has the bits of each nibble, the numbers 0 to 7, and a bit for each of eight lanes.
	constants = struct { //nolint:unused // Only assembly reads it.
		nibbleBits [16]uint8
		lanes      [8]uint32
		laneBits   [8]uint16
	}{
		[16]uint8{0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4},
		[8]uint32{0, 1, 2, 3, 4, 5, 6, 7},
		[8]uint16{1, 2, 4, 8, 16, 32, 64, 128},
	}
)

// maxVectorWidth is the widest value that always lies within four bytes.
const maxVectorWidth = 25

func init() {
	for b := range setBits {
		n := 0
		for bit := range 8 {
			if b>>bit&1 != 0 {
				setBits[b][n] = uint8(bit)
				n++
			}
		}
	}
	for width := range unpackers {
		u := &unpackers[width]
		for lane := range 8 {
			// The upper half of the vector is loaded from the byte in which its first value starts.
			bit := lane*width - lane/4*(width/2*8)
			u.shifts[lane], u.masks[lane] = uint32(bit%8), 1<<width-1
			for b := range 4 {
				u.bytes[4*lane+b] = uint8(bit/8 + b)
			}
		}
	}
}
