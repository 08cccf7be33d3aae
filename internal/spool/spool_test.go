package spool

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lucandra/lucandra/schema"
)

func TestGroupsLikeAStableSortAtAnyMemory(t *testing.T) {
	for _, memory := range []int{1, 300, 10_000, 1 << 30} {
		folder := t.TempDir()
		t.Setenv("TMPDIR", folder)
		random := rand.New(rand.NewPCG(1, uint64(memory)))
		s := New(memory)
		var want []Record
		for i := range 500 {
			record := Record{strings.Repeat("k", random.IntN(20)), schema.Document{
				ID: fmt.Sprint(i), Source: fmt.Appendf(nil, `{"n":%d}`, random.Int()), Version: int64(i % 3),
				Origin: "table", Place: schema.Place{File: "a.jsonl", Line: i},
			}}
			if i%2 == 0 {
				record.Expires = time.UnixMilli(random.Int64N(1<<42) + 1).UTC()
			}
			want = append(want, record)
			if err := s.Add(record); err != nil {
				t.Fatal(err)
			}
			if len(s.data) >= memory {
				t.Fatalf("holds %d bytes with a budget of %d", len(s.data), memory)
			}
		}
		slices.SortStableFunc(want, func(a, b Record) int { return cmp.Compare(a.Key, b.Key) })
		for pass := range 2 {
			var got []Record
			for record, err := range s.All() {
				if err != nil {
					t.Fatal(err)
				}
				got = append(got, record)
			}
			if !reflect.DeepEqual(got, want) {
				t.Errorf("memory %d, pass %d: the records differ from a stable sort", memory, pass)
			}
		}
		if err := s.Close(); err != nil {
			t.Fatal(err)
		}
		if left, _ := os.ReadDir(folder); len(left) > 0 {
			t.Errorf("left %v behind", left)
		}
	}
}

func TestSaysWhereItCouldNotSpill(t *testing.T) {
	absent := filepath.Join(t.TempDir(), "absent")
	t.Setenv("TMPDIR", absent)
	t.Setenv("TMP", absent)
	if err := New(1).Add(Record{Key: "k"}); err == nil || !strings.Contains(err.Error(), "TMPDIR") {
		t.Errorf("got %v, want an error that names TMPDIR", err)
	}
}
