//go:build all

package store

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/fileutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

func TestMigrationOnAFullDiskLeavesNoFilesAndGoesOnOnceThereIsSpace(t *testing.T) {
	var lines, texts []string
	for seq := range 5 {
		texts = append(texts, textOf(fmt.Sprint(seq), 300_007))
		spec, err := json.Marshal(record.Spec{Launch: record.Launch{Files: map[string]string{"f": texts[seq]}}})
		check(t, err)
		lines = append(lines, prefixSpec+appKey(appID(seq))+" "+string(spec))
	}
	disk := rig.SmallDisk(t, 17)
	dir, filler := filepath.Join(disk, "data"), filepath.Join(disk, "filler")
	check(t, os.CopyFS(dir, os.DirFS(format2Directory(t, lines...))))
	space, err := fileutil.SpaceOf(disk)
	check(t, err)
	check(t, os.WriteFile(filler, make([]byte, space.FreeBytes-1<<20), 0o600))

	_, err = Open(dir, noon, HistoryLimit{})
	wantError(t, err, "migrating", "free some disk space")
	left, err := filepath.Glob(filepath.Join(dir, ContentDir, "*", "*"))
	check(t, err)
	same(t, "files", left, nil)

	check(t, os.Remove(filler))
	wantContent(t, open(t, dir, 10), texts...)
}
