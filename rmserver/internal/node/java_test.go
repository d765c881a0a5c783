package node

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/isolation"
)

// installJava returns the home of a program that stands for Java.
func installJava(t *testing.T) string {
	t.Helper()
	home := filepath.Join(isolation.Resolve(t.TempDir())[0], "jdk")
	if err := os.MkdirAll(filepath.Join(home, "bin"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(home, "bin", "java"), []byte("#!/bin/sh\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	return home
}

// putOnPath makes a link to a Java the only program on PATH.
func putOnPath(t *testing.T, home string) {
	t.Helper()
	dir := t.TempDir()
	if err := os.Symlink(filepath.Join(home, "bin", "java"), filepath.Join(dir, "java")); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
}

func TestJavaIsTheOperatorsChoiceOrElseTheOneOnPath(t *testing.T) {
	onPath, ofAgent, ofContainers := installJava(t), installJava(t), installJava(t)
	expect := func(cfg Config, want java) {
		t.Helper()
		if got := new(sandbox).findJava(cfg); got != want {
			t.Errorf("found %+v, want %+v", got, want)
		}
	}
	putOnPath(t, onPath)
	t.Setenv("JAVA_HOME", "")
	expect(Config{}, java{home: onPath})
	t.Setenv("JAVA_HOME", ofAgent)
	expect(Config{}, java{home: ofAgent})
	expect(Config{Isolation: Isolation{Environment: []string{"JAVA_HOME=" + ofContainers}}}, java{home: ofContainers})

	// Another Java, perhaps of another version, would hide the mistake.
	t.Setenv("JAVA_HOME", ofAgent+"/bin")
	expect(Config{}, java{problem: "its JAVA_HOME, " + ofAgent + "/bin, is not the absolute path of a directory with bin/java"})
}

func TestJavaOnPathComesBeforeTheUsualPlaces(t *testing.T) {
	onPath, usual := installJava(t), installJava(t)
	putOnPath(t, onPath)
	patterns := []string{filepath.Dir(usual) + "/*/bin/java", onPath + "/bin/java", usual + "/none/bin/java"}
	if got, want := installedJavas(patterns), []string{onPath, usual}; !slices.Equal(got, want) {
		t.Errorf("found %v, want %v", got, want)
	}
}

func TestAJavaThatIsolationHidesIsTheLastResort(t *testing.T) {
	hidden, visible := installJava(t), installJava(t)
	box := sandbox{policies: policies{ordinary: &isolation.Policy{Hidden: []string{filepath.Dir(hidden)}}}}
	if got := box.bestJava([]string{hidden, visible}); got != (java{home: visible}) {
		t.Errorf("of both it takes %+v, want %s", got, visible)
	}
	got := box.bestJava([]string{visible + "/broken", hidden})
	if got.home != hidden {
		t.Errorf("it takes %+v, want %s", got, hidden)
	}
	wantContains(t, got.problem, "only administrators' containers can see")
	wantContains(t, box.bestJava(nil).problem, "found no java on its PATH")
}
