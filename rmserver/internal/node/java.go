package node

import (
	"os"
	"os/exec"
	"path/filepath"
)

// findJava returns the home of this machine's Java, or "".
func findJava() string {
	if home := os.Getenv("JAVA_HOME"); home != "" {
		return home
	}
	java, err := exec.LookPath("java")
	if err == nil {
		java, err = filepath.EvalSymlinks(java)
	}
	if err != nil {
		return ""
	}
	return filepath.Dir(filepath.Dir(java))
}
