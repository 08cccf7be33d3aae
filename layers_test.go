package lucandra_test

import (
	"os/exec"
	"path"
	"strings"
	"testing"
)

const module = "github.com/lucandra/lucandra"

// layers gives each package its layer. One that is not named has the layer of the folder above it.
var layers = map[string]int{
	"analysis": 0, "query": 0, "store": 0, "codec": 0,
	"internal/kernel": 0, "internal/cache": 0, "internal/pattern": 0, "internal/bm25": 0, "internal/cql": 0,
	"schema": 1, "store/cassandra": 1, "store/local": 1, "store/memory": 1, "store/storetest": 1,
	"internal/highlight": 1, "internal/testenv": 1,
	"internal/cqltype": 2, "internal/avrojson": 2, "internal/segment": 2, "internal/ingest": 2,
	"index":     3,
	"search":    4,
	".":         5,
	"connector": 6, "demo": 6, "internal": 6,
	"cmd": 7, "bench": 7,
}

func goList(t *testing.T, arguments ...string) []string {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), "go", append([]string{"list", "-e"}, arguments...)...).Output()
	if err != nil || len(output) == 0 {
		t.Fatalf("go list: %v", err)
	}
	return strings.Split(strings.TrimSpace(string(output)), "\n")
}

func layerOf(t *testing.T, importPath string) int {
	t.Helper()
	for folder := path.Clean("." + strings.TrimPrefix(importPath, module)); ; {
		if layer, named := layers[folder]; named {
			return layer
		}
		if folder = path.Dir(folder); folder == "." {
			t.Fatalf("%s has no layer; give it one", importPath)
		}
	}
}

func TestImportsPointOneWay(t *testing.T) {
	for _, line := range goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...") {
		words := strings.Fields(line)
		importer := words[0]
		for _, imported := range words[1:] {
			switch {
			case strings.HasPrefix(imported, module) && layerOf(t, imported) > layerOf(t, importer):
				t.Errorf("%s imports %s, which is above it", importer, imported)
			case imported == "C", imported == "unsafe" && importer != module+"/internal/kernel":
				t.Errorf("%s imports %s", importer, imported)
			}
		}
	}
}

func TestTheLibraryLinksNoPulsarClientOrHTTPServer(t *testing.T) {
	for _, linked := range goList(t, "-deps", ".") {
		if linked == "net/http" || strings.Contains(linked, "pulsar") {
			t.Errorf("the root package links %s", linked)
		}
	}
}
