package search

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"time"

	"github.com/lucandra/lucandra/internal/kernel"
	"github.com/lucandra/lucandra/schema"
)

// A cursor is the last hit of a page: the sort's checksum, the index's version, the document's number
// and score, and then its id and its sort values, each after its length.

const cursorHeader = 4 + 8 + 4 + 4

func (o *order) checksum() (sum uint32) {
	for _, key := range o.keys {
		if sum = crc32.Update(sum+1, crc32.IEEETable, kernel.Bytes(key.Field)); key.Descending {
			sum = ^sum
		}
	}
	return sum
}

func (x *execution) cursor(o *order, last *Hit) string {
	data := binary.BigEndian.AppendUint32(make([]byte, 0, 128), o.checksum())
	data = binary.BigEndian.AppendUint64(data, uint64(x.reader.Version()))
	data = binary.BigEndian.AppendUint64(data, scoreKey(last.Score, last.Doc))
	id := sortValue{}
	if last.Stored != nil {
		id.term = last.ID
	}
	appendValue := func(value sortValue) {
		data = append(binary.BigEndian.AppendUint16(append(data, value.kind), uint16(len(value.term))), value.term...)
	}
	if appendValue(id); len(o.keys) > 0 {
		for _, value := range o.best[len(o.best)-1].values {
			appendValue(value)
		}
	}
	return kernel.String(base64.RawURLEncoding.AppendEncode(nil, data))
}

func (o *order) parseCursor(text string) (after sortedHit, id string, version int64, ok bool) {
	data, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil || len(data) < cursorHeader || binary.BigEndian.Uint32(data) != o.checksum() {
		return after, "", 0, false
	}
	version = int64(binary.BigEndian.Uint64(data[4:]))
	after.score, after.doc = splitKey(binary.BigEndian.Uint64(data[12:]))
	for data = data[cursorHeader:]; len(data) >= 3; {
		end := 3 + int(binary.BigEndian.Uint16(data[1:]))
		if end > len(data) || int(data[0]) >= len(kindOrder) && data[0] != missing {
			break
		}
		after.values, data = append(after.values, sortValue{data[0], string(data[3:end])}), data[end:]
	}
	if len(data) > 0 || len(after.values) != 1+len(o.keys) {
		return after, "", 0, false
	}
	id, after.values = after.values[0].term, after.values[1:]
	return after, id, version, true
}

// resume makes an order start where the request says.
func (x *execution) resume(req *Request, p *plan, o *order) {
	if req.After == "" && len(req.AfterValues) == 0 || x.err != nil {
		return
	}
	after, id, version, ok := o.parseCursor(req.After)
	switch {
	case req.After == "":
		after = x.afterValues(o, req.AfterValues)
	case !ok:
		x.refuse("the cursor is not one that a search with this sort returned")
	case version != x.reader.Version():
		x.relocate(&after, id, p, o)
	}
	if o.after = &after; len(o.keys) == 0 {
		x.top.ceiling = scoreKey(after.score, after.doc)
	}
}

// relocate finds a cursor's document in a changed index, where numbers and scores have shifted.
func (x *execution) relocate(after *sortedHit, id string, p *plan, o *order) {
	by := func(name string) bool {
		return slices.ContainsFunc(o.keys, func(k sortKey) bool { return k.Field == name })
	}
	if by(schema.IDField) && !o.scored && !by(ByDoc) {
		after.doc = math.MaxUint32
		return
	}
	for _, s := range x.segments {
		s.WantID(&x.fetch, id)
	}
	for number, s := range x.segments {
		docs, err := s.FindID(&x.fetch, id)
		if !x.ok(err) || len(docs) == 0 {
			continue
		}
		x.enter(number)
		if after.doc = s.Base + docs[0]; o.scored {
			m, _ := x.bind(p, true).(scorer)
			scores := make([]float32, 1)
			if m == nil || x.err != nil || m.score(make([]uint32, 1), scores, docs[:1], 0) == 0 {
				continue
			}
			after.score = scores[0]
		}
		for i, key := range o.keys {
			switch key.Field {
			case ByScore:
				after.values[i] = numberValue(math.Float32bits(after.score))
			case ByDoc:
				after.values[i] = numberValue(after.doc)
			}
		}
		return
	}
	x.ok(ErrStaleCursor)
}

// afterValues turns a hit's SortValues back into its place, after every document that ties with it.
func (x *execution) afterValues(o *order, shown []any) sortedHit {
	after := sortedHit{doc: math.MaxUint32}
	keys := o.keys
	if len(keys) == 0 {
		keys = []sortKey{{SortField: SortField{Field: ByScore}}}
	}
	if len(shown) != len(keys) {
		x.refuse("there are %d values to search after, for a sort of %d fields", len(shown), len(keys))
		return after
	}
	for i, key := range keys {
		value, ok := parseSortValue(key.Field, shown[i])
		if !ok {
			x.refuse("%v is not a value of %q to search after", shown[i], key.Field)
		}
		if after.values = append(after.values, value); key.Field == ByScore {
			after.score = math.Float32frombits(value.number())
		}
	}
	return after
}

func parseSortValue(field string, shown any) (sortValue, bool) {
	switch shown := shown.(type) {
	case nil:
		return sortValue{kind: missing}, field != ByScore && field != ByDoc
	case string:
		if field != schema.IDField {
			shown = string(schema.AppendWhole(nil, []byte(shown)))
		}
		return sortValue{kindPlace(schema.KindWhole), shown}, field != ByScore && field != ByDoc
	case time.Time:
		return sortValue{kindPlace(schema.KindDate), string(schema.AppendDate(nil, shown))}, true
	case bool:
		return sortValue{kindPlace(schema.KindBool), string(schema.AppendBool(nil, shown))}, true
	}
	number := json.Number(fmt.Sprint(shown))
	float, err := number.Float64()
	switch field {
	case ByScore:
		return numberValue(math.Float32bits(float32(float))), err == nil && float >= 0
	case ByDoc:
		return numberValue(uint32(float)), err == nil && float >= 0
	}
	term, err := schema.AppendNumber(nil, string(number))
	return sortValue{kindPlace(schema.KindNumber), string(term)}, err == nil
}
