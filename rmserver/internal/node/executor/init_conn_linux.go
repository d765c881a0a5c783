package executor

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/isolation"
)

// The messages between a supervisor and the init process of a sandbox. Both run
// the same binary, so unlike an [Order] these may change from one release to the next.
type (
	// initRequest has one field set. The answer to Enter and to Leave is an [initEvent] with no mark.
	initRequest struct {
		Enter *enterRequest `json:",omitempty"`
		Spawn *spawnRequest `json:",omitempty"`
		Leave bool          `json:",omitempty"`
	}

	enterRequest struct {
		Policy isolation.Policy
		Work   string
	}

	// spawnRequest comes with the descriptors of the new process, followed by that of its cgroup if InCgroup is set.
	spawnRequest struct {
		Mark       mark
		Path, Dir  string
		Args, Env  []string
		Credential *syscall.Credential
		InCgroup   bool
	}

	// initEvent is news of the group with the mark. With none of the other fields
	// set, it says that the group has started, and comes with the id of its first process.
	initEvent struct {
		Mark     mark                `json:",omitempty"`
		Failure  *initFailure        `json:",omitempty"`
		Exited   *syscall.WaitStatus `json:",omitempty"` // of the first process
		Released bool                `json:",omitempty"` // no process is left
	}
)

// initFailure is an error of init's, with the number that caused it.
type initFailure struct { //nolint:errname // a message
	Text  string
	Errno syscall.Errno
}

func failureOf(err error) *initFailure {
	if err == nil {
		return nil
	}
	errno, _ := errors.AsType[syscall.Errno](err)
	return &initFailure{Text: err.Error(), Errno: errno}
}

func (f *initFailure) Error() string { return f.Text }
func (f *initFailure) Unwrap() error { return f.Errno }

// initConn carries messages, each as its length and its JSON. A message can have an
// attachment that the kernel translates for the receiver: descriptors, or a process id.
type initConn struct {
	socket  *net.UnixConn
	sending sync.Mutex
	control []byte // receives attachments
}

const (
	lengthBytes    = 4
	maxDescriptors = 253 // that Linux takes in one message
)

// newInitConn closes f.
func newInitConn(f *os.File) (*initConn, error) {
	conn, err := net.FileConn(f)
	if err := errors.Join(err, f.Close()); err != nil {
		return nil, err
	}
	return &initConn{socket: conn.(*net.UnixConn), control: make([]byte, unix.CmsgSpace(4*maxDescriptors))}, nil
}

func (c *initConn) send(message any, attachment []byte) error {
	body, err := json.Marshal(message)
	if err != nil {
		return err
	}
	data := append(binary.NativeEndian.AppendUint32(nil, uint32(len(body))), body...)
	c.sending.Lock()
	defer c.sending.Unlock()
	n, _, err := c.socket.WriteMsgUnix(data, attachment, nil)
	if err == nil && n < len(data) {
		_, err = c.socket.Write(data[n:])
	}
	return err
}

// receive returns the message's attachment, which is valid until the next call, or nil.
func (c *initConn) receive(message any) (*unix.SocketControlMessage, error) {
	var length [lengthBytes]byte
	n, controlBytes, _, _, err := c.socket.ReadMsgUnix(length[:], c.control)
	if err == nil {
		_, err = io.ReadFull(c.socket, length[n:])
	}
	if err != nil {
		return nil, err
	}
	body := make([]byte, binary.NativeEndian.Uint32(length[:]))
	if _, err := io.ReadFull(c.socket, body); err != nil {
		return nil, err
	}
	attachments, err := unix.ParseSocketControlMessage(c.control[:controlBytes])
	if err := errors.Join(err, json.Unmarshal(body, message)); err != nil || len(attachments) == 0 {
		return nil, err
	}
	return &attachments[0], nil
}
