package node

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/isolation"
)

// usualJavas are where packages and images put the program java. Each system's default comes first.
var usualJavas = []string{
	"/usr/bin/java", "/usr/local/bin/java", "/usr/lib/jvm/*/bin/java", "/usr/java/*/bin/java", "/opt/java/*/bin/java",
	"/opt/homebrew/opt/openjdk/bin/java", "/Library/Java/JavaVirtualMachines/*/Contents/Home/bin/java",
}

// java is what a node registers about its Java. See [api.NodeRegistration].
type java struct{ home, problem string }

// findJava returns the Java that the operator has chosen, or else the best one on this machine.
func (s *sandbox) findJava(cfg Config) java {
	chosen := cmp.Or(cfg.JavaHome, baseEnvironment(s.user, cfg.Environment)["JAVA_HOME"], os.Getenv("JAVA_HOME"))
	if chosen != "" {
		return s.checkJava(chosen)
	}
	return s.bestJava(installedJavas(usualJavas))
}

// bestJava returns the first that every container can run, or else the first that some can.
func (s *sandbox) bestJava(homes []string) java {
	var best java
	for _, home := range homes {
		found := s.checkJava(home)
		if found.problem == "" {
			return found
		}
		if best == (java{}) || best.home == "" && found.home != "" {
			best = found
		}
	}
	return cmp.Or(best, java{problem: "its agent has no JAVA_HOME, and found no java on its PATH or in the usual places"})
}

// installedJavas returns the homes of the java on PATH, and of those that match the patterns.
func installedJavas(patterns []string) (homes []string) {
	onPath, _ := exec.LookPath("java")
	programs := []string{onPath}
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(pattern)
		programs = append(programs, matches...)
	}
	for _, program := range programs {
		for _, target := range isolation.Resolve(program) {
			home, inBin := strings.CutSuffix(target, "/bin/java") // a version manager's shim is not
			isStub := runtime.GOOS == "darwin" && home == "/usr"  // which is there even without Java
			if inBin && !isStub && !slices.Contains(homes, home) {
				homes = append(homes, home)
			}
		}
	}
	return homes
}

// checkJava finds out which containers can run the Java in home.
func (s *sandbox) checkJava(home string) java {
	program, err := exec.LookPath(filepath.Join(home, "bin", "java"))
	if err != nil || !filepath.IsAbs(home) {
		return java{problem: fmt.Sprintf("its JAVA_HOME, %s, is not the absolute path of a directory with bin/java", home)}
	}
	if s.Account != nil {
		if readable, _ := s.ProbeAccount([]string{program}); len(readable) == 0 {
			return java{problem: fmt.Sprintf("containers run as %s, who cannot read %s", s.user, program)}
		}
	}
	if s.policies.ordinary != nil {
		for _, path := range append(isolation.Resolve(program), program) {
			if dir := hiddenAbove(path, s.policies.ordinary); dir != "" {
				return java{home, fmt.Sprintf("%s is in %s, which only administrators' containers can see", path, dir)}
			}
		}
	}
	return java{home: home}
}

// hiddenAbove returns the directory that a policy hides path with, or "".
func hiddenAbove(path string, policy *isolation.Policy) string {
	for _, dir := range policy.Hidden {
		if strings.HasPrefix(path, dir+"/") {
			return dir
		}
	}
	return ""
}
