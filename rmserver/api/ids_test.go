package api_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// refuses checks that err says a word of the cause.
func refuses(t *testing.T, input any, err error, word string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), word) {
		t.Errorf("%.80q: got %v, want a refusal with %q", fmt.Sprint(input), err, word)
	}
}

func TestIDsAreWrittenAsHadoopDoesAndReadBack(t *testing.T) {
	for text, id := range map[string]api.ContainerID{
		"application_1767225600000_0042 appattempt_1767225600000_0042_000001 container_1767225600000_0042_01_000007": {
			Attempt: api.AttemptID{App: api.AppID{Cluster: 1767225600000, Seq: 42}, Seq: 1}, Seq: 7,
		},
		"application_1_2147483647 appattempt_1_2147483647_000100 container_1_2147483647_100_1234567": {
			Attempt: api.AttemptID{App: api.AppID{Cluster: 1, Seq: 1<<31 - 1}, Seq: 100}, Seq: 1234567,
		},
	} {
		if got := fmt.Sprint(id.Attempt.App, id.Attempt, id); got != text {
			t.Errorf("got %s, want %s", got, text)
		}
		words := strings.Fields(text)
		app, _ := api.ParseAppID(words[0])
		attempt, _ := api.ParseAttemptID(words[1])
		container, _ := api.ParseContainerID(words[2])
		if app != id.Attempt.App || attempt != id.Attempt || container != id {
			t.Errorf("%s reads as %v %v %v", text, app, attempt, container)
		}
	}
}

func TestMalformedIDIsRefusedWithAnExample(t *testing.T) {
	for _, text := range []string{
		"", "application", "application_1", "application_1_", "application_1_2_3", "Application_1_2", " application_1_2",
		"application_-1_2", "application_1_+2", "application_1_0x2", "application_1_2147483648",
		"application_9223372036854775808_1", "appattempt_1_2",
	} {
		_, err := api.ParseAppID(text)
		refuses(t, text, err, "looks like application_")
	}
	_, err := api.ParseAttemptID("appattempt_1_2")
	refuses(t, "a short attempt", err, "looks like appattempt_")
	_, err = api.ParseContainerID("container_1_2_3")
	refuses(t, "a short container", err, "looks like container_")
}

func TestIDsCompareByNumberNotByText(t *testing.T) {
	var want []api.ContainerID
	for _, text := range []string{
		"9_10000_01_000001", "10_9999_99_000001", "10_9999_100_999999", "10_9999_100_1000000", "10_10000_01_000001",
	} {
		id, err := api.ParseContainerID("container_" + text)
		if err != nil {
			t.Fatal(err)
		}
		want = append(want, id)
	}
	got := slices.Clone(want)
	slices.Reverse(got)
	slices.SortStableFunc(got, api.ContainerID.Compare)
	if !slices.Equal(got, want) {
		t.Errorf("got the order %v, want %v", got, want)
	}
}

func TestContainerIDMayHaveHadoopsEpoch(t *testing.T) {
	id, err := api.ParseContainerID("container_e17_1767225600000_0042_02_000003")
	if want := "container_1767225600000_0042_02_000003"; err != nil || id.String() != want {
		t.Errorf("got %v and %v, want %s", id, err, want)
	}
}
