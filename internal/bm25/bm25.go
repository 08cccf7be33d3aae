// Package bm25 is Lucene's BM25, to the last bit.
//
// Each product is wrapped in float32(), which stops the compiler from fusing it with an addition
// and so rounding differently from Java.
package bm25

import (
	"math"
	"math/bits"
)

// The parameters of BM25.
const (
	K1 float32 = 1.2
	B  float32 = 0.75
)

// exactLengths is how many lengths a norm holds without rounding.
const exactLengths = 24

// Norm squeezes a field's length into a byte, keeping the top four bits of a long one.
func Norm(length uint32) uint8 {
	if length < exactLengths+8 {
		return uint8(length)
	}
	rest := min(length, math.MaxInt32) - exactLengths
	shift := bits.Len32(rest) - 4
	return uint8(exactLengths + (shift+1)<<3 + int(rest>>shift&7))
}

var shortNorms = func() (norms [1 << 10]uint8) {
	for length := range norms {
		norms[length] = Norm(uint32(length))
	}
	return norms
}()

// Norms is Norm for many lengths, without its unpredictable branch.
func Norms(dst []uint8, lengths []uint32) {
	dst = dst[:len(lengths)]
	for i, length := range lengths {
		if length < uint32(len(shortNorms)) {
			dst[i] = shortNorms[length]
		} else {
			dst[i] = Norm(length)
		}
	}
}

// Length returns the length that a norm stands for.
func Length(norm uint8) uint32 {
	if norm < exactLengths+8 {
		return uint32(norm)
	}
	code := uint32(norm - exactLengths)
	return exactLengths + (code&7|8)<<(code>>3-1)
}

// IDF weighs a term that docFreq of docs documents have.
func IDF(docFreq, docs int) float32 {
	return float32(math.Log(1 + (float64(docs-docFreq)+0.5)/(float64(docFreq)+0.5)))
}

// Table holds what a score takes from a field's length, for each norm.
type Table [256]float32

// NewTable makes the table of a field with this average length.
func NewTable(average float32) *Table {
	var t Table
	for norm := range t {
		t[norm] = 1 / float32(K1*(1-B+float32(B*float32(Length(uint8(norm))))/average))
	}
	return &t
}

// Score is the score of a term whose boost times idf is weight.
func (t *Table) Score(weight, freq float32, norm uint8) float32 {
	return weight - weight/(1+float32(freq*t[norm]))
}
