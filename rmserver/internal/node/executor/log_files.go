package executor

import (
	"cmp"
	"errors"
	"io"
	"os"
	"slices"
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
	if !isLogName(name) {
		return api.LogChunk{}, ErrNoSuchLogFile
	}
	if logs, err := d.OpenLogDir(id); err == nil {
		defer func() { _ = logs.Close() }()
		if f, err := openLogFile(logs, name, os.O_RDONLY); err == nil {
			defer func() { _ = f.Close() }()
			return f.read(offset, limit)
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
func (d Dir) listLogDir(id string) (listed []api.LogFile) {
	logs, err := d.OpenLogDir(id)
	if err != nil {
		return nil
	}
	defer func() { _ = logs.Close() }()
	files := openLogFilesIn(logs, os.O_RDONLY)
	defer files.close()
	for _, f := range files {
		if isLogName(f.name) {
			listed = append(listed, api.LogFile{Name: f.name, Size: f.size})
		}
	}
	return listed
}

func isLogName(name string) bool { return api.ValidateLogName(name) == nil && utf8.ValidString(name) }

// read starts after the hole that a log past its limit has in place of its oldest bytes.
func (f logFile) read(offset, limit int64) (api.LogChunk, error) {
	if offset < 0 {
		offset += f.size
	}
	oldest, _ := f.Seek(0, unix.SEEK_DATA) // 0 for a file without data
	offset = min(max(offset, oldest), f.size)
	data := make([]byte, min(max(limit, 0), f.size-offset))
	n, err := f.ReadAt(data, offset)
	if err != nil && !errors.Is(err, io.EOF) { // the container may have shortened it
		return api.LogChunk{}, err
	}
	return api.LogChunk{Data: data[:n], Offset: offset, Size: f.size}, nil
}
