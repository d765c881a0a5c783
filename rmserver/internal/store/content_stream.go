package store

import (
	"io"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/fileutil"
)

// PutStream is [Upload.PutIfRoom] for content whose size is not known. It looks at the store's space
// after each stepBytes, and so takes smaller content whatever the space is: the cluster decides on that.
func (u *Upload) PutStream(r io.Reader, stepBytes int64) (record.Content, error) {
	content, err := u.Put(io.TeeReader(r, &roomChecker{store: u.store, stepBytes: stepBytes}))
	if fileutil.IsFull(err) {
		return content, errContentDiskFull
	}
	return content, err
}

// roomChecker is a writer that fails when the store has no room for more of what is written to it.
type roomChecker struct {
	store         *Store
	stepBytes     int64
	size, checked int64
}

func (c *roomChecker) Write(p []byte) (int, error) {
	c.size += int64(len(p))
	if c.size < c.checked+c.stepBytes {
		return len(p), nil
	}
	c.checked = c.size
	if c.store.content.dir == "" { // none of it shows in the store's size before its commit
		return len(p), c.store.checkRoom(c.size + c.store.content.stagedForTable())
	}
	return len(p), c.store.checkRoom(0)
}
