package hadoop

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// Program compiles the source of one Java class against Hadoop's jars, unless the cache
// has it. It returns the command that runs it, by [Cluster.Command] or in a container.
func (c *Cluster) Program(ctx context.Context, class, source string) ([]string, error) {
	r := c.release
	classes := filepath.Join(r.dir, fmt.Sprintf("%s-%.4x", class, sha256.Sum256([]byte(source))))
	err := createOnce(classes, classes+".lock", func(dir string) error {
		if err := os.Mkdir(dir, 0o750); err != nil {
			return err
		}
		file := filepath.Join(dir, class+".java")
		if err := os.WriteFile(file, []byte(source), 0o600); err != nil {
			return err
		}
		javac := exec.CommandContext(ctx, filepath.Join(r.javaHome, "bin", "javac"),
			"-J"+quickStartFlags[0], "-proc:none", "-cp", r.jars(), "-d", dir, file)
		if out, err := javac.CombinedOutput(); err != nil {
			return fmt.Errorf("compiling %s, which needs a JDK: %w\n%s", class, err, out)
		}
		return nil
	})
	java := c.java()
	java[len(java)-1] += ":" + classes
	return slices.Concat(java, []string{class}), err
}
