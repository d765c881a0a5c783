package rig

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// SavedOnWindows returns a clean text as the programs of Windows save it, by a name for each way.
func SavedOnWindows(clean string) map[string]string {
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	utf16 := func(order unicode.Endianness) string {
		text, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf) // it can encode any text
		return text
	}
	return map[string]string{
		"CRLF":        crlf,
		"UTF-8 BOM":   "\ufeff" + crlf,
		"UTF-16 LE":   utf16(unicode.LittleEndian),
		"UTF-16 BE":   utf16(unicode.BigEndian),
		"blank lines": crlf + " \r\n\t\r\n",
	}
}
