package rpc

import (
	"bytes"
	"io"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/flowcontrol"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/ipc"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/wire"
)

// responseBuffer holds an encoded response until it is sent. A frame starts with its
// length, so what the spool has no room for must wait in memory, up to [ipc.MaxFrameBytes].
type responseBuffer struct {
	flow    *flowcontrol.Controller
	account flowcontrol.Account

	spooled      *flowcontrol.Buffer
	rest         []byte
	endUnspooled func() // set once the spool had no room
}

func newResponseBuffer(flow *flowcontrol.Controller, account flowcontrol.Account, cost flowcontrol.Cost) *responseBuffer {
	return &responseBuffer{flow: flow, account: account, spooled: flow.NewReplyBuffer(account, cost)}
}

// add appends a message. A client reads all as one, in which their lists are joined.
func (b *responseBuffer) add(message any) error {
	encoded := wire.Marshal(message)
	if b.endUnspooled == nil {
		n, err := b.spooled.Write(encoded)
		if err == nil {
			return nil
		}
		b.endUnspooled, err = b.flow.AllowUnspooled(b.account)
		if err != nil {
			return err
		}
		encoded = encoded[n:]
	}
	if len(b.rest)+len(encoded) > ipc.MaxFrameBytes {
		return flowcontrol.ErrSpoolFull
	}
	b.rest = append(b.rest, encoded...)
	return nil
}

func (b *responseBuffer) size() int64 { return b.spooled.Size() + int64(len(b.rest)) }

func (b *responseBuffer) reader() io.Reader {
	return io.MultiReader(io.NewSectionReader(b.spooled, 0, b.spooled.Size()), bytes.NewReader(b.rest))
}

// close may be called again.
func (b *responseBuffer) close() {
	b.spooled.Close()
	if b.endUnspooled != nil {
		b.endUnspooled()
	}
	b.rest, b.endUnspooled = nil, nil
}
