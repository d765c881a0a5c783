// Package textfile reads the text files that users hand us, wherever they were saved.
//
// It returns UTF-8 without a byte-order mark, also for UTF-16 with one, which is what Windows
// PowerShell writes. Any other bytes pass unchanged. Line ends are left to the parsers, which take both kinds.
package textfile

import (
	"crypto/tls"
	"io"
	"os"
	"strings"
	"unicode"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader returns a reader of the text in r.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, textunicode.BOMOverride(transform.Nop))
}

// Read returns the text of a file.
func Read(name string) ([]byte, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(NewReader(f))
}

// ReadSecret returns a token or password without the line end and any blank lines after it.
// Blanks within its line stay, since a password may end in one.
func ReadSecret(name string) (string, error) {
	data, err := Read(name)
	text := string(data)
	end := len(strings.TrimRightFunc(text, unicode.IsSpace))
	if i := strings.IndexAny(text[end:], "\r\n"); i >= 0 {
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
