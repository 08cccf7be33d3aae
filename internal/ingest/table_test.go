package ingest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/lucandra/lucandra/internal/testenv"
	"github.com/lucandra/lucandra/schema"
)

func TestTablesAsPeopleSaveThem(t *testing.T) {
	const rows = "1,Zoë,01234,1234.5,2024-03-01\n2,Ben,10001,-7.25,2024-03-25\n"
	const clean = "id,name,zip,unit_price,day\n" + rows
	change := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for about, content := range map[string]string{
		"clean":             clean,
		"old Mac lines":     change("\n", "\r"),
		"empty rows":        "\n,,,,\n" + change("\n", "\n \n,,,,\n"),
		"tabs":              change(",", "\t"),
		"bars":              change(",", "|"),
		"decimal commas":    change(",", ";", "1234.5", "1.234,5", ".", ","),
		"thousands":         change("1234.5", `"1,234.5"`),
		"brackets":          change("-7.25", "(7.25)"),
		"spaces":            change(",", " , "),
		"quotes":            `"` + strings.TrimSuffix(change(",", `","`, "\n", "\"\n\""), `"`),
		"header case":       "ID,Name ,ZIP,Unit Price,Day\n" + rows,
		"title":             "Orders, March\n\n" + clean,
		"padded title":      "Orders,,,,\n,,,,\n" + clean,
		"export details":    "Report:,Orders\nExported:,2024-04-01\nRows,2\n" + clean,
		"group names":       "Customer,,,Order,\n" + clean,
		"separator line":    "sep=;\n" + change(",", ";"),
		"trailing comma":    change("\n", ",\n"),
		"totals":            clean + "Total,,,1227.25,\n",
		"repeated header":   change("\n2,", "\nid,name,zip,unit_price,day\n2,"),
		"day first":         change("2024-03-01", "01.03.2024", "2024-03-25", "25.03.2024"),
		"month first":       change("2024-03-01", "3/1/24", "2024-03-25", "3/25/24"),
		"month names":       change("2024-03-01", "1-Mar-24", "2024-03-25", `"March 25th, 2024"`),
		"year with slashes": change("2024-03-", "2024/3/"),
	} {
		for _, name := range []string{"f.csv", "f"} {
			t.Run(about, func(t *testing.T) {
				expect(t, read(t, name, content, Options{}),
					`1 {"id":1,"name":"Zoë","zip":"01234","unit_price":1234.5,"day":"2024-03-01"}`,
					`2 {"id":2,"name":"Ben","zip":"10001","unit_price":-7.25,"day":"2024-03-25"}`)
			})
		}
	}
}

func TestHeaders(t *testing.T) {
	check(t, "f.csv", []example{
		{"none", Options{}, "1,Ada\n2,Ben", []string{"fatal: f.csv:1: …--columns…--header-line 1"}},
		{"given", Options{Columns: []string{"id", "", "Name"}}, "1,x,Ada", []string{`1 {"id":1,"Name":"Ada"}`}},
		{"given and present", Options{Columns: []string{"id", "a"}}, "ID,A\n1,x", []string{`1 {"id":1,"a":"x"}`}},
		{"given over another", Options{Columns: []string{"id", "a"}}, "no,b\n1,x", []string{"bad: f.csv:1: …--header-line 1…", "1 …"}},
		{"replaced", Options{Columns: []string{"id", "a"}, HeaderLine: 1}, "no,b\n1,x", []string{`1 {"id":1,"a":"x"}`}},
		{"by line", Options{HeaderLine: 2}, "a,b\nid,7\n1,x", []string{`1 {"id":1,"7":"x"}`}},
		{"years", Options{}, "id,2023,2024\nx,1,2", []string{`x {"id":"x","2023":1,"2024":2}`}},
		{"unnamed and repeated", Options{}, ",a,A\n0,x,y", []string{`* {"column_1":0,"a":"x","a_2":"y"}`}},
		{"mostly unnamed", Options{}, "id,,\n1,x,y\n2,x,y", []string{"fatal: f.csv:2: …--header-line…"}},
		{"one column", Options{}, "name\nAda\nBen", []string{`* {"name":"Ada"}`, `* {"name":"Ben"}`}},
		{"unreadable", Options{}, "\"a,b\n1,2\n3,4", []string{"fatal: f.csv:1: …quote…"}},
		{"only a header", Options{}, "a,b\n", nil},
		{"units", Options{}, "id,mass\n,kg\n1,2", []string{"bad: f.csv:2: …units…", "1 …"}},
		{"spelled by options", Options{ID: "Order No", Fields: map[string]schema.Type{"ZIP": schema.Keyword}}, "order no,Zip\n1,123", []string{`1 {"Order No":1,"ZIP":"123"}`}},
		{"no such id", Options{ID: "sku"}, "a,b\n1,2", []string{`fatal: f.csv: there is no column "sku"…["a" "b"]`}},
	})
}

func TestRows(t *testing.T) {
	check(t, "f.csv", []example{
		{"widths", Options{}, "id,a\n1,x,y\n2\n3,x", []string{"bad: f.csv:2: the row has 3 cells…", "bad: f.csv:3: …--short-rows", "3 …"}},
		{"short", Options{ShortRows: true}, "id,a\n2\n3,x", []string{`2 {"id":2}`, "3 …"}},
		{"inches", Options{}, "id,a\n1,5\" nails\n2,x", []string{`1 {"id":1,"a":"5\" nails"}`, "2 …"}},
		{"open quote", Options{}, "id,a\n1,\"x\n2,y\n", []string{"bad: f.csv:2: …quote…", `2 {"id":2,"a":"y"}`}},
		{"line numbers", Options{}, "id,a\r\n\r\n1,\"x\r\ny\nz\"\r\n2\r\n", []string{`1 {"id":1,"a":"x\r\ny\nz"}`, "bad: f.csv:6: …"}},
		{"empty and absent", Options{}, "id,a,b\n1,\"\",\n2,\" x \",y", []string{`1 {"id":1,"a":""}`, `2 {"id":2,"a":" x ","b":"y"}`}},
		{"a firm named Total", Options{}, "id,n\nA,1\nB,2\nTotal,9", []string{"A …", "B …", "Total …"}},
		{"TSV with no quoting", Options{}, "id\ta\n1\t\"So\" it is\n2\t\"x\n3\ty\"\n", []string{`1 {"id":1,"a":"\"So\" it is"}`, `2 {"id":2,"a":"\"x"}`, `3 {"id":3,"a":"y\""}`}},
	})
}

// values reads cells as one column beside an id, and returns their JSON or the error.
func values(t *testing.T, options Options, cells ...string) string {
	var content strings.Builder
	delimiter := options.Delimiter
	if delimiter == "" {
		delimiter = ","
	}
	content.WriteString("id" + delimiter + "v\n")
	for i, cell := range cells {
		fmt.Fprintf(&content, "r%d%s%q\n", i, delimiter, cell)
	}
	lines := read(t, "f.csv", content.String(), options)
	for i, line := range lines {
		if _, value, ok := strings.Cut(line, `"v":`); ok {
			lines[i] = strings.TrimSuffix(value, "}")
		}
	}
	return strings.Join(lines, " ")
}

func TestValues(t *testing.T) {
	semicolons := Options{Delimiter: ";"}
	as := func(typ schema.Type) Options { return Options{Fields: map[string]schema.Type{"v": typ}} }
	for _, c := range []struct {
		options     Options
		cells, want string
	}{
		{Options{}, "1|n/a|12a|9007199254740993|1.10|+2|.5|1.5E+03|−3|4-|１２", `1 "n/a" "12a" 9007199254740993 1.10 2 0.5 1.5E+03 -3 -4 12`},
		{Options{}, "Dune|1984|Emma", `"Dune" "1984" "Emma"`},
		{Options{}, "+4915112345678|4915112345678", `"+4915112345678" "4915112345678"`},
		{Options{}, "612 345 678|699 000 111", `"612 345 678" "699 000 111"`},
		{Options{}, "12345678901234567890|12E3", `"12345678901234567890" "12E3"`},
		{Options{}, "192.168.100.200|1.2.10", `"192.168.100.200" "1.2.10"`},
		{semicolons, "192.168.100.200|10.0.0.1", `"192.168.100.200" "10.0.0.1"`},
		{Options{}, "1,2|3,4,5|7", `"1,2" "3,4,5" "7"`},
		{Options{}, "(1984)|(2001)", `"(1984)" "(2001)"`},
		{Options{}, "$5|$6", `"$5" "$6"`},
		{as(schema.Number), "$1,234.50|-$2|($3)|4|€5", `1234.50 -2 -3 4 "€5"`},
		{as(schema.Number), "5 kg|5 g", `5 "5 g"`},
		{as(schema.Date), "45352|45352.75|2024", `"2024-03-01" "2024-03-01T18:00:00" "2024"`},
		{Options{}, "TRUE|false|maybe", `true false "maybe"`},
		{Options{}, "1.234|2", `1.234 2`},
		{Options{}, "1,234|1,234,567|1,23,456", `1234 1234567 123456`},
		{Options{}, "1,234|2", `fatal: f.csv:2: column "v" holds "1,234"…--decimal…`},
		{Options{}, "12,5", `fatal: …--decimal…`},
		{semicolons, "1.234|2", `fatal: …--decimal…`},
		{semicolons, "1.234|0,5|1 234,5", `1234 0.5 1234.5`},
		{Options{Decimal: "comma"}, "1.234|12,5", `1234 12.5`},
		{Options{Decimal: "point"}, "1,234", `1234`},
		{Options{}, "01/02/2024|03/04/2024", `fatal: f.csv:2: column "v" holds "01/02/2024"…--date-order…`},
		{Options{}, "13/02/2024|02/13/2024", `fatal: …different orders…`},
		{Options{}, "01/01/2024|soon|2024-05-06T07:08:09Z", `"2024-01-01" "soon" "2024-05-06T07:08:09Z"`},
		{Options{}, "1/2/2024 3:04 PM|1/31/2024 00:10:11 +01:00", `"2024-01-02T15:04:00" "2024-01-31T00:10:11+01:00"`},
		{Options{}, "Tue, 2 Mar 2021 18:00:00 -0500", `"2021-03-02T18:00:00-05:00"`},
		{Options{DateOrder: "dmy"}, "01.02.24|02/13/2024", `"2024-02-01" bad: f.csv:3: …--date-order`},
		{Options{DateOrder: "mdy"}, "01/02/2024|2024/03/04", `"2024-01-02" "2024-03-04"`},
	} {
		expect(t, []string{values(t, c.options, strings.Split(c.cells, "|")...)}, c.want)
	}
}

func TestNotesTellWhatWasLeftOutOrCouldBeReadBetter(t *testing.T) {
	r := NewReader(Options{})
	transcript(r.Stream(t.Context(), "f.csv", strings.NewReader("Orders\nID,price,day,n\na,$5,45352,1\nb,$6,45353,2\nTotal,,,3\n")))
	expect(t, r.Summary().Notes, "f.csv:2: took this line as the header…", `f.csv:2: …column "ID" is the field "id"`,
		`f.csv: …--field "price=number"…`, `f.csv: …--field "day=date"`, "f.csv:5: left out this row…")
}

func TestCellsFarDown(t *testing.T) {
	far := func(usual string, last ...string) []string {
		return []string{values(t, Options{Delimiter: "\t"}, append(strings.Split(strings.Repeat(usual+"|", sampleRows)+usual, "|"), last...)...)}
	}
	expect(t, far("5", "n/a", "12a", "007", "6"), `5 5 … 5 "n/a" "12a" "007" 6`)
	expect(t, far("1.234", "0,5"), "1.234 …fatal: …--decimal…")
	expect(t, far("13/01/2024", "01/13/2024"), `"2024-01-13" …fatal: …different orders…`)
}

func TestCSVSpectrum(t *testing.T) {
	dir := testenv.Data(t, "csv-spectrum")
	paths, _ := filepath.Glob(filepath.Join(dir, "csvs", "*.csv"))
	if len(paths) == 0 {
		t.Fatal("no files")
	}
	for _, path := range paths {
		var got, want []map[string]string
		expected, err := os.ReadFile(filepath.Join(dir, "json", strings.TrimSuffix(filepath.Base(path), "csv")+"json"))
		if err != nil || json.Unmarshal(expected, &want) != nil {
			t.Fatal(path, err)
		}
		for doc, err := range NewReader(Options{}).File(t.Context(), path) {
			if err != nil {
				t.Fatal(err)
			}
			texts := map[string]string{}
			for name, raw := range schema.Members(doc.Source) {
				if bytes.HasPrefix(raw, []byte(`"`)) {
					raw, _ = schema.Unquote(raw)
				}
				texts[string(name)] = string(raw)
			}
			got = append(got, texts)
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}
