package preview

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lucandra/lucandra/search"
)

func TestOf(t *testing.T) {
	long := strings.Repeat("ж", maxLength)
	for _, c := range []struct {
		source     string
		highlights map[string][]search.Snippet
		want       string
	}{
		{`{"id": "x", "name": "Ada", "Subject": "Hello", "n": [1, null, 2.50]}`, nil, "Hello|x||name=Ada|n=1, 2.50"},
		{`{"title": " ", "at": {"x": 1}, "none": null}`, nil, `x|||at={"x": 1}`},
		{`{"title": "T", "a": "A", "b": "B"}`, map[string][]search.Snippet{"b": {{Text: "hit"}}, "title": {{Text: "t"}}}, "t|x||b=hit"},
		{`{"title": "` + long + `ж"}`, nil, long + "|x|"},
		{`{"url": "https://example.org/"}`, nil, "x||https://example.org/|url=https://example.org/"},
		{`{"url": "JavaScript://example.org/%0Aalert(1)"}`, nil, "x|||url=JavaScript://example.org/%0Aalert(1)"},
	} {
		p := Of(&search.Stored{ID: "x", Source: []byte(c.source), Highlights: c.highlights})
		got := fmt.Sprintf("%s|%s|%s", p.Title.Text, p.ID, p.Link)
		for _, detail := range p.Details {
			got += "|" + detail.Field + "=" + detail.Snippet.Text
		}
		if got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.source, got, c.want)
		}
	}
}
