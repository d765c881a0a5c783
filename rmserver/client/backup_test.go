package client_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
)

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestBackupTakesConstantMemory(t *testing.T) {
	const size = 64 << 20
	part := make([]byte, 1<<20)
	c := connect(t, client.Config{}, listen(t, func(w http.ResponseWriter, _ *http.Request) {
		for range size / len(part) {
			_, _ = w.Write(part)
		}
	}))
	var before, after runtime.MemStats
	written := 0
	runtime.ReadMemStats(&before)
	err := c.Backup(t.Context(), writerFunc(func(p []byte) (int, error) {
		written += len(p)
		return len(p), nil
	}))
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; err != nil || written != size || allocated > size/8 {
		t.Errorf("got %v after writing %d bytes and allocating %d", err, written, allocated)
	}
}

func TestBackupIsRepeatedWhileNothingIsWritten(t *testing.T) {
	whole := strings.Repeat("backup", 1000)
	p := listen(t, hangsUp, says(503, "busy"), knowsNoActive, says(200, "This is standby RM"), breaksOff, says(200, whole))
	var out bytes.Buffer
	if err := connect(t, client.Config{}, p).Backup(t.Context(), &out); err != nil || out.String() != whole {
		t.Errorf("got %v and %d bytes, want %d", err, out.Len(), len(whole))
	}
}

func TestRefusedBackupWritesNothing(t *testing.T) {
	var out bytes.Buffer
	err := connect(t, client.Config{}, listen(t, says(403, "keep out"))).Backup(t.Context(), &out)
	expectError(t, err, "keep out")
	if out.Len() > 0 {
		t.Errorf("it wrote %q", out.String())
	}
}

func TestTruncatedBackupFailsAndIsNotRepeated(t *testing.T) {
	part := strings.Repeat("x", 10_000)
	first := listen(t, func(w http.ResponseWriter, r *http.Request) {
		says(200, part)(w, r)
		_ = http.NewResponseController(w).Flush()
		hangsUp(w, r)
	})
	second := listen(t, says(200, "another copy"))
	var out bytes.Buffer
	err := connect(t, client.Config{}, first, second).Backup(t.Context(), &out)
	expectError(t, err, first.URL, "broke off after 10000 bytes")
	if requests := len(first.requests()) + len(second.requests()); out.String() != part || requests != 1 {
		t.Errorf("got %d bytes from %d requests", out.Len(), requests)
	}
}

func TestBackupStopsAtTheWritersError(t *testing.T) {
	full := errors.New("the disk is full")
	p := listen(t, says(200, "backup"))
	err := connect(t, client.Config{}, p).Backup(t.Context(), writerFunc(func([]byte) (int, error) { return 0, full }))
	if !errors.Is(err, full) || len(p.requests()) != 1 {
		t.Errorf("got %v after %d requests", err, len(p.requests()))
	}
}

// slowBackup sends a kilobyte after each of the pauses.
func slowBackup(t *testing.T, pauses ...time.Duration) *client.Client {
	network := roundTripFunc(func(req *http.Request) *http.Response {
		body, server := io.Pipe()
		go func() {
			for _, pause := range pauses {
				if retry.Sleep(req.Context(), pause) == nil {
					_, _ = server.Write(make([]byte, 1000))
				}
			}
			server.CloseWithError(req.Context().Err())
		}()
		return &http.Response{StatusCode: http.StatusOK, Body: body}
	})
	return connect(t, client.Config{Endpoints: []string{"http://rm.test"}, Transport: network})
}

func TestBackupMayTakeAnyTimeWhileItMakesProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const pause = 4 * time.Minute
		if err := slowBackup(t, pause, pause, pause).Backup(t.Context(), io.Discard); err != nil {
			t.Errorf("from a slow server: %v", err)
		}
		slowDisk := writerFunc(func(p []byte) (int, error) {
			time.Sleep(time.Hour)
			return len(p), nil
		})
		if err := slowBackup(t, 0, 0).Backup(t.Context(), slowDisk); err != nil {
			t.Errorf("to a slow writer: %v", err)
		}
	})
}

func TestStalledBackupTimesOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		err := slowBackup(t, 0, time.Hour).Backup(t.Context(), io.Discard)
		expectError(t, err, "broke off after 1000 bytes", context.DeadlineExceeded.Error())
	})
}
