package rmtest_test

import (
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestEndOfATestKillsTheContainersOfEveryNode(t *testing.T) {
	check := func(t *testing.T, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	// Each process holds this pipe open, so it ends when they have all gone.
	path := filepath.Join(t.TempDir(), "pipe")
	check(t, syscall.Mkfifo(path, 0o600))
	own, err := os.OpenFile(path, os.O_RDWR, 0)
	check(t, err)
	pipe, err := os.Open(path)
	check(t, err)
	defer pipe.Close()
	giveUp := time.AfterFunc(time.Minute, func() { panic("the containers did not start, or did not end") })
	defer giveUp.Stop()

	t.Run("with two nodes", func(t *testing.T) {
		size := api.Size{MemoryMB: 64, VCores: 1}
		s := rmtest.Start(t, rmtest.Options{NodeSize: size})
		s.AddNode(rmtest.Node{Name: "second", Size: size})
		fresh, err := s.Client.NewApplication(t.Context())
		check(t, err)
		check(t, s.Client.Submit(t.Context(), api.Submission{ID: fresh.ID, Size: size, Instances: 2, Launch: api.Launch{
			Commands:    api.Commands{Command: `exec >"$PIPE"; trap '' TERM; printf x; exec sleep 120`},
			Environment: api.Entries{"PIPE": path},
		}}))
		_, err = io.ReadFull(pipe, make([]byte, 2))
		check(t, err)
	})
	check(t, own.Close())
	if rest, err := io.ReadAll(pipe); len(rest) > 0 || err != nil {
		t.Errorf("got %q, %v; want the end of the pipe", rest, err)
	}
}
