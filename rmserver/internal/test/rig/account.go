package rig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
)

// OrdinaryUID is an id that no user of the machine has.
const OrdinaryUID = 61001

// Account is a user of the machine, with a home directory that ends with the test. Only root can make one.
type Account struct {
	UID  int // also its group
	Home string

	tb        testing.TB
	installed map[string]string // the copy of each program
	login     []string          // the command that runs another on the account's [Machine], if it is on one
}

// NewAccount returns the account with the id.
func NewAccount(tb testing.TB, uid int) *Account {
	tb.Helper()
	if os.Geteuid() != 0 {
		tb.Fatal("this test needs root")
	}
	a := &Account{UID: uid, tb: tb, installed: map[string]string{}}
	a.Home = a.Mkdir(filepath.Join(PublicDir(tb), "home"))
	return a
}

// UnderEachAccount runs a test twice: with root's account, and with an ordinary one.
func UnderEachAccount(t *testing.T, test func(t *testing.T, account *Account)) {
	t.Helper()
	t.Run("root", func(t *testing.T) { test(t, NewAccount(t, 0)) })
	t.Run("non-root", func(t *testing.T) { test(t, NewAccount(t, OrdinaryUID)) })
}

// Mkdir creates a directory of the account's that others can read, and returns its path.
func (a *Account) Mkdir(path string) string {
	a.tb.Helper()
	must(a.tb, os.Mkdir(path, 0o755)) //nolint:gosec // as people make them
	must(a.tb, os.Chown(path, a.UID, a.UID))
	return path
}

// WriteFile creates a file that only the account can read, and returns its path.
func (a *Account) WriteFile(path, text string) string {
	a.tb.Helper()
	must(a.tb, os.WriteFile(path, []byte(text), 0o600))
	must(a.tb, os.Chown(path, a.UID, a.UID))
	return path
}

// Install returns a copy of a program that the account owns, outside its home directory.
func (a *Account) Install(program string) string {
	a.tb.Helper()
	if path, ok := a.installed[program]; ok {
		return path
	}
	path := filepath.Join(a.Mkdir(filepath.Join(filepath.Dir(a.Home), fmt.Sprint("bin", len(a.installed)))), filepath.Base(program))
	// A process of its own writes the copy. A child that a parallel test forks would
	// inherit our open file, and running it would fail with "text file busy".
	must(a.tb, exec.Command("cp", program, path).Run())
	must(a.tb, os.Chown(path, a.UID, a.UID))
	a.installed[program] = path
	return path
}

// apply makes cmd run as after a login to the account. It does nothing for a nil account.
func (a *Account) apply(cmd *exec.Cmd) {
	if a == nil {
		return
	}
	if a.login != nil {
		cmd.Path, cmd.Args = a.login[0], slices.Concat(a.login, cmd.Args)
	}
	id := uint32(a.UID)
	cmd.SysProcAttr.Credential = &syscall.Credential{Uid: id, Gid: id}
	cmd.Dir = a.Home
	cmd.Env = []string{"HOME=" + a.Home, "PATH=/usr/local/bin:/usr/bin:/bin"}
}

// PublicDir is [testing.T.TempDir] for a directory that every user can write to.
func PublicDir(tb testing.TB) string {
	tb.Helper()
	dir := tb.TempDir()
	must(tb, os.Chmod(filepath.Dir(dir), 0o755)) //nolint:gosec // others must pass through it
	must(tb, os.Chmod(dir, os.ModeSticky|0o777))
	return dir
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
