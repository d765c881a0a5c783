package httpapi

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

func TestLargeFilesAreEncodedAsEncodingJSONWouldInOnePiece(t *testing.T) {
	files := api.Entries{"z": strings.Repeat("€\"<\n😀", 9_001), "m": "<small", "a": strings.Repeat("é\\", pieceBytes)}
	reply := submissionReply{api.Submission{Name: "n", Launch: api.Launch{Files: files}}}
	want, _ := json.Marshal(reply)
	want = bytes.ReplaceAll(want, []byte(`\u003c`), []byte("<"))
	var got strings.Builder
	if err := encodeWithFiles(&got, &reply, &reply.Submission.Launch.Files); err != nil || got.String() != string(want)+"\n" {
		t.Errorf("got %d bytes and the error %v, want %d other bytes", got.Len(), err, len(want)+1)
	}
	if len(files["z"]) < pieceBytes {
		t.Error("the map, which a record may share, was changed")
	}
}
