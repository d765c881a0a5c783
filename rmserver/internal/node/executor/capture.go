package executor

import (
	"cmp"
	"errors"
	"os"
	"sync"
	"syscall"
	"time"
)

// maxPipeBytes is the most that an unprivileged process can make a pipe hold.
const maxPipeBytes = 1 << 20

// buffers are shared, so that a quiet container holds none.
var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// capture copies a pipe into a log. A process gets a pipe rather than the file,
// so that the log can be bounded and `> /dev/stderr` does not truncate it.
type capture struct {
	pipe     *os.File
	log      logWriter
	done     chan struct{}
	writeErr error // the first failure to write
}

// newCapture returns the end that the process writes to, which the caller closes.
func newCapture(path string, maxBytes int64) (*capture, *os.File, error) {
	r, w, err := outputPipe()
	if err != nil {
		return nil, nil, err
	}
	raw, err := r.SyscallConn()
	if err != nil {
		return nil, nil, errors.Join(err, r.Close(), w.Close())
	}
	c := &capture{pipe: r, log: newLogWriter(path, maxBytes), done: make(chan struct{})}
	go c.run(raw)
	return c, w, nil
}

func (c *capture) run(pipe syscall.RawConn) {
	defer close(c.done)
	for open := true; open; {
		err := pipe.Read(func(fd uintptr) bool {
			n, err := c.copyOnce(fd)
			open = n != 0
			return !errors.Is(err, syscall.EAGAIN)
		})
		if err != nil {
			_ = pipe.Control(c.drain)
			break
		}
	}
	_ = c.pipe.Close()
	c.writeErr = cmp.Or(c.writeErr, c.log.close())
}

// drain copies what the pipe holds now.
func (c *capture) drain(fd uintptr) {
	for left := maxPipeBytes; left > 0; {
		n, _ := c.copyOnce(fd)
		if n <= 0 {
			return
		}
		left -= n
	}
}

// copyOnce returns the result of one read. Output that cannot be written is
// dropped, so that a full disk does not block the process.
func (c *capture) copyOnce(fd uintptr) (int, error) {
	buffer := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buffer)
	n, err := syscall.Read(int(fd), buffer[:])
	if n > 0 {
		c.writeErr = cmp.Or(c.writeErr, c.log.write(buffer[:n]))
	}
	return n, err
}

// finish copies what has been written so far, and ends the capture. It does not wait for the pipe to
// close, since a process that left the group may hold it open.
func (c *capture) finish() error {
	_ = c.pipe.SetReadDeadline(time.Now())
	<-c.done
	return c.writeErr
}
