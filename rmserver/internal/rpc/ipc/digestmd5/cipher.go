package digestmd5

import (
	"crypto/cipher"
	"crypto/hmac"
	"crypto/md5" //nolint:gosec // the mechanism
	"crypto/rc4" //nolint:gosec // the mechanism
	"encoding/binary"
	"errors"
	"hash"
	"io"
)

// A wrapped message ends with a part of its MAC, which is encrypted with it, and then a type and a sequence number.
const (
	macBytes = 10
	// TrailerBytes is what wrapping adds to a message.
	TrailerBytes = macBytes + 2 + 4
)

// ErrAltered refuses a message that was changed, repeated or left out on its way.
var ErrAltered = errors.New("an encrypted message was altered on its way")

// Cipher protects the messages of one direction under [AuthConf]. Each end must see them all, in the same order.
type Cipher struct {
	stream   cipher.Stream
	mac      hash.Hash
	sequence uint32
}

// Ciphers returns the ciphers of an authenticated connection.
func (r Response) Ciphers(password string) (toServer, toClient *Cipher) {
	key := string(r.sessionKey(password))
	return newCipher(key, "client-to-server"), newCipher(key, "server-to-client")
}

func newCipher(sessionKey, direction string) *Cipher {
	signingKey := sum(sessionKey + "Digest session key to " + direction + " signing key magic constant")
	sealingKey := sum(sessionKey + "Digest H(A1) to " + direction + " sealing key magic constant")
	stream, _ := rc4.NewCipher(sealingKey) //nolint:gosec // the mechanism; only a key's size can be wrong
	return &Cipher{stream: stream, mac: hmac.New(md5.New, signingKey)}
}

// Wrap encrypts the next message.
func (c *Cipher) Wrap(message []byte) []byte {
	c.begin()
	c.mac.Write(message)
	wrapped := make([]byte, len(message), len(message)+TrailerBytes)
	c.stream.XORKeyStream(wrapped, message)
	return c.appendTrailer(wrapped)
}

// Unwrap decrypts the next message, of size bytes with its trailer. Trust nothing in plain unless it returns nil.
func (c *Cipher) Unwrap(plain io.Writer, wrapped io.Reader, size int64) error {
	if size < TrailerBytes {
		return ErrAltered
	}
	c.begin()
	if _, err := io.CopyN(io.MultiWriter(plain, c.mac), cipher.StreamReader{S: c.stream, R: wrapped}, size-TrailerBytes); err != nil {
		return err
	}
	trailer := make([]byte, TrailerBytes)
	if _, err := io.ReadFull(wrapped, trailer); err != nil {
		return err
	}
	if !hmac.Equal(trailer, c.appendTrailer(nil)) {
		return ErrAltered
	}
	return nil
}

func (c *Cipher) begin() {
	c.mac.Reset()
	c.mac.Write(binary.BigEndian.AppendUint32(nil, c.sequence))
}

// appendTrailer ends a message.
func (c *Cipher) appendTrailer(b []byte) []byte {
	const messageType = 1
	mac := c.mac.Sum(nil)[:macBytes]
	c.stream.XORKeyStream(mac, mac)
	b = append(b, mac...)
	b = binary.BigEndian.AppendUint16(b, messageType)
	b = binary.BigEndian.AppendUint32(b, c.sequence)
	c.sequence++
	return b
}
