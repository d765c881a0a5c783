package executor

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"log"
	"os"
	"slices"
	"syscall"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/disk"
)

// A container's <LOG_DIR> lies in its working directory. When the container ends, the files
// in it are copied next to its stdout and stderr, and are kept for as long as those.
const (
	logDirName     = ".yarn-logs"
	keptLogDirName = "logs"

	// maxLogFiles bounds the files that are listed, trimmed and kept. Any more are like the rest of the working directory.
	maxLogFiles = 256
	// keptLogs bounds the kept files together, as a multiple of the limit of one.
	keptLogs = 8
)

// OpenLogDir opens the <LOG_DIR> of a live or retired container. A container without one is [fs.ErrNotExist].
//
// The container decides what is in there, such as a named pipe. A log that has
// passed its limit keeps its size, and has a hole in place of its oldest bytes.
func (d Dir) OpenLogDir(id string) (*os.Root, error) {
	if _, err := api.ParseContainerID(id); err != nil {
		return nil, err
	}
	logs, err := d.openKeptLogDir(id)
	if errors.Is(err, fs.ErrNotExist) {
		logs, err = d.openLiveLogDir(d.read(id))
	}
	if errors.Is(err, fs.ErrNotExist) { // the container may have ended meanwhile
		logs, err = d.openKeptLogDir(id)
	}
	return logs, err
}

func (d Dir) openKeptLogDir(id string) (*os.Root, error) {
	root, err := d.open(id)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	return root.OpenRoot(keptLogDirName)
}

func (d Dir) openLiveLogDir(r record) (*os.Root, error) {
	if r.MaxLogFileBytes == 0 || r.HasEnded() {
		return nil, fs.ErrNotExist
	}
	return openBeneath(d.workDirOf(r), logDirName)
}

// logFile is an open file of a <LOG_DIR>.
type logFile struct {
	*os.File
	name             string
	size, blockBytes int64
}

// logFiles are ordered by size, the smallest first.
type logFiles []logFile

// openLogFile opens only a plain file of the directory's owner, with one link.
// A container may be able to move or link a file there that it cannot read.
func openLogFile(dir *os.Root, name string, flag int) (logFile, error) {
	dirInfo, err := dir.Stat(".")
	if err != nil {
		return logFile{}, err
	}
	f, err := dir.OpenFile(name, flag|syscall.O_NONBLOCK, 0) // a named pipe would wait for a writer
	if err != nil {
		return logFile{}, err
	}
	info, err := f.Stat()
	if err != nil {
		return logFile{}, errors.Join(err, f.Close())
	}
	stat := info.Sys().(*syscall.Stat_t)
	if !info.Mode().IsRegular() || stat.Nlink != 1 || stat.Uid != dirInfo.Sys().(*syscall.Stat_t).Uid {
		return logFile{}, errors.Join(ErrNoSuchLogFile, f.Close())
	}
	return logFile{File: f, name: name, size: info.Size(), blockBytes: max(int64(stat.Blksize), 1)}, nil //nolint:unconvert // 32 bits on macOS
}

// openLogFilesIn opens those of a directory's entries that [openLogFile] accepts.
func openLogFilesIn(root *os.Root, flag int) (files logFiles) {
	dir, err := root.Open(".")
	if err != nil {
		return nil
	}
	defer func() { _ = dir.Close() }()
	names, _ := dir.Readdirnames(maxLogFiles)
	for _, name := range names {
		if f, err := openLogFile(root, name, flag); err == nil {
			files = append(files, f)
		}
	}
	slices.SortFunc(files, func(a, b logFile) int { return cmp.Compare(a.size, b.size) })
	return files
}

// openLogFiles opens the files in a live container's <LOG_DIR>, to trim or keep them.
func (d Dir) openLogFiles(r record) logFiles {
	root, err := d.openLiveLogDir(r)
	if err != nil {
		return nil
	}
	defer func() { _ = root.Close() }()
	return openLogFilesIn(root, os.O_RDWR)
}

// startOfLast returns where the block begins that holds the first of the last n bytes.
// A hole ends there, because one that ended within a block would leave zeros for a reader.
func (f logFile) startOfLast(n int64) int64 { return max(f.size-n, 0) / f.blockBytes * f.blockBytes }

func (files logFiles) close() {
	for _, f := range files {
		_ = f.Close()
	}
}

// trim frees all but the last bytes of each file. The writer does not notice, and the offsets stay.
// A file system that cannot make holes leaves the files to the container's disk budget.
func (files logFiles) trim(keep int64) {
	for _, f := range files {
		if start := f.startOfLast(keep); start > 0 {
			_ = punchHole(f.File, start)
		}
	}
}

// trimLogDir holds each file in a running container's <LOG_DIR> to the limit of a log.
func (d Dir) trimLogDir(r record) {
	files := d.openLogFiles(r)
	defer files.close()
	files.trim(r.MaxLogFileBytes)
}

// keepLogDir keeps the files in the <LOG_DIR> of a container that has no process left.
func (d Dir) keepLogDir(r record) {
	files := d.openLogFiles(r)
	defer files.close()
	if err := d.keepLogFiles(r.ID, files, r.MaxLogFileBytes); err != nil {
		log.Printf("cannot keep the log files of %s: %v", r.ID, err)
	}
}

// keepLogFiles copies the last bytes of each file. If all together are too large, the largest are cut further.
func (d Dir) keepLogFiles(id string, files logFiles, keep int64) (err error) {
	kept := d.path(liveName, id, keptLogDirName)
	if len(files) == 0 || isOwn(kept) { // a supervisor may have died just after it kept them
		return nil
	}
	partial := kept + ".partial"
	if err := errors.Join(disk.RemoveAll(partial), os.Mkdir(partial, 0o700)); err != nil {
		return err
	}
	left := keptLogs * keep
	for i, f := range files {
		n := min(f.size, keep, left/int64(len(files)-i))
		left -= n
		err = cmp.Or(err, f.copyEnd(partial+"/"+f.name, n))
	}
	return cmp.Or(rename(partial, kept), err)
}

// copyEnd creates a file with the last n bytes of f, at the same offsets.
func (f logFile) copyEnd(path string, n int64) error {
	to, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	start := f.startOfLast(n)
	_, err = io.Copy(io.NewOffsetWriter(to, start), io.NewSectionReader(f, start, f.size-start))
	return errors.Join(err, to.Close())
}
