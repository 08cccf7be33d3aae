package ingest

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/hamba/avro/v2"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"

	"github.com/lucandra/lucandra/internal/avrojson"
	"github.com/lucandra/lucandra/schema"
)

// The container is framed here because the library's reader allocates whatever size a block claims,
// and takes some files that are cut off for complete ones.
const (
	avroMagic    = "Obj\x01"
	avroSyncSize = 16
	maxAvroBlock = 4 * schema.MaxDocumentSize
)

var (
	errNotAvro   = errors.New("this is not an Avro container file; leave out --format, or choose another")
	errAvroBlock = fmt.Errorf("a block is damaged or larger than %d MiB", maxAvroBlock>>20)
)

func isAvro(head []byte) bool { return bytes.HasPrefix(head, []byte(avroMagic)) }

// avroFile reads a container. Its first error sticks.
type avroFile struct {
	source *bufio.Reader
	codec  string
	zstd   *zstd.Decoder
	err    error
}

// readAvro reads a container file, numbering its records as other formats number lines.
func (in *input) readAvro(source *bufio.Reader) error {
	f := &avroFile{source: source}
	if !isAvro(f.take(int64(len(avroMagic)))) {
		return errNotAvro
	}
	writerSchema, sync := f.header(), f.take(avroSyncSize)
	for number := 1; f.err == nil; {
		if _, err := source.Peek(1); err != nil {
			return unlessEOF(err)
		}
		count, block := f.long(), f.take(f.long())
		if !bytes.Equal(f.take(avroSyncSize), sync) || count < 0 || count > maxAvroBlock {
			f.fail(errAvroBlock)
		}
		block = f.unpack(block)
		for ; count > 0 && f.err == nil; count, number = count-1, number+1 {
			var err error
			if in.source, block, err = avrojson.Append(in.source[:0], writerSchema, block); err != nil {
				return in.fail(number, "invalid Avro record: %w", err)
			}
			if err := in.record(in.source, number); err != nil {
				return err
			}
		}
		if len(block) > 0 {
			f.fail(errors.New("a block holds more than its records"))
		}
		in.reportProgress()
	}
	if errors.Is(f.err, io.EOF) || errors.Is(f.err, io.ErrUnexpectedEOF) {
		return errors.New("the Avro file is cut off; fetch or write it again")
	}
	return fmt.Errorf("cannot read the Avro file: %w", f.err)
}

func (f *avroFile) fail(err error) {
	if f.err == nil {
		f.err = err
	}
}

func (f *avroFile) long() int64 {
	n, err := binary.ReadVarint(f.source)
	f.fail(err)
	return n
}

func (f *avroFile) take(size int64) []byte {
	if size < 0 || size > maxAvroBlock {
		f.fail(errAvroBlock)
	}
	if f.err != nil {
		return nil
	}
	data := make([]byte, size)
	_, f.err = io.ReadFull(f.source, data)
	return data
}

func (f *avroFile) header() avro.Schema {
	var text []byte
	for count := f.long(); count != 0 && f.err == nil; count = f.long() {
		if count < 0 {
			count = -count
			f.long() // the size of this part of the map
		}
		for ; count > 0 && f.err == nil; count-- {
			switch key, value := f.take(f.long()), f.take(f.long()); string(key) {
			case "avro.schema":
				text = value
			case "avro.codec":
				f.codec = string(value)
			}
		}
	}
	parsed, err := avrojson.ParseSchema(text)
	if err != nil {
		f.fail(fmt.Errorf("its schema is invalid: %.200q", err.Error()))
	}
	return parsed
}

func (f *avroFile) unpack(block []byte) (data []byte) {
	if f.err != nil {
		return nil
	}
	switch f.codec {
	case "", "null":
		data = block
	case "deflate":
		data, f.err = io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(block)), maxAvroBlock+1))
	case "snappy":
		data, f.err = unpackSnappy(block)
	case "zstandard":
		if f.zstd == nil {
			f.zstd, f.err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxAvroBlock))
		}
		if f.err == nil {
			data, f.err = f.zstd.DecodeAll(block, nil)
		}
	default:
		f.fail(fmt.Errorf("its codec is %.40q; those supported are null, deflate, snappy and zstandard", f.codec))
	}
	if len(data) > maxAvroBlock {
		f.fail(errAvroBlock)
	}
	return data
}

func unpackSnappy(block []byte) ([]byte, error) {
	packed := block[:max(len(block)-crc32.Size, 0)]
	if size, err := snappy.DecodedLen(packed); err != nil || size > maxAvroBlock {
		return nil, errAvroBlock
	}
	data, err := snappy.Decode(nil, packed)
	if err != nil || crc32.ChecksumIEEE(data) != binary.BigEndian.Uint32(block[len(packed):]) {
		return nil, errAvroBlock
	}
	return data, nil
}
