package disk

import (
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/fileutil"
)

func TestLevelsSuitSmallAndLargeFileSystems(t *testing.T) {
	const kib, mib, gib = 1 << 10, 1 << 20, 1 << 30
	for _, c := range []struct {
		name     string
		space    fileutil.Space
		level    Level
		shortage string
	}{
		{"small and half empty", fileutil.Space{Bytes: 32 * mib, FreeBytes: 15 * mib}, Ample, ""},
		{"small and tight", fileutil.Space{Bytes: 32 * mib, FreeBytes: 3 * mib}, Tight, ""},
		{"small and low", fileutil.Space{Bytes: 32 * mib, FreeBytes: 2 * mib}, Low, ""},
		{"small and short", fileutil.Space{Bytes: 32 * mib, FreeBytes: 1500 * kib}, Short, "/d has 1 MB free, and needs 3 MB"},
		{"small and full", fileutil.Space{Bytes: 32 * mib, FreeBytes: 700 * kib}, Full, "/d has 0 MB free, and needs 3 MB"},
		{"4 TB, 95% full", fileutil.Space{Bytes: 4e12, FreeBytes: 2e11, Inodes: 244e6, FreeInodes: 1e6}, Ample, ""},
		{"4 TB, short", fileutil.Space{Bytes: 4e12, FreeBytes: gib - 1}, Short, "/d has 1023 MB free, and needs 1536 MB"},
		{
			"4 TB, out of inodes", fileutil.Space{Bytes: 4e12, FreeBytes: 3e12, Inodes: 244e6, FreeInodes: 17},
			Full, "/d has 17 inodes free, and needs 75000 inodes",
		},
		{"of no fixed size", fileutil.Space{}, Ample, ""},
	} {
		f := newFileSystem("/d", c.space)
		if f.Level != c.level || c.shortage != "" && f.Shortage() != c.shortage {
			t.Errorf("%s: level %d, want %d; %s", c.name, f.Level, c.level, f.Shortage())
		}
	}
}
