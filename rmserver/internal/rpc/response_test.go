package rpc

import (
	"errors"
	"io"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/flowcontrol"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/ipc"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/wire"
)

func TestListBeyondTheSpoolArrivesWholeOrIsRefused(t *testing.T) {
	type list struct {
		Items []string `pb:"1"`
	}
	flow := flowcontrol.New(flowcontrol.Config{SpoolDir: t.TempDir(), SpoolBytes: 1 << 20, Log: slog.New(slog.DiscardHandler)})
	defer func() { _ = flow.Close() }()
	for range 3 { // more than a user may have in memory at a time
		b := newResponseBuffer(flow, flowcontrol.Account{Kind: flowcontrol.User, Name: "ana"}, flowcontrol.Costly)
		var want, got list
		for i := range 41 {
			want.Items = append(want.Items, strings.Repeat(strconv.Itoa(i), 5003))
			if err := b.add(list{want.Items[i:]}); err != nil {
				t.Fatal(err)
			}
		}
		data, err := io.ReadAll(b.reader())
		if err := errors.Join(err, wire.Unmarshal(data, &got)); err != nil || !slices.Equal(got.Items, want.Items) {
			t.Errorf("got %d of %d items, and %v", len(got.Items), len(want.Items), err)
		}
		if b.size() != int64(len(data)) || len(b.rest) == 0 || len(b.rest) == len(data) {
			t.Errorf("%d bytes have the size %d, with %d in memory", len(data), b.size(), len(b.rest))
		}
		if err := b.add(list{[]string{strings.Repeat("x", ipc.MaxFrameBytes)}}); !errors.Is(err, flowcontrol.ErrSpoolFull) {
			t.Errorf("an item beyond the bound on memory gave %v", err)
		}
		b.close()
	}
}
