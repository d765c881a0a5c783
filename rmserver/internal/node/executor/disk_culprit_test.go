package executor

import (
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/disk"
)

func TestCulpritIsTheLargestContainerOfTheUserWhoHoldsMost(t *testing.T) {
	holds := func(id, user string, bytes, freeAtStart int64) holder {
		atStart := []disk.FileSystem{{Path: "/d", Free: disk.Usage{Bytes: freeAtStart}}}
		return holder{diskWatch: &diskWatch{id: id, user: user, atStart: atStart}, held: disk.Usage{Bytes: bytes}}
	}
	for _, c := range []struct {
		name    string
		free    int64
		holders []holder
		want    string
	}{
		{"one filled it", 0, []holder{holds("b", "bob", 130, 990), holds("a", "ana", 860, 860)}, "a"},
		{"of one user's, the largest", 3, []holder{holds("a1", "ana", 11, 990), holds("a2", "ana", 970, 980)}, "a2"},
		{"many small ones", 0, []holder{
			holds("b", "bob", 330, 990), holds("a1", "ana", 210, 660), holds("a2", "ana", 230, 660), holds("a3", "ana", 220, 660),
		}, "a2"},
		{"three users together", 0, []holder{holds("a", "ana", 330, 990), holds("b", "bob", 340, 990), holds("c", "cy", 320, 990)}, "b"},
		{"something else filled it", 0, []holder{holds("b", "bob", 130, 990)}, ""},
		{"it took the little that was left", 0, []holder{holds("b", "bob", 57, 57)}, "b"},
		{"stopping it would free little", 70, []holder{holds("b", "bob", 31, 101)}, ""},
		{"nothing runs", 0, nil, ""},
	} {
		got := ""
		f := disk.FileSystem{Path: "/d", Free: disk.Usage{Bytes: c.free}, Margin: disk.Usage{Bytes: 25}}
		if h, found := findCulprit(f, c.holders); found {
			got = h.id
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
