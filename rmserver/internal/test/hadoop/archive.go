package hadoop

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Much of a daemon's start is the loading of classes, which Java can map from an archive
// instead. Making one costs about as much as a cluster's start. So the first cluster of a release
// only lists the classes that it loads, and the second makes the archive of them.

const classListSuffix = ".classes"

func (r release) classList() string { return filepath.Join(r.dir, "daemons"+classListSuffix) }

// archiveFlags returns the flags that use the archive, or none before there is a list.
func (r release) archiveFlags(ctx context.Context) ([]string, error) {
	if !exists(r.classList()) {
		return nil, nil
	}
	// An archive is valid for one build of Java.
	build, _ := os.ReadFile(filepath.Join(r.javaHome, "release"))
	archive := filepath.Join(r.dir, fmt.Sprintf("java-%.4x.jsa", sha256.Sum256(build)))
	err := createOnce(archive, archive+".lock", func(file string) error {
		dump := exec.CommandContext(ctx, r.java(), append(r.jvmFlags(),
			"-Xshare:dump", "-XX:SharedClassListFile="+r.classList(), "-XX:SharedArchiveFile="+file, "-cp", r.jars())...)
		if err := dump.Run(); err == nil || ctx.Err() != nil {
			return err
		}
		return os.WriteFile(file, nil, 0o600) // an empty file records that this Java cannot make one
	})
	if info, statErr := os.Stat(archive); statErr != nil || info.Size() == 0 {
		return nil, err
	}
	return []string{"-XX:SharedArchiveFile=" + archive}, nil
}

// classListFlags returns the flags that make a daemon list its classes, if a list is wanted.
func (c *Cluster) classListFlags(daemon string) []string {
	if exists(c.release.classList()) || c.options.nodes() == 0 || c.options.Production {
		return nil
	}
	return []string{"-XX:DumpLoadedClassList=" + filepath.Join(c.Dir, daemon+classListSuffix)}
}

// saveClassList merges what the daemons of a ready cluster have listed.
func (c *Cluster) saveClassList(context.Context) error {
	lists, err := filepath.Glob(filepath.Join(c.Dir, "*"+classListSuffix))
	if len(lists) == 0 {
		return err
	}
	return createOnce(c.release.classList(), c.release.classList()+".lock", func(file string) error {
		var merged []byte
		seen := map[string]bool{}
		for _, list := range lists {
			text, err := os.ReadFile(list)
			if err != nil {
				return err
			}
			// The daemon may be in the middle of the last line.
			for line := range bytes.Lines(text[:bytes.LastIndexByte(text, '\n')+1]) {
				if !seen[string(line)] {
					seen[string(line)] = true
					merged = append(merged, line...)
				}
			}
		}
		return os.WriteFile(file, merged, 0o600)
	})
}
