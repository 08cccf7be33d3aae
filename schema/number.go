package schema

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"
)

const signBit = 1 << 63

var (
	errNotNumber   = errors.New("is not a number")
	errNumberRange = errors.New("is beyond the range of a 64-bit float")
)

// AppendNumber appends the term of a decimal number. Terms sort as their numbers do, equal numbers
// such as 5 and 5.0 have one term, and every int64, uint64 and float64 is exact.
//
// A term is the greatest float64 not above the number, as 8 sortable bytes less their trailing zeros.
// An integer that is no float64 keeps all 8 and adds 2 bytes for the difference.
func AppendNumber(dst []byte, text string) ([]byte, error) {
	term, err := appendNumber(dst, text)
	if err != nil {
		return dst, fmt.Errorf("%.80q %w", text, err)
	}
	return term, nil
}

// appendNumber appends the nearest term even when it returns errNumberRange.
func appendNumber(dst []byte, text string) ([]byte, error) {
	for i := range len(text) {
		// This keeps out what else ParseFloat reads: NaN, Inf, hexadecimal and underscores.
		if c := text[i]; !isDigit(c) && c != '.' && c != '-' && c != '+' && c|0x20 != 'e' {
			return dst, errNotNumber
		}
	}
	f, err := strconv.ParseFloat(text, 64)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return appendFloat(dst, math.Copysign(math.MaxFloat64, f)), errNumberRange
	case err != nil:
		return dst, errNotNumber
	case math.Abs(f) >= 1<<53:
		whole, fraction, _ := strings.Cut(strings.TrimLeft(text, "+-"), ".")
		if strings.Trim(fraction, "0") == "" {
			if magnitude, err := strconv.ParseUint(whole, 10, 64); err == nil {
				return appendLargeInteger(dst, f < 0, magnitude), nil
			}
		}
	}
	return appendFloat(dst, f), nil
}

func appendLargeInteger(dst []byte, negative bool, magnitude uint64) []byte {
	step := uint64(1) << max(bits.Len64(magnitude)-53, 0)
	rest := magnitude & (step - 1)
	floor := float64(magnitude - rest)
	if negative {
		floor = -floor
		if rest != 0 {
			floor, rest = floor-float64(step), step-rest
		}
	}
	if rest == 0 {
		return appendFloat(dst, floor)
	}
	return binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint64(dst, floatKey(floor)), uint16(rest))
}

func appendFloat(dst []byte, f float64) []byte {
	key := floatKey(f)
	dst = binary.BigEndian.AppendUint64(dst, key)
	return dst[:len(dst)-bits.TrailingZeros64(key)/8]
}

// floatKey negates negative numbers instead of inverting them, which keeps their trailing zeros and
// makes -0 equal to 0.
func floatKey(f float64) uint64 {
	b := math.Float64bits(f)
	if b&signBit != 0 {
		return -b
	}
	return b | signBit
}

func splitNumber(term []byte) (floor float64, rest uint64) {
	var padded [10]byte
	copy(padded[:], term)
	key := binary.BigEndian.Uint64(padded[:])
	if key&signBit == 0 {
		key = -key
	} else {
		key &^= signBit
	}
	return math.Float64frombits(key), uint64(binary.BigEndian.Uint16(padded[8:]))
}

func decodeNumber(term []byte) json.Number {
	floor, rest := splitNumber(term)
	switch size := math.Abs(floor); {
	case floor != math.Trunc(floor) && size >= 1e-6:
		return json.Number(strconv.FormatFloat(floor, 'f', -1, 64))
	case floor != math.Trunc(floor) || size >= 1<<64 && rest == 0:
		return json.Number(strconv.FormatFloat(floor, 'e', -1, 64))
	case floor < 0:
		// Halving first keeps a floor of -2^64 within uint64.
		half := uint64(size / 2)
		if rest == 0 {
			return json.Number("-" + strconv.FormatUint(uint64(size), 10))
		}
		return json.Number("-" + strconv.FormatUint(half-rest+half, 10))
	}
	return json.Number(strconv.FormatUint(uint64(floor)+rest, 10))
}
