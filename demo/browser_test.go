package demo

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"
)

// tab is a page in a headless browser. Its Must methods wait for what they look for.
type tab struct {
	*rod.Page
	t *testing.T
}

func openBrowser(t *testing.T) tab {
	var binary string
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome", "chrome"} {
		if path, err := exec.LookPath(name); err == nil && binary == "" {
			binary = path
		}
	}
	if binary == "" {
		t.Skip("put chromium or google-chrome on PATH to run this test")
	}
	// Chromium does not start as root with its sandbox on.
	process := launcher.New().Bin(binary).Leakless(false).NoSandbox(os.Geteuid() == 0).
		Set("disable-gpu").Set("disable-quic").Set("disable-component-update")
	address, err := process.Launch()
	if err != nil {
		t.Fatal(err)
	}
	browser := rod.New().ControlURL(address).WithPanic(func(failure any) { t.Helper(); t.Fatal(failure) }).MustConnect()
	t.Cleanup(func() {
		if browser.Close() != nil {
			process.Kill()
		}
		process.Cleanup()
	})
	return tab{browser.MustPage().Timeout(2 * time.Minute), t}
}

func (b tab) see(selector, pattern string) *rod.Element {
	b.t.Helper()
	element, err := b.Timeout(30*time.Second).ElementR(selector, pattern)
	if err != nil {
		b.t.Fatalf("no %s that matches %q: %v\n%s", selector, pattern, err, b.MustElement("body").MustText())
	}
	return element
}

// follow does something that loads another page, and waits for that page.
func (b tab) follow(action func()) {
	loaded := b.WaitNavigation(proto.PageLifecycleEventNameLoad)
	action()
	loaded()
}

func (b tab) click(selector, pattern string) {
	b.t.Helper()
	b.follow(func() { b.see(selector, pattern).MustClick() })
}

func (b tab) fill(name, text string) {
	b.MustElement("[name=" + name + "]").MustSelectAllText().MustInput(text)
}

func (b tab) press(keys ...input.Key) {
	b.t.Helper()
	if err := b.Keyboard.Type(keys...); err != nil {
		b.t.Fatal(err)
	}
}

func (b tab) holds(condition string) {
	b.t.Helper()
	if !b.MustEval("() => " + condition).Bool() {
		b.t.Errorf("not true at %s: %s", b.MustInfo().URL, condition)
	}
}

func TestInABrowser(t *testing.T) {
	b := openBrowser(t)
	site := startDemo(t).server.URL
	b.MustNavigate(site).MustWaitLoad()

	// Search as you type, held in the URL, and reached by keyboard.
	b.MustElement("#q:focus")
	b.press(input.KeyL, input.KeyI, input.KeyN, input.KeyU)
	b.MustWait(`() => location.search === "?q=linu"`)
	b.see("h2 mark", "^Linux$")
	b.see("#status", `^\d+ results in [0-9.]+ ms$`)
	b.press(input.ArrowDown)
	b.holds(`document.activeElement === document.querySelector(".hits a")`)
	b.press(input.Slash)
	b.holds(`document.activeElement.id === "q" && document.activeElement.value === "linu"`)

	// Filters, sorts and pages.
	b.click("a", "Next")
	b.see(".pages", "Page 2 of 2")
	b.click("aside a", "^distribution")
	b.see("#status", "^5 results")
	b.MustElement("select").MustSelect("Title")
	b.see(".hits li:first-child h2", "^Alpine")
	b.follow(func() { b.MustReload() })
	b.see(".hits li:first-child h2", "^Alpine")
	b.click("aside a.chosen", "distribution")
	b.fill("q", "postgressql")
	b.click(".suggestion a", "^postgresql$")
	b.see("#status", "^2 results")

	// A title stays text, and a script's address is no link.
	b.click("a", "^Add$")
	b.fill("url", "javascript:document.title='ran'")
	b.fill("title", `Quokka <img src=x onerror="document.title='ran'">`)
	b.follow(func() { b.press(input.Enter) })
	b.fill("q", "quokka")
	b.see("#status", "^1 result ")
	b.see("h2", "^Quokka <img src=x")
	b.holds(`!document.querySelector(".hits img, .hits h2 a") && document.title !== "ran"`)

	b.click("a", "^Edit$")
	b.fill("url", "example.org/quokka")
	b.click("button", "Save")
	b.see(`.hits h2 a[href="https://example.org/quokka"]`, "Quokka")

	wait, answer := b.MustHandleDialog()
	go func() { wait(); answer(true, "") }()
	b.click("button", "^Delete$")
	b.see("#status", "^0 results")

	file := filepath.Join(t.TempDir(), "bookmarks.html")
	if err := os.WriteFile(file, []byte(export), 0o600); err != nil {
		t.Fatal(err)
	}
	b.click("a", "^Import$")
	b.MustElement("[type=file]").MustSetFiles(file)
	b.click("button", "Import")
	b.see("#done", "imported: 1")
	b.fill("q", "wombat")
	b.see("h2", "Wombats & burrows")

	b.holds(`performance.getEntriesByType("resource").every((r) => r.name.startsWith(location.origin))`)
	checkLayouts(b, site)
}

// checkLayouts looks at each page in both themes, on a desktop and on a phone. With
// LUCANDRA_TEST_SCREENSHOTS set to a folder, it saves what it sees there.
func checkLayouts(b tab, site string) {
	pages := map[string]string{"search": "/?q=full-text+sea", "filter": "/?tag=linux", "edit": "/edit?id=https://go.dev/"}
	for device, size := range map[string][2]int{"desktop": {1040, 720}, "phone": {360, 740}} {
		for theme, paper := range map[string]string{"light": "rgb(250, 249, 246)", "dark": "rgb(20, 23, 26)"} {
			b.MustSetViewport(size[0], size[1], 1.5, device == "phone")
			media := proto.EmulationSetEmulatedMedia{Features: []*proto.EmulationMediaFeature{{Name: "prefers-color-scheme", Value: theme}}}
			if err := media.Call(b); err != nil {
				b.t.Fatal(err)
			}
			for name, path := range pages {
				b.follow(func() { b.MustNavigate(site + path) })
				b.holds(`getComputedStyle(document.documentElement).backgroundColor === "` + paper + `"`)
				b.holds(`document.documentElement.scrollWidth <= Math.ceil(visualViewport.width) && visualViewport.scale === 1`)
				if folder := os.Getenv("LUCANDRA_TEST_SCREENSHOTS"); folder != "" {
					b.MustScreenshot(filepath.Join(folder, strings.Join([]string{name, device, theme}, "-")+".png"))
				}
			}
		}
	}
}
