package hadoop

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Frameworks are Spark, Flink and MapReduce as they are installed on a machine that submits jobs.
// They belong to no cluster: each launcher finds its own through HADOOP_CONF_DIR. The nodes must
// be this machine. Each home's default settings make jobs small, and name no staging directory.
//
// Their jobs listen on every interface, so run them in a network namespace.
type Frameworks struct {
	SparkHome  string
	Spark3Home string // the previous major release
	FlinkHome  string
	HadoopHome string // its bin/hadoop has the commands jar and classpath

	MapReduceExamples string // a jar, whose manifest names a class that takes the name of an example

	// Env has the homes, and the HADOOP_CLASSPATH that Flink needs, as NAME=value.
	Env []string

	copies string // where a public installation has its files; empty if they stay in the cache
}

// InstallFrameworks writes the homes into dir. They refer to the user's cache, which
// it fills if need be: that takes Maven, Python 3 and 1.3 GB.
func InstallFrameworks(ctx context.Context, dir string) (*Frameworks, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	return installFrameworks(ctx, dir, "")
}

// InstallPublicFrameworks is [InstallFrameworks] for containers that run as another user, who
// cannot read the cache. All that they need is in dir, which must be absolute, or is the system's.
func InstallPublicFrameworks(ctx context.Context, dir string) (*Frameworks, error) {
	f, err := installFrameworks(ctx, dir, filepath.Join(dir, "packages"))
	if err != nil {
		return nil, err
	}
	return f, exec.CommandContext(ctx, "chmod", "-R", "a+rX", dir).Run()
}

func installFrameworks(ctx context.Context, dir, copies string) (*Frameworks, error) {
	f := &Frameworks{
		copies:     copies,
		SparkHome:  filepath.Join(dir, "spark"),
		Spark3Home: filepath.Join(dir, "spark3"),
		FlinkHome:  filepath.Join(dir, "flink"),
		HadoopHome: filepath.Join(dir, "hadoop"),
	}
	f.Env = []string{"SPARK_HOME=" + f.SparkHome, "FLINK_HOME=" + f.FlinkHome, "HADOOP_HOME=" + f.HadoopHome}
	for _, install := range []func(context.Context) error{f.installSpark, f.installFlink, f.installMapReduce} {
		if err := install(ctx); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// place returns the directory by which the homes refer to one of the cache.
func (f *Frameworks) place(ctx context.Context, cached string) (string, error) {
	if f.copies == "" {
		return cached, nil
	}
	parent := filepath.Join(f.copies, filepath.Base(filepath.Dir(cached)))
	if err := os.MkdirAll(parent, 0o750); err != nil {
		return "", err
	}
	// Hard links save the time of a copy, but only within one file system.
	err := exec.CommandContext(ctx, "cp", "-Rl", cached, parent).Run()
	if err != nil {
		err = exec.CommandContext(ctx, "cp", "-R", cached, parent).Run()
	}
	return filepath.Join(parent, filepath.Base(cached)), err
}

// writeHome writes files by their paths in home. Those in bin are programs.
func writeHome(home string, files map[string]string) error {
	for name, text := range files {
		path := filepath.Join(home, name)
		if err := writeFile(path, text); err != nil {
			return err
		}
		if filepath.Dir(name) != "bin" {
			continue
		}
		if err := os.Chmod(path, 0o700); err != nil { //nolint:gosec // a program
			return err
		}
	}
	return nil
}

// linkInto gives dir a symbolic link to each of the named entries of source.
func linkInto(dir, source string, names ...string) error {
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	for _, name := range names {
		if err := os.Symlink(filepath.Join(source, name), filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}

// shellWords quotes each word for a shell.
func shellWords(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}
