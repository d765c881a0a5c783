package flowcontrol

import (
	"io"
	"os"
)

// Buffer holds a request's body or a reply while a client sends or reads it. The last block
// is in memory and all before it are in the spool, so a small one never touches the disk.
// It must be closed, and is not safe for concurrent use.
type Buffer struct {
	spool *spool
	user  spoolUser

	file    *os.File
	offsets []int64 // of its blocks in file
	tail    []byte
}

// NewRequestBuffer returns an empty buffer for a body that the account sends.
func (c *Controller) NewRequestBuffer(a Account) *Buffer {
	return &Buffer{spool: c.spool, user: spoolUser{a, requests}}
}

// NewReplyBuffer returns an empty buffer for the account's reply from an operation of that cost.
func (c *Controller) NewReplyBuffer(a Account, cost Cost) *Buffer {
	if cost == Backup {
		return &Buffer{spool: c.spool, user: spoolUser{a, backups}}
	}
	return &Buffer{spool: c.spool, user: spoolUser{a, replies}}
}

// Size returns the number of bytes written.
func (b *Buffer) Size() int64 { return int64(len(b.offsets))*BlockBytes + int64(len(b.tail)) }

// Write fails only with [ErrSpoolFull]. What it has taken until then can still be read.
func (b *Buffer) Write(data []byte) (written int, err error) {
	for written < len(data) {
		if len(b.tail) == BlockBytes {
			if err := b.spoolTail(); err != nil {
				return written, err
			}
		}
		n := min(BlockBytes-len(b.tail), len(data)-written)
		b.tail = append(b.tail, data[written:written+n]...)
		written += n
	}
	return written, nil
}

func (b *Buffer) spoolTail() error {
	file, offset, err := b.spool.allocate(b.user)
	if err != nil {
		return err
	}
	if _, err := file.WriteAt(b.tail, offset); err != nil {
		b.spool.release(b.user, offset)
		return ErrSpoolFull
	}
	b.file, b.offsets, b.tail = file, append(b.offsets, offset), b.tail[:0]
	return nil
}

// ReadAt implements [io.ReaderAt].
func (b *Buffer) ReadAt(into []byte, position int64) (read int, err error) {
	for read < len(into) {
		if position >= b.Size() {
			return read, io.EOF
		}
		block, skip := int(position/BlockBytes), position%BlockBytes
		part := into[read:min(len(into), read+BlockBytes-int(skip))]
		var n int
		if block == len(b.offsets) {
			n = copy(part, b.tail[skip:])
		} else {
			n, err = b.file.ReadAt(part, b.offsets[block]+skip)
		}
		read += n
		position += int64(n)
		if err != nil {
			return read, err
		}
	}
	return read, nil
}

// Drain moves all of the buffer to w. The spool gets each block back as it goes out.
func (b *Buffer) Drain(w io.Writer) error {
	defer b.Close()
	var block []byte
	for len(b.offsets) > 0 {
		if block == nil {
			block = make([]byte, BlockBytes)
		}
		if _, err := b.file.ReadAt(block, b.offsets[0]); err != nil {
			return err
		}
		b.spool.release(b.user, b.offsets[0])
		b.offsets = b.offsets[1:]
		if _, err := w.Write(block); err != nil {
			return err
		}
	}
	if len(b.tail) == 0 {
		return nil
	}
	_, err := w.Write(b.tail)
	return err
}

// Close empties the buffer. It may be called again.
func (b *Buffer) Close() {
	if len(b.offsets) > 0 {
		b.spool.release(b.user, b.offsets...)
	}
	b.offsets, b.tail = nil, nil
}
