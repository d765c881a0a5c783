package ipc

import (
	"encoding/binary"
	"io"
)

// CopyAuthentication passes on what a server sends in [Conn.Authenticate], and reads no further.
// It writes only whole frames, so if the server breaks off, [Refuse] can still tell the client.
func CopyAuthentication(client io.Writer, server io.Reader) error {
	for range []SASLState{SASLNegotiate, SASLSuccess} {
		var length uint32
		if err := binary.Read(server, binary.BigEndian, &length); err != nil {
			return err
		}
		if length > MaxHeaderBytes {
			return malformed("the authentication", "a frame is too long")
		}
		frame := append(binary.BigEndian.AppendUint32(nil, length), make([]byte, length)...)
		if _, err := io.ReadFull(server, frame[4:]); err != nil {
			return err
		}
		if _, err := client.Write(frame); err != nil {
			return err
		}
	}
	return nil
}
