//go:build all

package flowcontrol

import (
	"errors"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

func TestSpoolLeavesHalfOfTheDiskToTheStore(t *testing.T) {
	const diskMiB = 7
	c := newController(t, Config{SpoolDir: rig.SmallDisk(t, diskMiB)})
	b := c.NewReplyBuffer(ana.Account, Costly)
	defer b.Close()
	n, err := b.Write(make([]byte, diskMiB<<20))
	if !errors.Is(err, ErrSpoolFull) || n < diskMiB<<20/3 || n > diskMiB<<20/2+BlockBytes {
		t.Errorf("it took %d bytes with the error %v", n, err)
	}
}
