package avrojson

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"strconv"
	"time"

	"github.com/hamba/avro/v2"

	"github.com/lucandra/lucandra/internal/cqltype"
)

// maxDecimal bounds the bytes and the scale of a decimal, whose conversion takes more than linear time.
const maxDecimal = 1 << 15

const (
	timestampNanos      = "timestamp-nanos"
	localTimestampNanos = "local-timestamp-nanos"
)

func logicalType(logical avro.LogicalSchema) avro.LogicalType {
	if logical == nil {
		return ""
	}
	return logical.Type()
}

// integerType also finds the types of Avro 1.12, which the library leaves among the properties.
func integerType(s *avro.PrimitiveSchema) avro.LogicalType {
	if s.Logical() == nil && s.Type() == avro.Long {
		if name, _ := s.Prop("logicalType").(string); name == timestampNanos || name == localTimestampNanos {
			return timestampNanos
		}
	}
	return logicalType(s.Logical())
}

func (r *reader) integer(v int64, logical avro.LogicalType) {
	switch logical {
	case avro.Date:
		r.json = cqltype.AppendDate(r.json, v)
	case avro.TimeMillis:
		r.json = cqltype.AppendTime(r.json, v*1e6)
	case avro.TimeMicros:
		r.json = cqltype.AppendTime(r.json, v*1e3)
	case avro.TimestampMillis, avro.LocalTimestampMillis:
		r.json = cqltype.AppendTimestamp(r.json, v)
	case avro.TimestampMicros, avro.LocalTimestampMicros:
		if t := time.UnixMicro(v).UTC(); t.Year() >= 1 && t.Year() <= 9999 {
			r.json = append(t.AppendFormat(append(r.json, '"'), "2006-01-02T15:04:05.000000Z"), '"')
		} else {
			r.json = cqltype.AppendTimestamp(r.json, t.UnixMilli())
		}
	case timestampNanos:
		r.json = append(time.Unix(0, v).UTC().AppendFormat(append(r.json, '"'), "2006-01-02T15:04:05.000000000Z"), '"')
	default:
		r.json = strconv.AppendInt(r.json, v, 10)
	}
}

func (r *reader) bytes(data []byte, logical avro.LogicalSchema) {
	switch decimal, isDecimal := logical.(*avro.DecimalLogicalSchema); {
	case isDecimal && (len(data) == 0 || len(data) > maxDecimal || decimal.Scale() > maxDecimal):
		r.fail(fmt.Errorf("a decimal of %d bytes and scale %d", len(data), decimal.Scale()))
	case isDecimal:
		r.json = cqltype.AppendScaled(r.json, data, int64(decimal.Scale()))
	case logicalType(logical) == avro.Duration && len(data) == 12:
		part := func(i int) uint32 { return binary.LittleEndian.Uint32(data[4*i:]) }
		r.json = fmt.Appendf(r.json, `"%dmo%dd%dms"`, part(0), part(1), part(2))
	default:
		r.json = append(base64.StdEncoding.AppendEncode(append(r.json, '"'), data), '"')
	}
}
