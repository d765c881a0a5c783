package hadooptoken_test

import (
	"bytes"
	"math"
	"reflect"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/hadooptoken"
)

// The sample has one token, whose password is long enough for a length of three bytes, and one secret.
var (
	sampleToken = api.HadoopToken{Identifier: []byte("id"), Password: bytes.Repeat([]byte("p"), 301), Kind: "K", Service: "h:1"}
	sample      = hadooptoken.File{
		Tokens:  map[string]api.HadoopToken{"alias": sampleToken},
		Secrets: map[string][]byte{"key": []byte("secret")},
	}
	sampleVersion0 = "HDTS\x00" + "\x01\x05alias\x02id\x8e\x01\x2d" + string(sampleToken.Password) + "\x01K\x03h:1" + "\x01\x03key\x06secret"
	sampleVersion1 = version1(
		field(1, field(1, "alias")+field(2, field(1, "id")+field(2, string(sampleToken.Password))+field(3, "K")+field(4, "h:1"))) +
			field(2, field(1, "key")+field(3, "secret")))
)

func field(number protowire.Number, value string) string {
	return string(protowire.AppendString(protowire.AppendTag(nil, number, protowire.BytesType), value))
}

func version1(message string) string {
	return string(protowire.AppendString([]byte("HDTS\x01"), message))
}

func TestFilesOfBothVersionsAreReadAndVersion0IsWritten(t *testing.T) {
	for _, data := range []string{sampleVersion0, sampleVersion1} {
		got, err := hadooptoken.ParseFile([]byte(data))
		if err != nil || !reflect.DeepEqual(got, sample) {
			t.Errorf("version %d: got %+v, %v", data[4], got, err)
		}
		for n := 1; n < len(data); n++ {
			if _, err := hadooptoken.ParseFile([]byte(data[:n])); err == nil {
				t.Errorf("version %d: the first %d bytes were taken for a file", data[4], n)
			}
		}
	}
	if got := string(sample.Bytes()); got != sampleVersion0 {
		t.Errorf("wrote %q", got)
	}
}

func TestMalformedFilesAreRefused(t *testing.T) {
	var many strings.Builder
	for i := range hadooptoken.MaxEntries + 1 {
		many.WriteString(field(2, field(1, string(rune(i)))))
	}
	for data, want := range map[string]string{
		"yarnform_ABC":                         "does not start with HDTS",
		"HDTS\x02":                             "version is 2",
		sampleVersion0 + "x":                   "more data follows",
		sampleVersion1 + "x":                   "more data follows",
		"HDTS\x00\x8c\x7f\xff\xff\xff":         "more than 10000",
		"HDTS\x00\x00\x8c\x7f\xff\xff\xff":     "more than 10000",
		version1(many.String()):                "more than 10000",
		"HDTS\x00\x01\x8c\x7f\xff\xff\xff":     "ends too early",
		"HDTS\x00\x01\xff\x00\x00\x00\x00\x00": "ends too early",
		version1("\x08\x01"):                   "wrong type",
	} {
		if _, err := hadooptoken.ParseFile([]byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", data, err, want)
		}
	}
}

func TestVIntIsHadoops(t *testing.T) {
	for n, want := range map[int64]string{
		0: "\x00", 127: "\x7f", 128: "\x8f\x80", 256: "\x8e\x01\x00", -1: "\xff", -112: "\x90", -113: "\x87\x70", -257: "\x86\x01\x00",
		math.MaxInt64: "\x88\x7f\xff\xff\xff\xff\xff\xff\xff", math.MinInt64: "\x80\x7f\xff\xff\xff\xff\xff\xff\xff",
	} {
		if got := string(hadooptoken.AppendVInt(nil, n)); got != want {
			t.Errorf("%d: got %q, want %q", n, got, want)
		}
	}
}

func TestOurTokensAreRemovedUnderAnyName(t *testing.T) {
	ours := hadooptoken.Identifier("credential 1")
	var file hadooptoken.File
	file.Add(hadooptoken.ForWebHDFS(ours, nil)...)
	file.Add(api.HadoopToken{Identifier: ours, Kind: "HDFS_DELEGATION_TOKEN", Service: "namenode:8020"})
	hadoops := api.HadoopToken{Identifier: []byte("\x0a\x03ana"), Kind: hadooptoken.KindClient, Service: "other:8032"}
	file.Add(hadoops)

	file.RemoveOurs()
	if want := map[string]api.HadoopToken{"other:8032": hadoops}; !reflect.DeepEqual(file.Tokens, want) {
		t.Errorf("left are %+v", file.Tokens)
	}
}

func FuzzFile(f *testing.F) {
	f.Add([]byte(sampleVersion0))
	f.Add([]byte(sampleVersion1))
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := hadooptoken.ParseFile(data)
		if err != nil {
			return
		}
		written := file.Bytes()
		again, err := hadooptoken.ParseFile(written)
		if err != nil || !bytes.Equal(again.Bytes(), written) {
			t.Errorf("%q was written as %q, and that is read as %+v, %v", data, written, again, err)
		}
	})
}

func FuzzURL(f *testing.F) {
	f.Add(hadooptoken.FormatURL(sampleToken))
	f.Add(hadooptoken.FormatURL(api.HadoopToken{Identifier: hadooptoken.Identifier("staging")}))
	f.Fuzz(func(t *testing.T, text string) {
		token, err := hadooptoken.ParseURL(text)
		if err != nil {
			return
		}
		if again, err := hadooptoken.ParseURL(hadooptoken.FormatURL(token)); err != nil || !reflect.DeepEqual(again, token) {
			t.Errorf("%+v came back as %+v, %v", token, again, err)
		}
		if subject, ours := hadooptoken.Subject(token.Identifier); ours && !bytes.HasSuffix(token.Identifier, []byte(subject)) {
			t.Errorf("%q has the subject %q", token.Identifier, subject)
		}
	})
}

func TestZerosAfterAFileAreIgnored(t *testing.T) {
	for _, sample := range []string{sampleVersion0, sampleVersion1} {
		file, err := hadooptoken.ParseFile([]byte(sample + "\x00\x00\x00"))
		if err != nil || len(file.Tokens) == 0 {
			t.Errorf("%q gives %v, %v", sample, file, err)
		}
	}
}
