package bm25

import "testing"

func TestNormsKeepFourBitsOfLongLengths(t *testing.T) {
	for length, want := range map[uint32]uint32{0: 0, 23: 23, 40: 40, 41: 40, 57: 56, 100: 96, 1000: 984, 1 << 31: 2013265944} {
		if got := Length(Norm(length)); got != want {
			t.Errorf("length %d is kept as %d, want %d", length, got, want)
		}
	}
	for norm := range 256 {
		if got := Norm(Length(uint8(norm))); int(got) != norm {
			t.Errorf("norm %d comes back as %d", norm, got)
		}
	}
}
