package hadooptoken

import (
	"errors"
	"math/bits"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// In Hadoop's variable-length integer, a first byte from smallestInline up is the value. A lower one
// counts the big-endian bytes that follow: down from smallestInline, or for the complement of a negative value from negativeBase.
const (
	smallestInline = -112
	negativeBase   = -120
)

// AppendVInt appends one of Hadoop's variable-length integers, which are not protobuf's.
func AppendVInt(b []byte, n int64) []byte {
	if smallestInline <= n && n <= 127 {
		return append(b, byte(n))
	}
	base := smallestInline
	if n < 0 {
		base, n = negativeBase, ^n
	}
	size := (bits.Len64(uint64(n)) + 7) / 8
	b = append(b, byte(base-size))
	for i := size - 1; i >= 0; i-- {
		b = append(b, byte(n>>(8*i)))
	}
	return b
}

func appendBytes(b, field []byte) []byte { return append(AppendVInt(b, int64(len(field))), field...) }

var (
	errTruncated = errors.New("it ends too early")
	errTrailing  = errors.New("more data follows its end")
)

// reader reads Hadoop's Writable encoding. After its first error it returns zero values.
type reader struct {
	rest []byte
	err  error
}

func (r *reader) take(n int64) []byte {
	if n < 0 || n > int64(len(r.rest)) {
		r.rest, r.err = nil, errTruncated
		return nil
	}
	taken := r.rest[:n:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) vint() int64 {
	head := r.take(1)
	if r.err != nil {
		return 0
	}
	switch first := int64(int8(head[0])); {
	case first >= smallestInline:
		return first
	case first >= negativeBase:
		return r.bigEndian(smallestInline - first)
	default:
		return ^r.bigEndian(negativeBase - first)
	}
}

func (r *reader) bigEndian(size int64) (n int64) {
	for _, b := range r.take(size) {
		n = n<<8 | int64(b)
	}
	return n
}

func (r *reader) bytes() []byte { return r.take(r.vint()) }

func (r *reader) token() api.HadoopToken {
	return api.HadoopToken{Identifier: r.bytes(), Password: r.bytes(), Kind: string(r.bytes()), Service: string(r.bytes())}
}

// end returns the first error, or one if anything but zeros is left to read. Spark sends the unused part of its buffer too.
func (r *reader) end() error {
	if r.err == nil && slices.ContainsFunc(r.rest, func(b byte) bool { return b != 0 }) {
		return errTrailing
	}
	return r.err
}
