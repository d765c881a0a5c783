package shuffle

import (
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path"
	"syscall"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/hadooptoken"
)

// A map task leaves two files. The first has a partition for each reducer, and the second an [indexEntry] for each.
const (
	dataFile  = "file.out"
	indexFile = "file.out.index"
)

type indexEntry struct {
	Offset       int64
	RawLength    int64 // before compression
	StoredLength int64
}

// partition is one map's output for one reducer.
type partition struct {
	mapID  string
	header []byte // that precedes it in a reply
	indexEntry
}

// output is the body of a reply. The job controls the files that it comes from, so none of them is trusted.
type output struct {
	dir        *os.Root
	partitions []partition
}

// openOutput finds every partition before a byte is sent, so that a missing one can be refused.
func openOutput(apps Applications, app api.AppID, maps []string, reducer int64) (*output, error) {
	dir, err := apps.OpenLocalDir(app)
	if err != nil {
		return nil, err
	}
	o := &output{dir: dir}
	for _, mapID := range maps {
		entry, err := o.locate(mapID, reducer)
		if err != nil {
			o.close()
			return nil, err
		}
		header := append(hadooptoken.AppendVInt(nil, int64(len(mapID))), mapID...)
		for _, number := range []int64{entry.StoredLength, entry.RawLength, reducer} {
			header = hadooptoken.AppendVInt(header, number)
		}
		o.partitions = append(o.partitions, partition{mapID, header, entry})
	}
	return o, nil
}

func (o *output) close() { _ = o.dir.Close() }

// locate returns a reducer's entry, which lies within the map's data.
func (o *output) locate(mapID string, reducer int64) (entry indexEntry, err error) {
	index, _, err := o.open(mapID, indexFile)
	if err != nil {
		return entry, err
	}
	defer func() { _ = index.Close() }()
	entryBytes := int64(binary.Size(entry))
	if binary.Read(io.NewSectionReader(index, reducer*entryBytes, entryBytes), binary.BigEndian, &entry) != nil {
		return entry, fmt.Errorf("the index of %s has no entry for reducer %d", mapID, reducer)
	}
	data, size, err := o.open(mapID, dataFile)
	if err != nil {
		return entry, err
	}
	_ = data.Close()
	if entry.Offset < 0 || entry.StoredLength < 0 || entry.StoredLength > size-entry.Offset {
		return entry, fmt.Errorf("the index of %s points outside its output", mapID)
	}
	return entry, nil
}

// open takes only a file that the job has written. Without O_NONBLOCK, it would wait for ever on a named pipe.
func (o *output) open(mapID, name string) (file *os.File, size int64, err error) {
	name = path.Join("output", mapID, name)
	file, err = o.dir.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		_ = file.Close()
		return nil, 0, fmt.Errorf("%s is not a regular file", name)
	}
	if !o.isJobsOwn(info) {
		_ = file.Close()
		return nil, 0, fmt.Errorf("%s has another owner or a second link", name)
	}
	return file, info.Size(), nil
}

// isJobsOwn is false for a file that a container has moved or linked here, and may be unable to read itself.
func (o *output) isJobsOwn(file os.FileInfo) bool {
	dir, err := o.dir.Stat(".")
	stat := file.Sys().(*syscall.Stat_t)
	return err == nil && stat.Nlink == 1 && stat.Uid == dir.Sys().(*syscall.Stat_t).Uid
}

func (o *output) length() (total int64) {
	for _, p := range o.partitions {
		total += int64(len(p.header)) + p.StoredLength
	}
	return total
}

// writeTo has one file open at a time.
func (o *output) writeTo(w io.Writer) error {
	for _, p := range o.partitions {
		if err := o.writePartition(w, p); err != nil {
			return err
		}
	}
	return nil
}

func (o *output) writePartition(w io.Writer, p partition) error {
	data, _, err := o.open(p.mapID, dataFile)
	if err != nil {
		return err
	}
	defer func() { _ = data.Close() }()
	if _, err := w.Write(p.header); err != nil {
		return err
	}
	_, err = io.CopyN(w, io.NewSectionReader(data, p.Offset, p.StoredLength), p.StoredLength)
	return err
}
