package analysis

// Standard returns Lucene's StandardAnalyzer: Unicode words in lower case.
func Standard() Analyzer { return standard }

// Text returns the default analyzer: Unicode words in lower case, with accents and typographic forms
// folded.
func Text() Analyzer { return folding }

// URL returns an analyzer that decodes percent escapes, splits at all punctuation and folds as Text
// does.
func URL() Analyzer { return urlAnalyzer{} }

// Keyword returns an analyzer whose one token is the whole text, unchanged.
func Keyword() Analyzer { return keywordAnalyzer{} }

// ByName returns the built-in analyzer with one of the Names.
func ByName(name string) (Analyzer, bool) {
	switch name {
	case "text":
		return Text(), true
	case "standard":
		return Standard(), true
	case "keyword":
		return Keyword(), true
	case "url":
		return URL(), true
	}
	for _, l := range languages {
		if l.name == name {
			return l, true
		}
	}
	return nil, false
}

// Names lists the built-in analyzers, with the languages last.
func Names() []string {
	names := []string{"text", "standard", "keyword", "url"}
	for _, l := range languages {
		names = append(names, l.name)
	}
	return names
}

// Stems reports whether a's terms are stems, so that a whole word may be longer than its term.
// A program's own analyzer says so with a method Stems() bool.
func Stems(a Analyzer) bool {
	stemmer, ok := a.(interface{ Stems() bool })
	return ok && stemmer.Stems()
}

// wordAnalyzer makes a token of each Unicode word.
type wordAnalyzer struct{ fold bool }

var (
	standard = &wordAnalyzer{}
	folding  = &wordAnalyzer{fold: true}
)

func (a *wordAnalyzer) Normalize(dst, text []byte) []byte {
	if a.fold {
		return appendFolded(dst, text)
	}
	return appendLower(dst, text)
}

type keywordAnalyzer struct{}

func (keywordAnalyzer) Analyze(dst *Tokens, text []byte) {
	dst.Reset()
	dst.Add(text, 0, 0, len(text))
}

func (keywordAnalyzer) Normalize(dst, text []byte) []byte { return append(dst, text...) }
