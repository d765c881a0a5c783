package disk

import (
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// Now reads the clock that dates files. It is some milliseconds behind [time.Now].
func Now() time.Time {
	var now unix.Timespec
	if unix.ClockGettime(unix.CLOCK_REALTIME_COARSE, &now) != nil {
		return time.Now()
	}
	return time.Unix(now.Unix())
}

// Files returns what the writer's processes are writing on a device, other than deleted files. A file that is older than
// the writer is not among them, since another may have written most of it. Nor is one whose file system does not tell its age.
func (w Writer) Files(pids []int, device Device) (files []WrittenFile) {
	seen := map[uint64]bool{}
	for _, pid := range pids {
		dir := fmt.Sprintf("/proc/%d/fd/", pid)
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if link, err := entry.Info(); err != nil || link.Mode()&unix.S_IWUSR == 0 {
				continue
			}
			info, id := statCached(dir + entry.Name())
			isOwn := int(info.Uid) == w.UID && !id.born.Before(w.Began)
			if !isOwn || id.device != device || info.Mode&unix.S_IFMT != unix.S_IFREG || info.Nlink == 0 || seen[id.inode] {
				continue
			}
			if path, err := os.Readlink(dir + entry.Name()); err == nil {
				seen[id.inode] = true
				files = append(files, WrittenFile{Usage{Bytes: int64(info.Blocks) * 512, Files: 1}, path, id})
			}
		}
	}
	return files
}

// statCached does not wait for the server of a network file system. It returns zero values for a file without a time of birth.
func statCached(path string) (info unix.Statx_t, id fileID) {
	err := unix.Statx(unix.AT_FDCWD, path, unix.AT_STATX_DONT_SYNC, unix.STATX_BASIC_STATS|unix.STATX_BTIME, &info)
	if err != nil || info.Mask&unix.STATX_BTIME == 0 {
		return unix.Statx_t{}, fileID{}
	}
	return info, fileID{Device(unix.Mkdev(info.Dev_major, info.Dev_minor)), info.Ino, time.Unix(info.Btime.Sec, int64(info.Btime.Nsec))}
}

// Empty truncates the file. It does nothing if the path has come to lead to another.
func (f WrittenFile) Empty() error {
	fd, err := unix.Open(f.Path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil // it has been moved or deleted
	}
	defer func() { _ = unix.Close(fd) }()
	if _, id := statCached(pathOf(fd)); id != f.id {
		return nil
	}
	return os.Truncate(pathOf(fd), 0)
}
