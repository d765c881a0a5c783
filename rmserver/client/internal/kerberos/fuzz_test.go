package kerberos

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func FuzzKrb5Conf(f *testing.F) {
	f.Add("[libdefaults]\n default_realm = A\n permitted_enctypes = aes -des\n" +
		"[realms]\n A = {\n  kdc = localhost:88\n }\n[domain_realm]\n .a = A\n")
	path := filepath.Join(f.TempDir(), "krb5.conf")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "include") { // the fuzzer might name a device
			return
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := readKrb5Conf(path); err != nil && !strings.Contains(err.Error(), path) {
			t.Errorf("the refusal does not name the file: %v", err)
		}
	})
}
