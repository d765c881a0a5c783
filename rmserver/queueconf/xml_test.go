package queueconf_test

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

var (
	utf16WithMark    = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM) // as PowerShell saves it
	utf16WithoutMark = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
)

// savedXML returns a file that is saved in one encoding and declares another, or none.
// Its one property is on line 3, and has the value "josé".
func savedXML(t *testing.T, saved encoding.Encoding, declared string) string {
	t.Helper()
	if declared != "" {
		declared = `<?xml version="1.0" encoding="` + declared + `"?>`
	}
	file, err := saved.NewEncoder().String(declared +
		"\n<configuration>\n<property><name>user</name><value>josé</value></property>\n</configuration>\n")
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestByteOrderMarkOrDeclarationGivesTheEncoding(t *testing.T) {
	want := []queueconf.FileProperty{{Name: "user", Value: "josé", Line: 3}}
	for name, file := range map[string]string{
		"UTF-8":                           savedXML(t, unicode.UTF8, ""),
		"UTF-8, declared":                 savedXML(t, unicode.UTF8, "utf8"),
		"UTF-8 with U+FFFD of its own":    savedXML(t, unicode.UTF8, "") + "<!-- \uFFFD -->",
		"UTF-8 mark, declared ISO-8859-1": savedXML(t, unicode.UTF8BOM, "ISO-8859-1"),
		"UTF-16":                          savedXML(t, utf16WithMark, "UTF-16"),
		"UTF-16, declared UTF-8":          savedXML(t, utf16WithMark, "UTF-8"),
		"UTF-16, big-endian":              savedXML(t, unicode.UTF16(unicode.BigEndian, unicode.UseBOM), ""),
		"ISO-8859-1":                      savedXML(t, charmap.ISO8859_1, "ISO-8859-1"),
	} {
		text, err := queueconf.DecodeText([]byte(file))
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		if got, err := (queueconf.XMLReader{Strict: true}).Read(text); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v and %v, want %v", name, got, err, want)
		}
	}
}

func TestFileThatIsASCIIMayDeclareIt(t *testing.T) {
	const file = `<?xml version='1.0' encoding='ASCII'?><configuration>jos&#233;</configuration>`
	if text, err := queueconf.DecodeText([]byte(file)); err != nil || text != file {
		t.Errorf("got %q and %v, want the file as it is", text, err)
	}
}

func TestEncodingIsNeverGuessed(t *testing.T) {
	const notText = "there are bytes that are not text in "
	for _, c := range []struct{ name, file, want string }{
		{"Latin-1, not declared", savedXML(t, charmap.ISO8859_1, ""), "line 3: " + notText + "UTF-8"},
		{"Latin-1, declared UTF-8", savedXML(t, charmap.ISO8859_1, "UTF-8"), "line 3: " + notText + "UTF-8"},
		{"Latin-1 behind a UTF-8 mark", "\uFEFF" + savedXML(t, charmap.ISO8859_1, ""), "line 3: " + notText + "UTF-8"},
		{"Latin-1, declared Shift_JIS", savedXML(t, charmap.ISO8859_1, "Shift_JIS"), "line 3: " + notText + "Shift_JIS"},
		{"UTF-16 without a mark", savedXML(t, utf16WithoutMark, "UTF-16"), "UTF-16 needs a byte-order mark"},
		{"UTF-16, cut short", savedXML(t, utf16WithMark, "") + "<", "line 5: " + notText + "UTF-16"},
		{"UTF-32", savedXML(t, utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), ""), "the file is in UTF-32"},
		{"UTF-32, big-endian", savedXML(t, utf32.UTF32(utf32.BigEndian, utf32.UseBOM), ""), "the file is in UTF-32"},
		{"UTF-8, declared US-ASCII", savedXML(t, unicode.UTF8, "US-ASCII"), "line 3: " + notText + "US-ASCII"},
		{"Latin-1, declared ascii", savedXML(t, charmap.ISO8859_1, "ascii"), "line 3: " + notText + "ascii"},
		{"UTF-8, declared UTF-16", savedXML(t, unicode.UTF8, "UTF-16"), "line 1: the file declares UTF-16, but is not saved in it"},
		{"an unknown name", savedXML(t, unicode.UTF8, "ANSI"), `line 1: the encoding "ANSI" is unknown`},
	} {
		_, err := queueconf.DecodeText([]byte(c.file))
		if !errors.As(err, new(*queueconf.FileError)) || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), "as UTF-8") {
			t.Errorf("%s: got %v, want %q and the remedy", c.name, err, c.want)
		}
	}
}

func TestIncludesAreReadInPlace(t *testing.T) {
	reader := queueconf.XMLReader{Include: func(href string) ([]queueconf.FileProperty, error) {
		if href == "missing.xml" {
			return nil, fs.ErrNotExist
		}
		return []queueconf.FileProperty{{Name: href}}, nil
	}}
	got, err := reader.Read(`<configuration xmlns:xi="http://www.w3.org/2001/XInclude">
		<xi:include href="found.xml"><xi:fallback><property name="unused"/></xi:fallback></xi:include>
		<xi:include href="missing.xml"><xi:fallback><property name="fallback"/></xi:fallback></xi:include>
		<property name="last"/></configuration>`)
	want := []queueconf.FileProperty{{Name: "found.xml"}, {Name: "fallback", Line: 3}, {Name: "last", Line: 4}}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
	if _, err := reader.Read(`<configuration><include href="missing.xml"/></configuration>`); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("without a fallback: got %v, want the error of Include", err)
	}
}

func TestOnlyAStrictReaderRefusesWhatHadoopSkips(t *testing.T) {
	const property = "<property><name>a</name><value>1</value></property>"
	want := []queueconf.FileProperty{{Name: "a", Value: "1", Line: 1}}
	for _, file := range []string{
		"<configuration><group>" + property + "</group></configuration>",
		"<configuration><property><name>a</name><value>1</value><note/></property></configuration>",
		"<configuration><property><name>a</name><value>0</value><value>1</value></property></configuration>",
		"<configuration>" + property + "</configuration><configuration/>",
	} {
		if got, err := (queueconf.XMLReader{}).Read(file); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v and %v, want %v", file, got, err, want)
		}
		if _, err := (queueconf.XMLReader{Strict: true}).Read(file); !errors.As(err, new(*queueconf.FileError)) {
			t.Errorf("%s: a strict reader returned %v", file, err)
		}
	}
}

func TestRenderedXMLReadsBack(t *testing.T) {
	text, err := queueconf.RenderXML(map[string]string{"b": " <ops> & é\n", "a": "1"})
	if err != nil {
		t.Fatal(err)
	}
	want := []queueconf.FileProperty{{Name: "a", Value: "1", Line: 3}, {Name: "b", Value: " <ops> & é\n", Line: 7}}
	if got, err := (queueconf.XMLReader{Strict: true}).Read(text); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
	if _, err := queueconf.RenderXML(map[string]string{"a": "\x01"}); err == nil {
		t.Error("a control character was accepted")
	}
}
