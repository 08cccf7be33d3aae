//go:build !amd64 || purego

package kernel

// Without vector kernels nothing is done ahead, and the plain Go loops do all the work.

var useVectors = false

func unpackGroups([]uint32, []byte) (done, used int)                            { return 0, 0 }
func andWords(_, _, _ []uint64) int                                             { return 0 }
func orWords(_, _, _ []uint64) int                                              { return 0 }
func andNotWords(_, _, _ []uint64) int                                          { return 0 }
func countAndWords(_, _ []uint64) (done, count int)                             { return 0, 0 }
func rangeWords(_ []uint64, _ []uint32, _, _ uint32) int                        { return 0 }
func probeValues(_, _ []uint32, _ []uint64, _, _, _, _ uint32) (done, kept int) { return 0, 0 }
func probePlaces(_, _ []uint32, _ []uint64, _, _, _, _ uint32) (done, kept int) { return 0, 0 }
func addScaledLanes([]uint16, []uint8, uint16) int                              { return 0 }
func maskLanes([]uint16, []uint64) int                                          { return 0 }
func peakSpans(_, _ []uint16) int                                               { return 0 }
func betweenLanes(_ []uint32, _ []uint16, _, _ uint16, _ uint32) (done, n int)  { return 0, 0 }
func nearLanes(_, _ []uint32, _, _ uint32, _ *[4]uint32) (done, n int)          { return 0, 0 }
func belowLanes(_, _ []uint32, _ uint32) (done, n int)                          { return 0, 0 }
func lackingLanes([]BlockSums, []uint32, []uint64, []uint8, uint16) int         { return 0 }
func reachingLanes([]uint32, []BlockSums, []uint32, []uint16, []uint64, uint16) (done, n int) {
	return 0, 0
}

func nonZeroLanes([]uint32, []uint64, uint32) (done, n int)     { return 0, 0 }
func extractLanes([]uint32, []uint64, []uint32) (done, n int)   { return 0, 0 }
func accumulateLanes([]uint32, uint32) (done, highest int)      { return 0, 0 }
func sumGroups(_, _ []uint32, _ []byte, _ int) (done, used int) { return 0, 0 }
func prefetchLanes(*byte, int, []uint32) int                    { return 0 }
