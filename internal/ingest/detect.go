package ingest

import (
	"bytes"
	"errors"
	"path/filepath"
	"regexp"
	"strings"
)

var extensions = map[string]string{
	".jsonl": formatJSONL, ".ndjson": formatJSONL, ".json": formatJSON,
	".csv": formatCSV, ".tsv": formatTSV, ".tab": formatTSV,
	".mbox": formatMbox, ".eml": formatMbox, ".avro": formatAvro,
	".txt": formatText, ".text": formatText, ".rst": formatText,
	".md": formatMarkdown, ".markdown": formatMarkdown,
	".html": formatHTML, ".htm": formatHTML, ".xhtml": formatHTML,
}

// extension returns a name's extension in lower case, looking past one for compression.
func extension(name string) string {
	name = strings.ToLower(name)
	for _, packed := range []string{".gz", ".zst", ".zstd"} {
		name = strings.TrimSuffix(name, packed)
	}
	return filepath.Ext(name)
}

var (
	netscapeStart = regexp.MustCompile(`(?is)^<(!DOCTYPE\s+NETSCAPE-Bookmark-file|.*<(dt|li)>\s*<a\s[^<]*\b(add_date|time_added)=)`)
	browserStart  = regexp.MustCompile(`^\{[^{\[]*("roots"\s*:\s*\{\s*"(bookmark_bar|other|synced)"|"type"\s*:\s*"text/x-moz-place-container")`)
	jsonStart     = regexp.MustCompile(`^(\[\s*(\{|\]\s*$)|\{\s*["}])`)
	htmlStart     = regexp.MustCompile(`(?is)^(<\?xml.*?>\s*)?(<!--.*?-->\s*)*<(!doctype\s+html|html|head|body)\b`)
)

// detect returns the format of an input that starts with head, or "" if it is empty.
func (in *input) detect(head []byte) (string, error) {
	start := bytes.TrimSpace(head)
	start = start[:min(len(start), 4096)]
	named := extensions[extension(in.name)]
	if in.options.Format != "" {
		named = in.options.Format
	}
	switch {
	case in.inFolder && named == "" && htmlStart.Match(start):
		return formatHTML, nil
	case in.inFolder && named == "":
		return formatText, nil
	case in.inFolder:
		return named, nil
	case len(start) == 0 && len(head) < headSize:
		in.note(in.place(0), "the input is empty")
		return "", nil
	case bytes.HasPrefix(start, []byte("```")) && named != formatMarkdown && named != formatText:
		return "", in.fail(1, "the data is wrapped in a Markdown code fence; remove the lines with ```")
	case in.options.Format != "":
		return named, nil
	case netscapeStart.Match(start), browserStart.Match(start):
		return formatBookmarks, nil
	case isMailbox(head):
		return formatMbox, nil
	case named == formatAvro:
		return "", errNotAvro
	case named != "" && named != formatText:
		return named, nil
	case jsonStart.Match(start):
		return formatJSON, nil
	case htmlStart.Match(start):
		return formatHTML, nil
	case in.options.describesTable(), looksLikeTable(head):
		return formatCSV, nil
	case named == formatText:
		return formatText, nil
	case in.path == "":
		return "", errors.New("cannot tell the format; name it with --format: " + strings.Join(Formats(), ", "))
	}
	in.note(in.place(0), "read as one text document; use --format if it is something else")
	return formatText, nil
}
