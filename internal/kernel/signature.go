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

// Likeness says which signatures to keep: those that lack at most Lacking bits of Needed, and have at
// most Extra bits outside Allowed. Neither limit is above 2.
type Likeness struct {
	Needed, Allowed uint32
	Lacking, Extra  int
}

// Keep writes the indexes of the signatures that it keeps to dst, which must have room for them all.
func (l Likeness) Keep(dst, signatures []uint32) []uint32 {
	dst = dst[:len(signatures)]
	// v & (v-1) drops a bit, and v & (v-0) does nothing.
	drops := [4]uint32{uint32(min(l.Lacking, 1)), uint32(min(l.Extra, 1)), uint32(l.Lacking / 2), uint32(l.Extra / 2)}
	done, n := nearLanes(dst, signatures, l.Needed, l.Allowed, &drops)
	for i := done; i < len(signatures); i++ {
		lacking, extra := l.Needed&^signatures[i], signatures[i]&^l.Allowed
		lacking, extra = lacking&(lacking-drops[0]), extra&(extra-drops[1])
		if lacking&(lacking-drops[2])|extra&(extra-drops[3]) == 0 {
			dst[n] = uint32(i)
			n++
		}
	}
	return dst[:n]
}
