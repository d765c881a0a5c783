package transport

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

type sample struct {
	api.Property
	Count   int64
	Share   float64
	On      *bool `json:"switched,omitempty"`
	Inner   *struct{ Count int }
	Words   []string
	Sizes   api.List[struct{ MB int }]
	ByName  map[string]int
	Entries api.Entries
	Raw     json.RawMessage
	Data    []byte
}

func TestEveryFormOfAValueIsReadAsItsPlainForm(t *testing.T) {
	for odd, plain := range map[string]string{
		`""`: `{}`,
		`{"inner":"","words":"","sizes":"","byName":"","entries":"","count":"","switched":""}`: `{}`,
		`{"inner":{},"words":{},"byName":{},"entries":{}}`:                                     `{"inner":{},"byName":{}}`,

		`{"count":"9007199254740993","share":"1.0E-4","switched":"false"}`: `{"count":9007199254740993,"share":0.0001,"switched":false}`,

		`{"share":"NaN"}`:                `{}`,
		`{"share":"-INF"}`:               `{}`,
		`{"name":1.50,"value":true}`:     `{"name":"1.50","value":"true"}`,
		`{"words":7,"later":[{"a":""}]}`: `{"words":["7"]}`,
		`{"sizes":{"mb":"1"},"byName":{"a":"2"},"inner":{"count":"3"}}`: `{"sizes":[{"mb":1}],"byName":{"a":2},"inner":{"count":3}}`,
		`{"entries":{"entry":{"key":"a","value":1,"later":2}}}`:         `{"entries":{"entry":[{"key":"a","value":"1"}]}}`,
		`{"count":"1","raw":"","data":"aGk=","name":""}`:                `{"count":1,"raw":"","data":"aGk="}`,
	} {
		var want sample
		if err := json.Unmarshal([]byte(plain), &want); err != nil {
			t.Fatal(err)
		}
		if got, err := Decode[sample]([]byte(odd)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v; want %+v", odd, got, err, want)
		}
	}
}

func TestValueOfAnotherKindIsRefused(t *testing.T) {
	for _, body := range []string{
		``, `{`, `{} x`, `"text"`, `{"count":"many"}`, `{"count":"0x10"}`, `{"count":"1.5"}`,
		`{"switched":"yes"}`, `{"inner":"text"}`, `{"name":{}}`,
	} {
		if got, err := Decode[sample]([]byte(body)); err == nil {
			t.Errorf("%s: got %+v", body, got)
		}
	}
}

func TestReplyThatFitsIsReadOnce(t *testing.T) {
	body := []byte(`{"id":"a","progress":1,"timeouts":{"timeout":[{"type":"LIFETIME"}]}}`)
	direct := testing.AllocsPerRun(100, func() { _ = json.Unmarshal(body, new(api.App)) })
	// The race detector empties pools at random, which a second reading would far exceed.
	if got := testing.AllocsPerRun(100, func() { _, _ = Decode[api.App](body) }); got > direct+3 {
		t.Errorf("decoding took %v allocations, and encoding/json alone %v", got, direct)
	}
}
