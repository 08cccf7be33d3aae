package cqltype

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// maxDigits bounds a varint or decimal, whose conversion takes more than linear time.
const maxDigits = 100_000

// floatDigits is the most digits before the point that a number field takes.
const floatDigits = 308

var (
	errNotNumber = errors.New("not a number")
	errFraction  = errors.New("not a whole number")
	errRange     = errors.New("out of range")
	errDigits    = fmt.Errorf("more than %d digits", maxDigits)
)

func bigInt(data []byte) *big.Int {
	n := new(big.Int).SetBytes(data)
	if data[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(data))))
	}
	return n
}

func appendBigInt(dst []byte, n *big.Int) []byte {
	negative := n.Sign() < 0
	if negative {
		n = new(big.Int).Not(n)
	}
	data := n.FillBytes(make([]byte, n.BitLen()/8+1))
	if negative {
		for i := range data {
			data[i] = ^data[i]
		}
	}
	return append(dst, data...)
}

// splitNumber reads decimal notation as signed digits, to be divided by ten to the power of scale.
func splitNumber(text string) (digits string, scale int64, err error) {
	if len(text) > maxDigits {
		return "", 0, errDigits
	}
	if i := strings.IndexAny(text, "eE"); i >= 0 {
		exponent, err := strconv.ParseInt(text[i+1:], 10, 40)
		if err != nil {
			return "", 0, errNotNumber
		}
		text, scale = text[:i], -exponent
	}
	whole, fraction, _ := strings.Cut(text, ".")
	digits = whole + fraction
	unsigned := digits
	if strings.HasPrefix(whole, "-") || strings.HasPrefix(whole, "+") {
		unsigned = digits[1:]
	}
	if unsigned == "" || strings.Trim(unsigned, "0123456789") != "" {
		return "", 0, errNotNumber
	}
	return digits, scale + int64(len(fraction)), nil
}

// wholeNumber reads any spelling of an integer, such as 7, 7.0 or 0.7e1.
func wholeNumber(text string) (*big.Int, error) {
	digits, scale, err := splitNumber(text)
	if err != nil {
		return nil, err
	}
	significant := strings.TrimRight(digits, "0")
	switch zeros := int64(len(digits)-len(significant)) - scale; {
	case strings.Trim(significant, "+-") == "":
		return new(big.Int), nil
	case zeros < 0:
		return nil, errFraction
	case zeros > maxDigits:
		return nil, errDigits
	default:
		n, _ := new(big.Int).SetString(significant+strings.Repeat("0", int(zeros)), 10)
		return n, nil
	}
}

func parseInt(text []byte, size int) (int64, error) {
	v, err := strconv.ParseInt(string(text), 10, 64)
	if err != nil {
		n, err := wholeNumber(string(text))
		if err != nil {
			return 0, err
		}
		if !n.IsInt64() {
			return 0, errRange
		}
		v = n.Int64()
	}
	if high := v >> (8*size - 1); high != 0 && high != -1 {
		return 0, errRange
	}
	return v, nil
}

func encodeDecimal(dst []byte, text string) ([]byte, error) {
	digits, scale, err := splitNumber(text)
	if err != nil {
		return nil, err
	}
	if scale != int64(int32(scale)) {
		return nil, errRange
	}
	unscaled, _ := new(big.Int).SetString(digits, 10)
	return appendBigInt(appendFixed(dst, scale, 4), unscaled), nil
}

// AppendScaled writes a varint divided by ten to the power of scale, in a form that keeps the scale.
func AppendScaled(dst, unscaled []byte, scale int64) []byte {
	var room [24]byte
	var digits []byte
	if len(unscaled) <= 8 {
		digits = strconv.AppendInt(room[:0], Int(unscaled), 10)
	} else {
		digits = bigInt(unscaled).Append(nil, 10)
	}
	start := len(dst)
	if digits[0] == '-' {
		dst, digits = append(dst, '-'), digits[1:]
	}
	const leadingZeros = "00000000000000000000"
	point := int64(len(digits)) - scale
	switch {
	case scale == 0:
		dst = append(dst, digits...)
	case scale > 0 && point > 0:
		dst = append(append(append(dst, digits[:point]...), '.'), digits[point:]...)
	case scale > 0 && -point <= int64(len(leadingZeros)):
		dst = append(append(append(dst, "0."...), leadingZeros[:-point]...), digits...)
	default:
		dst = strconv.AppendInt(append(append(dst, digits...), 'e'), -scale, 10)
	}
	if point > floatDigits {
		return AppendUnindexed(dst[:start], string(dst[start:]))
	}
	return dst
}

func readFloat(data []byte) float64 {
	if len(data) == 4 {
		return float64(math.Float32frombits(binary.BigEndian.Uint32(data)))
	}
	return math.Float64frombits(binary.BigEndian.Uint64(data))
}

// AppendFloat writes the shortest JSON that reads back as the same float of 32 or 64 bits.
func AppendFloat(dst []byte, f float64, bits int) []byte {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return AppendUnindexed(dst, `"NaN"`)
	case math.IsInf(f, 1):
		return AppendUnindexed(dst, `"Infinity"`)
	case math.IsInf(f, -1):
		return AppendUnindexed(dst, `"-Infinity"`)
	case size != 0 && (size < 1e-6 || size >= 1e15):
		return strconv.AppendFloat(dst, f, 'e', -1, bits)
	}
	return strconv.AppendFloat(dst, f, 'f', -1, bits)
}

func encodeFloat(dst, text []byte, size int) ([]byte, error) {
	f, err := strconv.ParseFloat(string(text), 8*size)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return nil, errRange
	case err != nil || bytes.ContainsAny(text, "xX_"):
		return nil, errNotNumber
	case math.IsNaN(f):
		f = math.Float64frombits(0x7ff8 << 48) // Java's NaN
	}
	if size == 4 {
		return binary.BigEndian.AppendUint32(dst, math.Float32bits(float32(f))), nil
	}
	return binary.BigEndian.AppendUint64(dst, math.Float64bits(f)), nil
}
