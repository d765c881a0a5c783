package queueconf

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var (
	xmlDeclaration      = regexp.MustCompile(`^\s*<\?xml\s[^>]*\?>`)
	xmlDeclaredEncoding = regexp.MustCompile(`^\s*<\?xml[^>]*\sencoding\s*=\s*["']([^"']*)["']`)
)

// FileError says what is wrong with a configuration file, and how to fix it.
type FileError struct {
	Line    int // 0 if the error is about the whole file
	Message string
}

// FileErrorf returns a [*FileError] with a formatted message.
func FileErrorf(line int, format string, args ...any) error {
	return &FileError{Line: line, Message: fmt.Sprintf(format, args...)}
}

func (e *FileError) Error() string {
	if e.Line == 0 {
		return e.Message
	}
	return fmt.Sprintf("line %d: %s", e.Line, e.Message)
}

// DecodeText returns a file's content as UTF-8, without a byte-order mark.
//
// The encoding is the one that the mark names, else the one that an XML declaration
// names, else UTF-8. Nothing is guessed or replaced: bytes that are not text in that
// encoding give a [*FileError].
func DecodeText(data []byte) (string, error) {
	name, decoder, err := statedEncoding(data)
	if err != nil {
		return "", err
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(decoder), data)
	if err != nil {
		return "", FileErrorf(0, "the file is not text in %s: %v; save it as UTF-8", name, err)
	}
	text := string(decoded)
	for i, r := range text {
		// Decoders write U+FFFD for what they cannot read. UTF-8 passes through
		// unchanged, so there a U+FFFD that is spelled out is the file's own.
		invalid := r == utf8.RuneError && (name != "UTF-8" || !strings.HasPrefix(text[i:], "\uFFFD"))
		if invalid || r == 0 {
			return "", FileErrorf(1+strings.Count(text[:i], "\n"),
				"there are bytes that are not text in %s; unpack the file if it is compressed, and otherwise save it as UTF-8 "+
					"(UTF-16 needs a byte-order mark, and an encoding such as ISO-8859-1 needs an XML declaration that names it)", name)
		}
	}
	return text, nil
}

// statedEncoding returns the name of the encoding that data says it is in, and the
// decoder to use unless a byte-order mark overrides it.
func statedEncoding(data []byte) (string, transform.Transformer, error) {
	// The mark of little-endian UTF-32 begins with that of UTF-16.
	if bytes.HasPrefix(data, []byte("\xff\xfe\x00\x00")) || bytes.HasPrefix(data, []byte("\x00\x00\xfe\xff")) {
		return "", nil, FileErrorf(0, "the file is in UTF-32, which is not read; save it as UTF-8")
	}
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		return "UTF-16", transform.Nop, nil
	}
	match := xmlDeclaredEncoding.FindSubmatch(data) // no match behind a byte-order mark
	if match == nil {
		return "UTF-8", transform.Nop, nil
	}
	name := string(match[1])
	declared, err := lookupEncoding(name)
	if err != nil {
		return "", nil, FileErrorf(1, `the encoding %q is unknown; save the file as UTF-8, and declare encoding="UTF-8"`, name)
	}
	switch canonical, _ := htmlindex.Name(declared); canonical {
	case "utf-8":
		return "UTF-8", transform.Nop, nil
	case "utf-16le", "utf-16be": // the declaration was just read with one byte to a character
		return "", nil, FileErrorf(1, `the file declares %s, but is not saved in it; save it as UTF-8, and declare encoding="UTF-8"`, name)
	}
	return name, declared.NewDecoder(), nil
}

// lookupEncoding takes the loose spellings that tools write, such as utf8 and cp1252. Its index is that
// of browsers, which read ASCII as Windows-1252: that would turn a UTF-8 name into another without an error.
func lookupEncoding(name string) (encoding.Encoding, error) {
	if slices.Contains([]string{"ascii", "us-ascii", "ansi_x3.4-1968"}, strings.ToLower(strings.TrimSpace(name))) {
		return ianaindex.IANA.Encoding("US-ASCII")
	}
	return htmlindex.Get(name)
}

// NewXMLDecoder returns a decoder for text that came from [DecodeText]. It skips the
// XML declaration, whose encoding has been applied already, and keeps the line numbers.
func NewXMLDecoder(text string) *xml.Decoder {
	declaration := xmlDeclaration.FindString(text)
	lineBreaks := strings.Repeat("\n", strings.Count(declaration, "\n"))
	return xml.NewDecoder(strings.NewReader(lineBreaks + text[len(declaration):]))
}
