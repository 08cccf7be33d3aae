// Package spool groups a stream of documents by a key, in bounded memory: it sorts what fits,
// spills that run to a temporary file, and merges the runs when they are read.
package spool

import (
	"bufio"
	"bytes"
	"cmp"
	"container/heap"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"

	"github.com/lucandra/lucandra/schema"
)

// Spool is for one goroutine. Close releases its file.
type Spool struct {
	memory  int
	data    []byte // the records that are not spilled yet
	entries []entry

	file *os.File
	runs []*io.SectionReader
	size int64
}

// entry locates a record in Spool.data.
type entry struct {
	key        string
	start, end int
}

const entrySize = 48 // bytes, with the smallest key

// Record is a document with its key.
type Record struct {
	Key string
	schema.Document
}

// New returns a spool that holds about this many bytes in memory.
func New(memory int) *Spool { return &Spool{memory: memory} }

// Add copies a record.
func (s *Spool) Add(record Record) error {
	start := len(s.data)
	s.data = appendRecord(s.data, record)
	s.entries = append(s.entries, entry{record.Key, start, len(s.data)})
	if len(s.data)+len(s.entries)*entrySize < s.memory {
		return nil
	}
	if err := s.spill(); err != nil {
		return fmt.Errorf("sorting documents in a temporary file: %w; TMPDIR chooses its folder", err)
	}
	return nil
}

func (s *Spool) spill() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "lucandra-spool-"); err != nil {
			return err
		}
		// Where an open file can lose its name, not even a crash leaves it behind.
		_ = os.Remove(s.file.Name())
	}
	out := bufio.NewWriterSize(s.file, 1<<20)
	s.writeSorted(out)
	if err := out.Flush(); err != nil {
		return err
	}
	s.runs = append(s.runs, io.NewSectionReader(s.file, s.size, int64(len(s.data))))
	s.size += int64(len(s.data))
	s.data, s.entries = s.data[:0], s.entries[:0]
	return nil
}

// writeSorted leaves a write's error for out to report.
func (s *Spool) writeSorted(out io.Writer) {
	slices.SortFunc(s.entries, func(a, b entry) int { return cmp.Or(cmp.Compare(a.key, b.key), a.start-b.start) })
	for _, e := range s.entries {
		_, _ = out.Write(s.data[e.start:e.end])
	}
}

// All yields the records in order of key, and those with one key in the order they were added. The
// caller owns each record. All can be called more than once.
func (s *Spool) All() iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		var unspilled bytes.Buffer
		unspilled.Grow(len(s.data))
		s.writeSorted(&unspilled)
		var sources []io.Reader
		for _, run := range s.runs {
			sources = append(sources, io.NewSectionReader(run, 0, run.Size()))
		}
		if err := merge(append(sources, &unspilled), yield); err != nil {
			yield(Record{}, fmt.Errorf("reading documents back from a temporary file: %w", err))
		}
	}
}

// Close removes the temporary file.
func (s *Spool) Close() error {
	if s.file == nil {
		return nil
	}
	defer os.Remove(s.file.Name())
	return s.file.Close()
}

func merge(sources []io.Reader, yield func(Record, error) bool) error {
	var heads runs
	for i, source := range sources {
		r := &run{order: i, in: bufio.NewReaderSize(source, 32<<10)}
		if more, err := readRecord(r.in, &r.head); err != nil {
			return err
		} else if more {
			heap.Push(&heads, r)
		}
	}
	for len(heads) > 0 && yield(heads[0].head, nil) {
		if more, err := readRecord(heads[0].in, &heads[0].head); err != nil {
			return err
		} else if more {
			heap.Fix(&heads, 0)
		} else {
			heap.Pop(&heads)
		}
	}
	return nil
}

type run struct {
	order int
	in    *bufio.Reader
	head  Record
}

// runs is a heap with the run of the next record on top.
type runs []*run

func (h runs) Len() int      { return len(h) }
func (h runs) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *runs) Push(r any)   { *h = append(*h, r.(*run)) }

func (h runs) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(h[i].head.Key, h[j].head.Key), h[i].order-h[j].order) < 0
}

func (h *runs) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
