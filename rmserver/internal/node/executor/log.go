package executor

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// A log is at most logSegments files, each named for the offset of its first
// byte. The oldest is deleted when the next is created, so a full log keeps at least three
// quarters of its bound.
const logSegments = 4

func segmentName(log string, offset int64) string { return log + "." + strconv.FormatInt(offset, 10) }

// logWriter appends to a log. It makes no file until there is output.
type logWriter struct {
	path         string
	segmentBytes int64
	size         int64
	file         *os.File // nil between segments
}

func newLogWriter(path string, maxBytes int64) logWriter {
	return logWriter{path: path, segmentBytes: max(maxBytes/logSegments, 1)}
}

func (w *logWriter) write(data []byte) error {
	for len(data) > 0 {
		if w.file == nil {
			if oldest := w.size - logSegments*w.segmentBytes; oldest >= 0 {
				_ = os.Remove(segmentName(w.path, oldest))
			}
			f, err := os.OpenFile(segmentName(w.path, w.size), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
			if err != nil {
				return err
			}
			w.file = f
		}
		free := w.segmentBytes - w.size%w.segmentBytes
		n, err := w.file.Write(data[:min(free, int64(len(data)))])
		w.size += int64(n)
		data = data[n:]
		if err == nil && int64(n) == free {
			err = w.close()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *logWriter) close() error {
	f := w.file
	if f == nil {
		return nil
	}
	w.file = nil
	return f.Close()
}

// ReadLog returns at most limit bytes of [api.Stdout] or [api.Stderr] from offset,
// which counts from the end if it is negative. If those bytes are no longer kept
// it starts at the oldest that is. An unknown container is [fs.ErrNotExist].
func (d Dir) ReadLog(id, name string, offset, limit int64) (api.LogChunk, error) {
	if _, err := api.ParseContainerID(id); err != nil {
		return api.LogChunk{}, err
	}
	if name != api.Stdout && name != api.Stderr {
		return api.LogChunk{}, fmt.Errorf("%q is not a log; ask for %s or %s", name, api.Stdout, api.Stderr)
	}
	root, err := d.open(id)
	if err != nil {
		return api.LogChunk{}, err
	}
	defer func() { _ = root.Close() }()
	segments, err := openSegments(root, name)
	defer func() {
		for _, s := range segments {
			_ = s.file.Close()
		}
	}()
	if err != nil || len(segments) == 0 {
		return api.LogChunk{}, err
	}

	size := segments[len(segments)-1].end
	if offset < 0 {
		offset += size
	}
	offset = min(max(offset, segments[0].start), size)
	data := make([]byte, min(max(limit, 0), size-offset))
	for _, s := range segments {
		from, to := max(s.start, offset), min(s.end, offset+int64(len(data)))
		if from < to {
			if _, err := s.file.ReadAt(data[from-offset:to-offset], from-s.start); err != nil {
				return api.LogChunk{}, err
			}
		}
	}
	return api.LogChunk{Data: data, Offset: offset, Size: size}, nil
}

type segment struct {
	file       *os.File
	start, end int64
}

// openSegments returns the newest contiguous run of a log's segments, oldest first.
// The caller closes them, also after an error.
func openSegments(root *os.Root, log string) ([]segment, error) {
	for {
		starts, err := listSegments(root, log)
		if err != nil || len(starts) == 0 {
			return nil, err
		}
		var segments []segment
		for _, start := range starts {
			s, err := openSegment(root, log, start)
			if errors.Is(err, fs.ErrNotExist) {
				break
			} else if err != nil {
				return segments, err
			}
			if len(segments) > 0 && s.end != segments[0].start {
				_ = s.file.Close()
				break
			}
			segments = slices.Insert(segments, 0, s)
		}
		if len(segments) > 0 {
			return segments, nil
		}
		// The writer has replaced every segment since they were listed.
	}
}

// listSegments returns the offsets of a log's segments, newest first.
func listSegments(root *os.Root, log string) ([]int64, error) {
	entries, err := fs.ReadDir(root.FS(), ".")
	var starts []int64
	for _, entry := range entries {
		start, err := strconv.ParseInt(strings.TrimPrefix(entry.Name(), log+"."), 10, 64)
		if err == nil && entry.Name() == segmentName(log, start) && entry.Type().IsRegular() {
			starts = append(starts, start)
		}
	}
	slices.SortFunc(starts, func(a, b int64) int { return cmp.Compare(b, a) })
	return starts, err
}

func openSegment(root *os.Root, log string, start int64) (segment, error) {
	f, err := root.Open(segmentName(log, start))
	if err != nil {
		return segment{}, err
	}
	info, err := f.Stat()
	if err != nil {
		return segment{}, errors.Join(err, f.Close())
	}
	return segment{f, start, start + info.Size()}, nil
}

// trimLogs keeps only the last bytes of the logs of a live container, which nothing writes to any more.
func (d Dir) trimLogs(id string, keep int64) error {
	root, err := d.open(id)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, name := range []string{api.Stdout, api.Stderr} {
		tail, err := d.ReadLog(id, name, -keep, keep)
		if err != nil {
			return err
		}
		if tail.Offset == 0 {
			continue
		}
		// The segments go first, since the disk may have no block left.
		starts, err := listSegments(root, name)
		for _, start := range starts {
			err = errors.Join(err, root.Remove(segmentName(name, start)))
		}
		if err := errors.Join(err, root.WriteFile(segmentName(name, tail.Offset), tail.Data, 0o600)); err != nil {
			return err
		}
	}
	return nil
}
