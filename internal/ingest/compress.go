package ingest

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// maxZstdWindow is what `zstd --long` uses, and bounds the memory that a file can ask for.
const maxZstdWindow = 128 << 20

// decompress returns the content of a gzip or zstd stream, unpacked on another goroutine, or else raw
// itself. After cancelling ctx, finish waits for that goroutine.
func decompress(ctx context.Context, raw *bufio.Reader) (_ *bufio.Reader, finish func(), _ error) {
	magic, err := peek(raw, 4)
	var unpacked io.ReadCloser
	switch {
	case err != nil:
		return nil, nil, err
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		unpacked, err = gzip.NewReader(raw)
	case string(magic) == "\x28\xb5\x2f\xfd", string(magic) == "\x50\x2a\x4d\x18": // pzstd starts with a skippable frame
		var decoder *zstd.Decoder
		if decoder, err = zstd.NewReader(raw, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow)); err == nil {
			unpacked = decoder.IOReadCloser()
		}
	default:
		return raw, func() {}, nil
	}
	if err != nil {
		return nil, nil, explainUnpacking(err)
	}
	ahead := readAhead(ctx, unpacker{unpacked})
	return bufio.NewReader(ahead), func() { <-ahead.done; _ = unpacked.Close() }, nil
}

type unpacker struct{ io.Reader }

func (u unpacker) Read(p []byte) (int, error) {
	n, err := u.Reader.Read(p)
	if unlessEOF(err) != nil {
		err = explainUnpacking(err)
	}
	return n, err
}

func explainUnpacking(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the compressed data is cut off; fetch or write the file again")
	}
	return fmt.Errorf("cannot decompress: %w", err)
}

// aheadReader reads its source on a goroutine, a few chunks ahead of its consumer.
type aheadReader struct {
	ctx     context.Context
	chunks  chan chunk
	done    chan struct{} // closed when the goroutine has left the source
	current chunk
}

type chunk struct {
	data []byte
	err  error
}

func readAhead(ctx context.Context, source io.Reader) *aheadReader {
	const chunkSize, queued = 64 << 10, 14
	r := &aheadReader{ctx: ctx, chunks: make(chan chunk, queued), done: make(chan struct{})}
	go func() {
		defer close(r.done)
		// Besides those queued, one buffer is being filled and one is being consumed.
		var buffers [queued + 2][]byte
		for i := 0; ; i = (i + 1) % len(buffers) {
			if buffers[i] == nil {
				buffers[i] = make([]byte, chunkSize)
			}
			n, err := source.Read(buffers[i])
			select {
			case r.chunks <- chunk{buffers[i][:n], err}:
			case <-ctx.Done():
				return
			}
			if err != nil {
				return
			}
		}
	}()
	return r
}

func (r *aheadReader) Read(p []byte) (int, error) {
	for len(r.current.data) == 0 {
		if r.current.err != nil {
			return 0, r.current.err
		}
		select {
		case r.current = <-r.chunks:
		case <-r.ctx.Done():
			return 0, r.ctx.Err()
		}
	}
	n := copy(p, r.current.data)
	r.current.data = r.current.data[n:]
	return n, nil
}

// countingReader counts bytes for the progress bar, and ends when its context does.
type countingReader struct {
	ctx    context.Context
	source io.Reader
	count  *atomic.Int64
}

func (r *countingReader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := r.source.Read(p)
	r.count.Add(int64(n))
	return n, err
}
