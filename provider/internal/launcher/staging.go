package launcher

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// launchID is the random part of a launch tag, and the name of that launch's staging directory.
var launchID = regexp.MustCompile(`^[a-z0-9][a-z0-9-]*$`)

// StagingDir returns the staging directory that [Launchers.Prepare] chooses for a launch, if it chooses one.
// It lies under the user's home, as the frameworks' own would, so the nodes see it wherever they would see those.
func StagingDir(launchTag string) (string, error) {
	_, id, _ := strings.Cut(launchTag, ":")
	if !launchID.MatchString(id) {
		return "", fmt.Errorf("%q is not the tag of a launch", launchTag)
	}
	root, err := stagingRoot()
	if err != nil {
		return "", err
	}
	return filepath.Join(root, id), nil
}

func stagingRoot() (string, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return "", err
	}
	return filepath.Abs(filepath.Join(home, ".yarnform", "staging"))
}

// RemoveStagingDir removes a directory that [StagingDir] has returned, if it is there. It leaves any other
// path alone, since the path may come from a state that was edited, or written under another account.
func RemoveStagingDir(dir string) error {
	root, err := stagingRoot()
	if err != nil {
		return err
	}
	id := filepath.Base(dir)
	if !launchID.MatchString(id) || dir != filepath.Join(root, id) {
		return nil
	}
	return os.RemoveAll(dir)
}

// chooseStaging decides where the launcher puts the job's files.
func (f *framework) chooseStaging(d draft, launchTag string) error {
	d.ownFS = f.keys.defaultFS(d)
	switch {
	case d.access.StagingArea == "":
		return f.keys.chooseStagingDir(d, launchTag)
	case f.onStagingArea != nil:
		return f.onStagingArea(d)
	}
	return nil
}

// chooseStagingDir chooses a directory if the framework's own would be on the local file system and no setting names one.
func (k *keys) chooseStagingDir(d draft, launchTag string) (err error) {
	if !isLocalFS(d.ownFS) || d.setting(k.staging) != "" {
		return nil
	}
	d.StagingDir, err = StagingDir(launchTag)
	if err != nil {
		return fmt.Errorf("cannot choose a staging directory (%w); set HOME, or %s in conf", err, k.staging)
	}
	d.settings[k.staging] = "file://" + d.StagingDir
	return nil
}

// defaultFS returns the file system that the launcher will take for the default one, or "".
func (k *keys) defaultFS(d draft) string {
	const key, deprecatedKey = defaultFSKey, "fs.default.name"
	conf, defaults := k.inHadoop(d.settings), k.inHadoop(d.defaults)
	return cmp.Or(conf[key], conf[deprecatedKey], defaults[key], defaults[deprecatedKey], d.access.Property(key), d.access.Property(deprecatedKey))
}

// isLocalFS reports whether a value of fs.defaultFS means each machine's own file system.
func isLocalFS(defaultFS string) bool {
	return defaultFS == "" || defaultFS == "local" || schemeOf(defaultFS) == "file"
}
