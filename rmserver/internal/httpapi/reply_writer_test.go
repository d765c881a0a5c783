package httpapi

import (
	"errors"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/flowcontrol"
)

// slowReader takes a second for each write.
type slowReader struct{ *httptest.ResponseRecorder }

func (r slowReader) Write(data []byte) (int, error) {
	time.Sleep(time.Second)
	return r.ResponseRecorder.Write(data)
}

func newAdminsReply(t *testing.T, cost flowcontrol.Cost) (*replyWriter, slowReader) {
	flow := flowcontrol.New(flowcontrol.Config{SpoolBytes: 1})
	reader := slowReader{httptest.NewRecorder()}
	w := newReplyWriter(reader, flow, flowcontrol.Account{Kind: flowcontrol.Admin, Name: "root"}, cost)
	t.Cleanup(w.close)
	return w, reader
}

func TestOnlyABackupMayBeReadSlowlyWithoutTheSpool(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for cost, want := range map[flowcontrol.Cost]error{flowcontrol.Bulky: errReaderTooSlow, flowcontrol.Backup: nil} {
			w, _ := newAdminsReply(t, cost)
			if _, err := w.Write(make([]byte, 900_001)); !errors.Is(err, want) {
				t.Errorf("a reply of cost %d got %v, want %v", cost, err, want)
			}
		}
	})
}

func TestBackupThatTakesLongToBuildBeginsBeforeItsClientGivesUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, reader := newAdminsReply(t, flowcontrol.Backup)
		_, _ = w.Write([]byte("first, "))
		early := reader.Body.String()
		time.Sleep(maxBackupDelay + 1)
		_, _ = w.Write([]byte("second"))
		if early != "" || reader.Body.String() != "first, second" {
			t.Errorf("the reader had %q, and then %q", early, reader.Body)
		}
	})
}
