package pattern

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Distance measures how far terms are from one word, as Lucene does: inserting, deleting or changing a
// code point, or swapping two neighbours, is one edit. It is safe for concurrent use.
type Distance struct {
	word []rune
	// ascii has a bit for each place of a character in a word of at most maxBitParallel.
	ascii [utf8.RuneSelf]uint64
}

const maxBitParallel = 64

// NewDistance prepares to measure distances from word.
func NewDistance(word string) *Distance {
	d := &Distance{word: []rune(word)}
	for i, r := range d.word {
		if r < utf8.RuneSelf {
			d.ascii[r] |= 1 << i
		}
	}
	return d
}

// Within returns the distance to term if it is at most edits.
func (d *Distance) Within(term []byte, edits int) (distance int, ok bool) {
	length := len(d.word)
	if len(term) < length-edits || len(term) > utf8.UTFMax*(length+edits) {
		return 0, false
	}
	if length == 0 || length > maxBitParallel {
		for distance := 0; distance <= edits; distance++ {
			if reaches(d.word, term, distance) {
				return distance, true
			}
		}
		return 0, false
	}

	// Hyyrö's algorithm keeps a column of the usual table as bits: where it goes up and down by one,
	// and where it equals the cell on the diagonal before.
	up, down, same, before := ^uint64(0), uint64(0), uint64(0), uint64(0)
	bottom := uint(length-1) % maxBitParallel
	distance = length
	for at := 0; at < len(term); {
		var places uint64
		if c := term[at]; c < utf8.RuneSelf {
			places = d.ascii[c]
			at++
		} else {
			r, size := utf8.DecodeRune(term[at:])
			places = d.places(r)
			at += size
		}
		swapped := (^same & places) << 1 & before
		same = (places&up + up) ^ up | places | down | swapped
		rises, falls := down|^(same|up), same&up
		distance += int(rises>>bottom&1) - int(falls>>bottom&1)
		if distance-(len(term)-at) > edits {
			return 0, false
		}
		rises = rises<<1 | 1
		up, down, before = falls<<1|^(same|rises), same&rises, places
	}
	if distance > edits {
		return 0, false
	}
	return distance, true
}

func (d *Distance) places(r rune) (places uint64) {
	for i, other := range d.word {
		if other == r {
			places |= 1 << i
		}
	}
	return places
}

// reaches tries each edit at the first difference, which is quick for any length when edits are few.
func reaches(word []rune, term []byte, edits int) bool {
	first, size := utf8.DecodeRune(term)
	for len(word) > 0 && size > 0 && word[0] == first {
		word, term = word[1:], term[size:]
		first, size = utf8.DecodeRune(term)
	}
	if len(word) == 0 || size == 0 {
		return len(word)+utf8.RuneCount(term) <= edits
	}
	if edits == 0 {
		return false
	}
	rest := term[size:]
	second, size := utf8.DecodeRune(rest)
	swapped := len(word) > 1 && size > 0 && word[0] == second && word[1] == first
	return swapped && reaches(word[2:], rest[size:], edits-1) ||
		reaches(word[1:], rest, edits-1) || reaches(word[1:], term, edits-1) || reaches(word, rest, edits-1)
}

// Nearest returns the name that is most likely meant: one that differs by case or a few edits, or else
// a nested name that ends in it. It returns "" if none is near.
func Nearest(name string, among []string) string {
	name = strings.ToLower(name)
	d := NewDistance(name)
	nearest, edits := "", min(len(d.word)/3, 3)
	for _, other := range among {
		if distance, ok := d.Within([]byte(strings.ToLower(other)), edits); ok {
			nearest, edits = other, distance-1
		}
	}
	if nearest != "" {
		return nearest
	}
	if i := slices.IndexFunc(among, func(other string) bool { return strings.HasSuffix(strings.ToLower(other), "."+name) }); i >= 0 {
		return among[i]
	}
	return ""
}
