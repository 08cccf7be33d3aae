package analysis

import (
	"slices"
	"strings"
	"sync"

	"github.com/kljensen/snowball/english"
	"github.com/kljensen/snowball/french"
	"github.com/kljensen/snowball/hungarian"
	"github.com/kljensen/snowball/norwegian"
	"github.com/kljensen/snowball/russian"
	"github.com/kljensen/snowball/spanish"
	"github.com/kljensen/snowball/swedish"
	"golang.org/x/text/unicode/norm"
)

// language is Text with stop words and stemming. It stems the folded word, so that a word has one
// term whether or not it is written with its accents.
type language struct {
	name       string
	stem       func(word string, stemStopWords bool) string
	isStopWord func(word string) bool
	// accents are the accented letters of the stop words.
	accents string
	// endings are accented endings that the stemmer looks for, and that are rare without their accents.
	// They are put back on a folded word.
	endings string
	// elisions are the words that an apostrophe joins to the front of the next.
	elisions []string

	prepare  sync.Once
	memo     *memo
	accented map[string]string // endings, by their folded spelling
}

var languages = []*language{
	{name: "english", stem: english.Stem, isStopWord: english.IsStopWord},
	{
		name: "french", stem: french.Stem, isStopWord: french.IsStopWord, accents: "àéêû",
		endings:  "ée ées ité ités ière ières ièrement èrent",
		elisions: strings.Fields("c d j l m n qu s t jusqu lorsqu puisqu quoiqu"),
	},
	{
		name: "hungarian", stem: hungarian.Stem, isStopWord: hungarian.IsStopWord, accents: "áéíóöőúü",
		endings: "ból ből ról ről tól től nál nél ért höz ként képp képpen ök ön öt ünk ük jük ötök",
	},
	{name: "norwegian", stem: norwegian.Stem, isStopWord: norwegian.IsStopWord, accents: "åæø"},
	{name: "russian", stem: russian.Stem, isStopWord: russian.IsStopWord},
	{
		name: "spanish", stem: spanish.Stem, isStopWord: spanish.IsStopWord, accents: "áéí",
		endings: "ación ución logía logías áis éis ábamos arán irán áramos iéramos ásemos iésemos",
	},
	{name: "swedish", stem: swedish.Stem, isStopWord: swedish.IsStopWord, accents: "åäö", endings: "löst"},
}

func (l *language) Stems() bool { return true }

func (l *language) Normalize(dst, text []byte) []byte { return appendFolded(dst, text) }

func (l *language) Analyze(dst *Tokens, text []byte) {
	l.prepare.Do(func() {
		l.memo, l.accented = newMemo(), map[string]string{}
		for _, ending := range strings.Fields(l.endings) {
			l.accented[foldString(ending)] = ending
		}
	})
	folding.Analyze(dst, text)
	words := dst.List
	dst.List = words[:0]
	for _, token := range words {
		word := text[token.Start:token.End]
		if token.From == token.Start { // ASCII, and lowered where it stands
			word = dst.Bytes[token.From:token.To]
		}
		from := len(dst.Bytes)
		dst.Bytes = append(dst.Bytes, l.memo.get(word, l.term)...)
		dst.finish(from, int(token.Position), int(token.Start), int(token.End))
	}
}

var stopWordSpelling = strings.NewReplacer("’", "'", "ё", "е")

// term returns a word's stem, or "" for a stop word.
func (l *language) term(word string) string {
	word = stopWordSpelling.Replace(strings.ToLower(norm.NFKC.String(word)))
	if elided, rest, ok := strings.Cut(word, "'"); ok && rest != "" && slices.Contains(l.elisions, elided) {
		word = rest
	}
	// Accents count here: Spanish té is tea, and te a stop word.
	if l.spellsStopWord("", word, maxStopWordAccents) {
		return ""
	}
	word = foldString(word)
	if stem := foldString(l.stem(l.restoreEnding(word), true)); stem != "" {
		return stem
	}
	return word
}

const (
	maxStopWordAccents = 3
	maxStopWordSize    = 16
	maxEndingSize      = 10
)

// spellsStopWord reports whether head+tail is a stop word, or would be with some accents added to tail.
func (l *language) spellsStopWord(head, tail string, accents int) bool {
	if l.isStopWord(head + tail) {
		return true
	}
	if accents == 0 || len(head)+len(tail) > maxStopWordSize {
		return false
	}
	for _, accent := range l.accents {
		plain := foldString(string(accent))
		for i := range len(tail) {
			if rest, ok := strings.CutPrefix(tail[i:], plain); ok && l.spellsStopWord(head+tail[:i]+string(accent), rest, accents-1) {
				return true
			}
		}
	}
	return false
}

func (l *language) restoreEnding(word string) string {
	for i := max(len(word)-maxEndingSize, 1); i < len(word); i++ {
		if ending, ok := l.accented[word[i:]]; ok {
			return word[:i] + ending
		}
	}
	return word
}

func foldString(word string) string { return string(appendFolded(nil, []byte(word))) }
