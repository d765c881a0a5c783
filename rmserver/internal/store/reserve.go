package store

import (
	"os"
	"sync/atomic"
	"syscall"

	bolt "go.etcd.io/bbolt"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/fileutil"
)

const (
	minReserveBytes = 512 << 10
	maxReserveBytes = 256 << 20
	maxMarginBytes  = 64 << 20
)

// diskReserve keeps blocks allocated to a bbolt file beyond its last page. No other writer can take
// them, even while the server is stopped, and bbolt grows into them without asking the disk for more.
//
// A file system that copies on write, such as btrfs, ZFS or APFS, keeps no such promise. There the
// reserve is only a part of the free space that new work does not get.
type diskReserve struct {
	file *os.File
	// end is where bbolt's last page ends, and free how much before that is unused.
	end, free atomic.Int64
	requested int64 // the most that has been preallocated
}

func openDiskReserve(db *bolt.DB) (*diskReserve, error) {
	file, err := os.OpenFile(db.Path(), os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	r := &diskReserve{file: file}
	r.observe(db)
	return r, nil
}

// observe notes the pages of the file. Call it between transactions, when it waits for none.
func (r *diskReserve) observe(db *bolt.DB) {
	_ = db.View(func(tx *bolt.Tx) error {
		r.end.Store(tx.Size())
		return nil
	})
	r.free.Store(int64(db.Stats().FreeAlloc))
}

// refill preallocates as much of the reserve as the disk has, and measures what is left.
func (r *diskReserve) refill() room {
	disk, err := fileutil.SpaceOf(r.file.Name())
	if err != nil || disk.Bytes == 0 {
		return room{}
	}
	end, free := r.end.Load(), r.free.Load()
	// Ending all work at once writes every page anew, beside the old ones, and outcomes make the records longer.
	reserve := max(min(2*(end-free), disk.Bytes/8, maxReserveBytes), minReserveBytes)

	allocated := r.allocated()
	if wanted := end + reserve; wanted > max(allocated, r.requested) && disk.FreeBytes > 0 {
		wanted = min(wanted+reserve/8, allocated+disk.FreeBytes) // with some more, so that few commits have to do this
		err := preallocate(r.file, wanted)
		before := allocated
		allocated = r.allocated()
		disk.FreeBytes -= allocated - before
		if fileutil.IsFull(err) { // a user's quota does not show in the free space
			disk.FreeBytes = 0
		} else if err == nil {
			r.requested = wanted
		}
	}
	growth := disk.FreeBytes + max(allocated-end, 0)
	spare := growth + free - reserve
	margin := min(disk.Bytes/64, maxMarginBytes)
	return room{
		capacity: disk.Bytes, spare: spare, margin: margin, forContent: min(spare, disk.FreeBytes) - margin,
		exhausted: growth < minReserveBytes/8,
		advice:    "the disk of the server's data directory is nearly full; free some space on it",
	}
}

// allocated returns the bytes of the disk that the file holds.
func (r *diskReserve) allocated() int64 {
	var stat syscall.Stat_t
	_ = syscall.Fstat(int(r.file.Fd()), &stat) // cannot fail on an open file
	return stat.Blocks * 512
}
