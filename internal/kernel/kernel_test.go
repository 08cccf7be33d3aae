package kernel

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

// bothWays runs a seeded case with and without the vector kernels, and compares the results.
func bothWays(t *testing.T, run func(r *rand.Rand) any) {
	t.Helper()
	available := useVectors
	defer func() { useVectors = available }()
	for seed := range uint64(200) {
		useVectors = false
		want := run(rand.New(rand.NewPCG(seed, 1)))
		useVectors = available
		if got := run(rand.New(rand.NewPCG(seed, 1))); !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: with vectors %.300s\nwithout %.300s", seed, fmt.Sprint(got), fmt.Sprint(want))
		}
	}
}

func random[T ~uint8 | ~uint16 | ~uint32](r *rand.Rand, n int, limit uint64) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = T(r.Uint64N(limit))
	}
	return values
}

func randomSorted(r *rand.Rand, universe int) []uint32 {
	values := random[uint32](r, 1+r.IntN(1+universe>>r.IntN(12)), uint64(universe))
	slices.Sort(values)
	return slices.Compact(values)
}

func randomBitmap(r *rand.Rand, bits int) (Bitmap, []uint32) {
	b, values := make(Bitmap, Words(bits)), randomSorted(r, bits)
	b.AddAll(values)
	return b, values
}

func where(values []uint32, keep func(uint32) bool) []uint32 {
	return slices.DeleteFunc(slices.Clone(values), func(v uint32) bool { return !keep(v) })
}

func expect(t *testing.T, what string, got, want []uint32) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("%s = %.300s, want %.300s", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

func TestPackingRoundTrips(t *testing.T) {
	bothWays(t, func(r *rand.Rand) any {
		var values []uint32
		for range r.IntN(12) {
			values = append(values, random[uint32](r, r.IntN(70), 1<<r.IntN(33))...)
		}
		packed, got := AppendPacked(nil, values), make([]uint32, len(values))
		if rest, ok := Unpack(got, append(packed, 7)); !ok || len(rest) != 1 {
			t.Fatalf("Unpack left %d bytes, ok %v", len(rest), ok)
		}
		expect(t, "unpacked", got, values)
		if _, ok := Unpack(got, packed[:max(len(packed)-1, 0)]); ok && len(values) > 0 {
			t.Fatal("a truncated list was unpacked")
		}
		return packed
	})
}

func TestPackedListsAreReadWhereTheyLie(t *testing.T) {
	bothWays(t, func(r *rand.Rand) any {
		universe := 1 << (4 + r.IntN(14))
		values := randomSorted(r, universe)
		if r.IntN(4) == 0 {
			for i := r.IntN(len(values)); i < len(values); i++ {
				values[i] += 1 << 30 // too wide a gap for the vector kernels
			}
		}
		gaps := make([]uint32, len(values)-1)
		for i := range gaps {
			gaps[i] = values[i+1] - values[i] - 1
		}
		data := AppendPacked(nil, gaps)
		p, rest, ok := NewPacked(append(data, 7), len(gaps))
		if !ok || len(rest) != 1 || values[0]+p.Total() != values[len(gaps)] {
			t.Fatalf("NewPacked left %d bytes, ok %v", len(rest), ok)
		}
		if _, _, ok := NewPacked(data[:max(len(data)-1, 0)], len(gaps)); ok && len(gaps) > 0 {
			t.Fatal("a truncated list was indexed")
		}
		c := p.Cursor()
		for _, i := range r.Perm(len(gaps)) {
			if p.Value(uint32(i)) != gaps[i] || values[0]+c.Sum(uint32(i)) != values[i] {
				t.Fatalf("value or sum %d is wrong", i)
			}
		}

		probes := append(random[uint32](r, r.IntN(300), uint64(universe)), values[len(gaps)], values[0])
		places, ranks := make([]uint32, len(probes)), make([]uint32, len(probes))
		var byPlace, byRank []uint32
		for i := range p.Locate(places, ranks, probes, values[0]) {
			byPlace, byRank = append(byPlace, probes[places[i]]), append(byRank, values[ranks[i]])
		}
		want := where(probes, func(v uint32) bool { _, found := slices.BinarySearch(values, v); return found })
		expect(t, "by place", byPlace, want)
		expect(t, "by rank", byRank, want)

		highest := Accumulate(gaps, values[0])
		expect(t, "accumulated", gaps, values[1:])
		return highest
	})
}

func TestBitmaps(t *testing.T) {
	bothWays(t, func(r *rand.Rand) any {
		bits := 1 + r.IntN(40000)
		x, xs := randomBitmap(r, bits)
		y, _ := randomBitmap(r, bits)
		and, or, andNot := make(Bitmap, len(x)), make(Bitmap, len(x)), make(Bitmap, len(x))
		and.And(x, y)
		or.Or(x, y)
		andNot.AndNot(x, y)
		var listed []uint32
		for word, buffer := 0, make([]uint32, 64+r.IntN(999)); word < len(andNot); {
			var part []uint32
			part, word = andNot.Extract(buffer, word)
			listed = append(listed, part...)
		}
		expect(t, "x without y", listed, where(xs, func(v uint32) bool { return !y.Has(v) }))
		if both := len(where(xs, y.Has)); x.CountAnd(y) != both || and.Count() != both || or.Count() != len(xs)+y.Count()-both {
			t.Fatalf("counts are %d, %d and %d with %d in common", x.CountAnd(y), and.Count(), or.Count(), both)
		}
		return []Bitmap{and, or, andNot}
	})
}

func TestSets(t *testing.T) {
	bothWays(t, func(r *rand.Rand) any {
		universe := 1 + r.IntN(100000)
		values := randomSorted(r, universe)
		set, delta := NewSet(values, universe), uint32(r.IntN(7)-3)
		probes := append(random[uint32](r, r.IntN(500), uint64(universe+200)), values[:min(len(values), 99)]...)
		has := func(v uint32) bool { _, found := slices.BinarySearch(values, v); return found }
		kept := slices.Clone(probes)
		expect(t, "Keep", set.Keep(kept, kept, delta), where(probes, func(v uint32) bool { return has(v + delta) }))

		places, ranks := make([]uint32, len(probes)), make([]uint32, len(probes))
		var located []uint32
		for i, place := range places[:set.Locate(places, ranks, probes)] {
			if located = append(located, values[ranks[i]]); values[ranks[i]] != probes[place] {
				t.Fatalf("Locate put %d at rank %d", probes[place], ranks[i])
			}
		}
		expect(t, "Locate", located, where(probes, has))

		near := set.KeepNear(kept, probes, -2, 4)
		set.Ranks(ranks, probes, 0)
		for i, v := range probes {
			if rank, _ := slices.BinarySearch(values, v); set.Rank(v) != rank || int(ranks[i]) != rank {
				t.Fatalf("%d has rank %d or %d, want %d", v, set.Rank(v), ranks[i], rank)
			}
			if set.HasBetween(int(v), int(v)+3) != (has(v) || has(v+1) || has(v+2)) {
				t.Fatalf("HasBetween is wrong from %d", v)
			}
			if (has(v-2) || has(v-1) || has(v) || has(v+1) || has(v+2)) && !slices.Contains(near, v) {
				t.Fatalf("KeepNear dropped %d", v)
			}
		}
		return located
	})
}

func TestColumns(t *testing.T) {
	bothWays(t, func(r *rand.Rand) any {
		size := 1 + r.IntN(20000)
		column, low, width := random[uint32](r, size, 100), uint32(r.IntN(100)), uint32(r.IntN(50))
		selected := make(Bitmap, Words(size))
		selected.SelectRange(column, low, width)
		docs, listed := randomBitmap(r, size)
		expect(t, "KeepInRange", KeepInRange(make([]uint32, len(listed)), listed, column, low, width), where(listed, selected.Has))

		runny, narrow := make([]uint32, size), make([]uint8, size)
		for i, length := 0, 1+r.IntN(200); i < size; i++ {
			runny[i], narrow[i] = column[i/length], uint8(column[i/length])
		}
		var tables [4][256]uint32
		Tally(&tables, listed, narrow)
		byRuns, byList, want := make([]uint32, 100), make([]uint32, 100), make([]uint32, 100)
		TallyRuns(byRuns, docs, Runs(runny, size), make([]uint32, len(docs)))
		for _, doc := range listed {
			want[runny[doc]]++
		}
		for value := range byList {
			byList[value] = tables[0][value] + tables[1][value] + tables[2][value] + tables[3][value]
		}
		expect(t, "Tally", byList, want)
		expect(t, "TallyRuns", byRuns, want)
		return []any{selected, Below(make([]uint32, size), column, low),
			Likeness{low, low | width, r.IntN(3), r.IntN(3)}.Keep(make([]uint32, size), column)}
	})
}

func TestBlockBounds(t *testing.T) {
	bothWays(t, func(r *rand.Rand) any {
		size := 1 + r.IntN(20000)
		docs, _ := randomBitmap(r, size)
		levels, sums, weight := random[uint8](r, Blocks(size), 256), random[uint16](r, Blocks(size), 9000), uint16(r.IntN(50000))
		AddScaled(sums, levels, weight)
		peaks := make([]uint16, (len(sums)+PeakSpan-1)/PeakSpan)
		Peaks(peaks, sums)
		blocks := Between(make([]uint32, 0, len(sums)), sums, 5000, 30000, 0)
		lacking := make([]BlockSums, len(blocks))
		AddLacking(lacking, blocks, docs, levels, weight)
		mask, _ := randomBitmap(r, size)
		masked := slices.Clone(sums)
		MaskSums(masked, mask)
		return []any{sums, masked, peaks, blocks, lacking,
			Reaching(make([]uint32, 8*len(blocks)), lacking, blocks, sums, 7000, nil),
			Reaching(make([]uint32, 8*len(blocks)), lacking, blocks, sums, 7000, mask)}
	})
}
