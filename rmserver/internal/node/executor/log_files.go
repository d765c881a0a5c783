package executor

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"syscall"
	"unicode/utf8"

	"golang.org/x/sys/unix"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// ErrNoSuchLogFile means that a container has logs, but none of the name that was asked for.
var ErrNoSuchLogFile = errors.New("no such log file")

// streams are a container's own stdout and stderr. A file in its <LOG_DIR> may take
// the name of one, which then has the name under which Hadoop keeps it.
var streams = []struct{ name, otherName string }{{api.Stdout, "prelaunch.out"}, {api.Stderr, "prelaunch.err"}}

// LogFiles lists a container's logs by name: the files in its <LOG_DIR>, and its
// streams. Beside such files, an empty stream is left out. An unknown container is [fs.ErrNotExist].
func (d Dir) LogFiles(id string) ([]api.LogFile, error) {
	written := d.listLogDir(id)
	files := slices.Clone(written)
	for _, stream := range streams {
		chunk, err := d.ReadLog(id, stream.name, 0, 0)
		if err != nil {
			return nil, err
		}
		names := []string{stream.name, stream.otherName}
		free := slices.IndexFunc(names, func(name string) bool { return !slices.Contains(api.LogNames(written), name) })
		if free >= 0 && (chunk.Size > 0 || len(written) == 0) {
			files = append(files, api.LogFile{Name: names[free], Size: chunk.Size})
		}
	}
	slices.SortFunc(files, func(a, b api.LogFile) int { return cmp.Compare(a.Name, b.Name) })
	return files, nil
}

// ReadLogFile is [Dir.ReadLog] for any of the [Dir.LogFiles]. An empty stream can be read until its container has ended.
func (d Dir) ReadLogFile(id, name string, offset, limit int64) (api.LogChunk, error) {
	if logs, err := d.OpenLogDir(id); err == nil {
		defer func() { _ = logs.Close() }()
		if file, size, err := openLogFile(logs, name); err == nil {
			defer func() { _ = file.Close() }()
			return readLogFile(file, size, offset, limit)
		}
	}
	files, err := d.LogFiles(id)
	if err != nil {
		return api.LogChunk{}, err
	}
	isListed := slices.Contains(api.LogNames(files), name)
	for _, stream := range streams {
		if name == stream.name && (isListed || !d.read(id).HasEnded()) || name == stream.otherName && isListed {
			return d.ReadLog(id, stream.name, offset, limit)
		}
	}
	return api.LogChunk{}, ErrNoSuchLogFile
}

// listLogDir returns nothing for a container that has no <LOG_DIR>, or has removed it.
func (d Dir) listLogDir(id string) (files []api.LogFile) {
	logs, err := d.OpenLogDir(id)
	if err != nil {
		return nil
	}
	defer func() { _ = logs.Close() }()
	dir, err := logs.Open(".")
	if err != nil {
		return nil
	}
	defer func() { _ = dir.Close() }()
	names, _ := dir.Readdirnames(maxLogFiles)
	for _, name := range names {
		if file, size, err := openLogFile(logs, name); err == nil {
			files = append(files, api.LogFile{Name: name, Size: size})
			_ = file.Close()
		}
	}
	return files
}

// openLogFile opens only a plain file of the directory's owner. A container
// may be able to move or link a file there that only the agent can read.
func openLogFile(logs *os.Root, name string) (file *os.File, size int64, err error) {
	if api.ValidateLogName(name) != nil || !utf8.ValidString(name) {
		return nil, 0, ErrNoSuchLogFile
	}
	dir, err := logs.Stat(".")
	if err != nil {
		return nil, 0, err
	}
	file, err = logs.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a FIFO would wait for a writer
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || ownerOf(info) != ownerOf(dir) {
		return nil, 0, errors.Join(ErrNoSuchLogFile, file.Close())
	}
	return file, info.Size(), nil
}

func ownerOf(info fs.FileInfo) uint32 { return info.Sys().(*syscall.Stat_t).Uid }

// readLogFile starts after the hole that a log past its limit has in place of its oldest bytes.
func readLogFile(file *os.File, size, offset, limit int64) (api.LogChunk, error) {
	if offset < 0 {
		offset += size
	}
	oldest, _ := file.Seek(0, unix.SEEK_DATA) // 0 for a file without data
	offset = min(max(offset, oldest), size)
	data := make([]byte, min(max(limit, 0), size-offset))
	n, err := file.ReadAt(data, offset)
	if err != nil && !errors.Is(err, io.EOF) { // the container may have shortened it
		return api.LogChunk{}, err
	}
	return api.LogChunk{Data: data[:n], Offset: offset, Size: size}, nil
}
