package main

import (
	"fmt"
	"math/rand/v2"
	"strconv"
)

// words makes up text whose words follow Zipf's law.
type words struct {
	*rand.Rand
	ranks *rand.Zipf
}

func newWords(seed int) words {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	return words{random, rand.NewZipf(random, 1.1, 2, 200_000)}
}

func (w words) text(count int) string {
	var text []byte
	for range count {
		text = strconv.AppendUint(append(text, " w"...), w.ranks.Uint64()*31, 36)
	}
	return string(text[1:])
}

func makeCorpus(documents int) (corpus []byte) {
	w := newWords(1)
	for i := range documents {
		corpus = fmt.Appendf(corpus, `{"id":"d%d","title":%q,"body":%q,"source":"s%d","n":%d}`+"\n",
			i, w.text(3), w.text(10+w.IntN(50)), w.IntN(20), w.IntN(1e6))
	}
	return corpus
}
