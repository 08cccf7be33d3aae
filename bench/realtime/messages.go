package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/lucandra/lucandra"
)

const vocabulary = 20_000

// queries have a clause of each common kind, over words from frequent to rare.
var queries = []string{"w1", "w300", "w2 AND w15", "w20 OR w200 OR w2000", `"w1 w2"`, "subject:w12*", "from:user7 AND w3"}

// message returns a short mail whose words follow Zipf's law. The same seed gives the same mail.
func message(seed int) []byte {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	words := func(text []byte, count int) []byte {
		for range count {
			text = append(strconv.AppendInt(append(text, 'w'), int64(math.Pow(vocabulary, random.Float64())), 10), ' ')
		}
		return text
	}
	text := fmt.Appendf(make([]byte, 0, 512), `{"from":"user%d","subject":"`, random.IntN(50))
	return append(words(append(words(text, 5), `","body":"`...), 40), `"}`...)
}

// putter writes message i under one of a number of ids.
func putter(ix *lucandra.Index, ids int) call {
	return func(ctx context.Context, i int) error { return ix.Put(ctx, strconv.Itoa(i%ids), message(i)) }
}

// searcher runs the queries in turn, with documents and totals.
func searcher(ix *lucandra.Index) call {
	return func(ctx context.Context, i int) error {
		_, err := ix.Search(ctx, queries[i%len(queries)])
		return err
	}
}

// load commits the message of each seed at once, under the id that is the seed's position.
func load(ctx context.Context, ix *lucandra.Index, seeds []int) error {
	w, err := ix.Writer(ctx, lucandra.WriterOptions{})
	if err != nil {
		return err
	}
	defer w.Abort()
	for id, seed := range seeds {
		if err := w.Add(lucandra.Document{ID: strconv.Itoa(id), Source: message(seed)}); err != nil {
			return err
		}
	}
	_, err = w.Commit(ctx)
	return err
}

func firstSeeds(count int) []int {
	seeds := make([]int, count)
	for i := range seeds {
		seeds[i] = i
	}
	return seeds
}
