// Package textfile reads the text files that users hand us, wherever they were saved.
//
// It returns UTF-8 without a byte-order mark, also for UTF-16 with one, which is what Windows
// PowerShell writes. Bytes in any other encoding pass unchanged.
package textfile

import (
	"crypto/tls"
	"os"
	"strings"
	"unicode"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Decode returns the text in data, with its line ends as they are.
func Decode(data []byte) []byte {
	text, _, _ := transform.Bytes(textunicode.BOMOverride(transform.Nop), data) // what it cannot read, it replaces
	return text
}

// Read returns the text of a file as [api.UnixText].
func Read(name string) ([]byte, error) {
	data, err := os.ReadFile(name)
	return []byte(api.UnixText(string(Decode(data)))), err
}

// ReadSecret returns a token or password without the line end and any blank lines after it.
// Blanks within its line stay, since a password may end in one.
func ReadSecret(name string) (string, error) {
	data, err := Read(name)
	text := string(data)
	end := len(strings.TrimRightFunc(text, unicode.IsSpace))
	if i := strings.IndexByte(text[end:], '\n'); i >= 0 {
		text = text[:end+i]
	}
	return text, err
}

// ReadKeyPair returns the certificate and the key in two PEM files, which may be the same.
func ReadKeyPair(certFile, keyFile string) (tls.Certificate, error) {
	cert, err := Read(certFile)
	if err != nil {
		return tls.Certificate{}, err
	}
	key, err := Read(keyFile)
	if err != nil {
		return tls.Certificate{}, err
	}
	return tls.X509KeyPair(cert, key)
}
