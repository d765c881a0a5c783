package confimport

import (
	"strings"
	"unicode/utf8"

	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

var lineEndings = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n")

// decode returns data as UTF-8, with every line ended by \n.
func decode(data []byte) (string, error) {
	text, err := queueconf.DecodeText(data)
	if err != nil {
		return "", err
	}
	text = lineEndings.Replace(text)
	if at := strings.IndexFunc(text, isUnprintable); at >= 0 {
		r, _ := utf8.DecodeRuneInString(text[at:])
		return "", queueconf.FileErrorf(lineAt(text, at), "the character %U is not text; remove it", r)
	}
	return text, nil
}

// isUnprintable is true of control characters, and of the U+FFFD that a failed conversion leaves behind.
func isUnprintable(r rune) bool { return r == utf8.RuneError || r < ' ' && r != '\n' && r != '\t' }

func lineAt(text string, offset int) int {
	return 1 + strings.Count(text[:min(offset, len(text))], "\n")
}
