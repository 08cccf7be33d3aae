package avrojson

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/hamba/avro/v2"
)

// maxDecimal bounds the bytes and the scale of a decimal, whose conversion takes more than linear time.
const maxDecimal = 1 << 15

// appendFloat writes NaN and the infinities, which JSON lacks, as strings.
func appendFloat(dst []byte, f float64, bits int) []byte {
	switch size := math.Abs(f); {
	case math.IsNaN(f), math.IsInf(f, 0):
		return strconv.AppendQuote(dst, fmt.Sprint(f))
	case size == 0, size >= 1e-6 && size < 1e15:
		return strconv.AppendFloat(dst, f, 'f', -1, bits)
	}
	return strconv.AppendFloat(dst, f, 'e', -1, bits)
}

func logicalType(logical avro.LogicalSchema) avro.LogicalType {
	if logical == nil {
		return ""
	}
	return logical.Type()
}

// integer writes a date or time in ISO form, unless it is outside the years 1 to 9999.
func (r *reader) integer(v int64, logical avro.LogicalSchema) {
	var t time.Time
	layout := ""
	switch logicalType(logical) {
	case avro.Date:
		t, layout = time.Unix(min(max(v, math.MinInt32), math.MaxInt32)*86400, 0), time.DateOnly
	case avro.TimeMillis:
		t, layout = time.UnixMilli(v), "15:04:05.999"
	case avro.TimeMicros:
		t, layout = time.UnixMicro(v), "15:04:05.999999"
	case avro.TimestampMillis, avro.LocalTimestampMillis:
		t, layout = time.UnixMilli(v), "2006-01-02T15:04:05.000Z"
	case avro.TimestampMicros, avro.LocalTimestampMicros:
		t, layout = time.UnixMicro(v), "2006-01-02T15:04:05.000000Z"
	}
	if t = t.UTC(); layout == "" || t.Year() < 1 || t.Year() > 9999 {
		r.json = strconv.AppendInt(r.json, v, 10)
	} else {
		r.json = append(t.AppendFormat(append(r.json, '"'), layout), '"')
	}
}

func (r *reader) bytes(data []byte, logical avro.LogicalSchema) {
	switch decimal, isDecimal := logical.(*avro.DecimalLogicalSchema); {
	case isDecimal && (len(data) == 0 || len(data) > maxDecimal || decimal.Scale() > maxDecimal):
		r.fail(fmt.Errorf("a decimal of %d bytes and scale %d", len(data), decimal.Scale()))
	case isDecimal:
		unscaled := new(big.Int).SetBytes(data)
		if int8(data[0]) < 0 {
			unscaled.Sub(unscaled, new(big.Int).SetBit(new(big.Int), 8*len(data), 1))
		}
		divisor := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(decimal.Scale())), nil)
		r.json = append(r.json, new(big.Rat).SetFrac(unscaled, divisor).FloatString(decimal.Scale())...)
	case logicalType(logical) == avro.Duration && len(data) == 12:
		part := func(i int) uint32 { return binary.LittleEndian.Uint32(data[4*i:]) }
		r.json = fmt.Appendf(r.json, `"%dmo%dd%dms"`, part(0), part(1), part(2))
	default:
		r.json = append(base64.StdEncoding.AppendEncode(append(r.json, '"'), data), '"')
	}
}
