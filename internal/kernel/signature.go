package kernel

// Signature has a bit for each kind of character in a term. One edit removes at most one bit and
// adds at most one, so signatures rule out most terms before they are compared.
func Signature(term string) uint32 {
	var signature uint32
	for _, r := range term {
		if 'a' <= r && r <= 'z' {
			signature |= 1 << (r - 'a')
		} else if r < 0x80 {
			signature |= 1 << (26 + r%6)
		} else {
			signature |= 1 << (r & 31)
		}
	}
	return signature
}

// NearSignatures writes to dst the index of each signature that lacks at most edits (0 to 2) bits of
// needed and has at most edits bits outside allowed. dst must have room for them all.
func NearSignatures(dst, signatures []uint32, needed, allowed uint32, edits int) []uint32 {
	dst = dst[:len(signatures)]
	// v & (v-1) drops a bit, and v & (v-0) does nothing.
	first, second := uint32(min(edits, 1)), uint32(edits/2)
	done, n := nearLanes(dst, signatures, needed, allowed, first, second)
	for i := done; i < len(signatures); i++ {
		lacking, extra := needed&^signatures[i], signatures[i]&^allowed
		lacking, extra = lacking&(lacking-first), extra&(extra-first)
		if lacking&(lacking-second)|extra&(extra-second) == 0 {
			dst[n] = uint32(i)
			n++
		}
	}
	return dst[:n]
}
