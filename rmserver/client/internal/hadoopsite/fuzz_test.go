package hadoopsite

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func FuzzYarnSite(f *testing.F) {
	property := func(name, value string) string {
		return "<property><name>yarn.resourcemanager." + name + "</name><value>" + value + "</value></property>"
	}
	f.Add("<configuration>" + property("ha.enabled", "true") + property("ha.rm-ids", "a,b") +
		property("hostname.a", "${yarn.resourcemanager.hostname.b}") +
		property("hostname.b", "rm") + property("webapp.address.b", "0.0.0.0:80") + "</configuration>")
	path := filepath.Join(f.TempDir(), "yarn-site.xml")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "include") { // the fuzzer might name a device
			return
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if settings, err := Read(filepath.Dir(path)); err == nil && len(settings.Endpoints) == 0 {
			t.Error("a file that names no server was accepted")
		}
	})
}
