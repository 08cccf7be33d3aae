package web

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/lucandra/lucandra"
)

func TestSearchPage(t *testing.T) {
	db, err := lucandra.Open(t.Context(), "memory:")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	check := func(path string, status int, patterns ...string) {
		t.Helper()
		answer := httptest.NewRecorder()
		SearchPage(db).ServeHTTP(answer, httptest.NewRequest(http.MethodGet, path, nil))
		_, page, _ := strings.Cut(answer.Body.String(), "<body>")
		page, _, _ = strings.Cut(page, "<script>")
		for _, pattern := range patterns {
			if pattern, absent := strings.CutPrefix(pattern, "!"); regexp.MustCompile("(?s)"+pattern).MatchString(page) == absent {
				t.Errorf("%s: %q should be absent: %v, in\n%s", path, pattern, absent, page)
			}
		}
		if answer.Code != status || !strings.Contains(answer.Header().Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%s: status %d with headers %v", path, answer.Code, answer.Header())
		}
	}
	check("/", 200, "no documents here yet")

	put := func(index, id, source string) {
		if err := db.Index(index).Put(t.Context(), id, source); err != nil {
			t.Fatal(err)
		}
	}
	for i := range 12 {
		put("shop", fmt.Sprint(i), fmt.Sprintf(`{"name": "Kettle %d", "kind": "kind %d", "price": %d, "sold": %t}`, i, i%2, i, i < 3))
	}
	put("<b>", "<i>", `{"url": "javascript:alert(1)", "<u>": "<script>hostile</script>"}`)

	check("/?index=shop&q=ket", 200, "12 results", "<mark>Kettle</mark>", "Page 1 of 2", `<option value="price:desc"`,
		`href="\?f.kind=kind&#43;1&amp;index=shop&amp;q=ket"`, "!f.name")
	check("/?index=shop&f.kind=kind+1&f.sold=false&sort=price:desc", 200, "5 results", "Kettle 11.*Kettle 9")
	check("/?index=shop&f.name=Kettle+3", 200, "1 result<")
	check("/?index=shop&q=price:1", 200, "1 result<")
	check("/?index=shop&q=price:%5B2+TO+4%5D", 200, "3 results")
	check("/?index=shop&q=ketle", 200, `Did you mean.*\?index=shop&amp;q=kettle`)
	check("/?index=absent", 404, "no index")
	check("/?index=%3Cb%3E&q=hostile", 200, "<mark>hostile</mark>", "!<[biu]>", `!href="javascript`)
}
