package ingest

import (
	"os"
	"path/filepath"
	"testing"
)

func TestFolder(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"NOTES":        "a,b\n1,2\n",
		"a.TXT":        "\uFEFFone\r\ntwo\r\n",
		"b/c.md":       "intro\n\n# Harbour #\n",
		"b/d.md.gz":    gzipped("---\ntitle: \"Lights\"\n---\n# Not this"),
		"e.html":       "<title>T &amp; U</title><style>p{}</style><script>if(a<b)x()</script><h1>He<b>ad</b></h1><p>a<br>b<!-- c -->",
		"f.txt":        "ok\ncaf\xe9",
		"g.csv":        "a,b\n1,2\n",
		"program":      "\x7fELF\x02\xff\x00\x00",
		"lock":         "",
		"id_key":       "-----BEGIN TEST PRIVATE KEY-----\n",
		".hidden.txt":  "x",
		".git/one.txt": "x",
	} {
		writeFile(t, filepath.Join(dir, name), content)
	}
	if err := os.Symlink(writeFile(t, filepath.Join(t.TempDir(), "outside.txt"), "x"), filepath.Join(dir, "link.txt")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	r := NewReader(Options{})
	expect(t, transcript(r.File(t.Context(), ".")),
		dir+`/NOTES {"title":"NOTES","body":"a,b\n1,2","path":"`+dir+`/NOTES","modified":"…`,
		dir+`/a.TXT {"title":"a.TXT","body":"one\ntwo",…`,
		dir+`/b/c.md {"title":"Harbour",…`,
		dir+`/b/d.md.gz {"title":"Lights",…`,
		dir+`/e.html {"title":"T & U","body":"Head\na\nb",…`,
		"bad: f.txt:2: …--encoding…")
	if got := r.Summary().PassedOver; got != 7 {
		t.Errorf("passed over %d files", got)
	}
	expect(t, transcript(r.File(t.Context(), "a.TXT")), dir+"/a.TXT …")
	expect(t, transcript(r.File(t.Context(), "absent")), "fatal: open absent: no such file…")
}
