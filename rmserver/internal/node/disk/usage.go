package disk

import (
	"fmt"
	"math"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// Usage is an amount of disk: allocated bytes, and files of any type.
type Usage struct {
	Bytes int64 `json:"bytes,omitempty"`
	Files int64 `json:"files,omitempty"`
}

// Unlimited is a limit that nothing exceeds.
var Unlimited = Usage{math.MaxInt64, math.MaxInt64}

// Plus returns the sum.
func (u Usage) Plus(v Usage) Usage { return Usage{u.Bytes + v.Bytes, u.Files + v.Files} }

// Minus returns the difference.
func (u Usage) Minus(v Usage) Usage { return Usage{u.Bytes - v.Bytes, u.Files - v.Files} }

// Exceeds reports whether either part of u is over that of limit.
func (u Usage) Exceeds(limit Usage) bool { return u.Bytes > limit.Bytes || u.Files > limit.Files }

// MB returns the bytes in megabytes, rounded up.
func (u Usage) MB() int64 { return (u.Bytes + 1<<20 - 1) >> 20 }

// MeasureEntry measures a file, or a directory without what is in it.
func MeasureEntry(path string) Usage {
	var info unix.Stat_t
	if unix.Lstat(path, &info) != nil {
		return Usage{}
	}
	return usageOf(&info)
}

// usageOf counts allocated blocks, so the holes of a sparse file are free. The hard links to a file share its blocks.
func usageOf(info *unix.Stat_t) Usage {
	u := Usage{Bytes: info.Blocks * 512, Files: 1}
	if !isDir(info) && info.Nlink > 1 {
		u.Bytes /= int64(info.Nlink)
	}
	return u
}

func isDir(info *unix.Stat_t) bool { return info.Mode&unix.S_IFMT == unix.S_IFDIR }

// HeldOpen measures the files on a device that have been deleted, but that processes hold open.
// Files that are only mapped count if the caller is root. Without /proc, it finds nothing.
func HeldOpen(pids []int, device Device) (total Usage) {
	seen := map[uint64]bool{}
	for _, pid := range pids {
		for _, list := range []string{"fd", "map_files"} {
			dir := fmt.Sprintf("/proc/%d/%s/", pid, list)
			entries, _ := os.ReadDir(dir)
			for _, entry := range entries {
				// Reading the link first leaves other files alone, whose file system may hang.
				target, _ := os.Readlink(dir + entry.Name())
				var info unix.Stat_t
				if !strings.HasSuffix(target, " (deleted)") || unix.Stat(dir+entry.Name(), &info) != nil {
					continue
				}
				if info.Nlink == 0 && Device(info.Dev) == device && !seen[info.Ino] {
					seen[info.Ino] = true
					total = total.Plus(usageOf(&info))
				}
			}
		}
	}
	return total
}
