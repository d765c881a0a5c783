//go:build all

package conformance

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/hadoop"
)

func TestRmserverDiffersFromHadoopOnlyAsTheGuideSays(t *testing.T) {
	table := result(parseTable(string(result(os.ReadFile(guide))(t))))(t)
	run := func(s *session) []exchange {
		for _, section := range script {
			section(s)
		}
		return s.exchanges
	}
	ours := run(rmserverSession(t))
	for _, e := range ours {
		// Without this check, a mistake in the script that both servers refuse would pass as agreement.
		if got, want := differingWords(e.outcome, e.want); got != want {
			t.Errorf("%s: rmserver answers %s, want %s: %.300s", e.name, got, want, e.text)
		}
	}
	for _, version := range hadoop.Versions {
		t.Run(version, func(t *testing.T) {
			for _, problem := range table.check(version, compare(run(hadoopSession(t, version)), ours)) {
				t.Error(problem)
			}
		})
	}
}

// compare takes the exchanges of one script. Fields are compared where the outcomes agree.
// rmserver may add any, so only Hadoop's are looked for.
func compare(theirs, ours []exchange) (found []difference) {
	for i, h := range theirs {
		r := ours[i]
		if a, b := differingWords(h.outcome, r.outcome); a != b {
			found = append(found, difference{subject: h.name, hadoop: a, rmserver: b, context: fmt.Sprintf("%.200q", h.text)})
			continue
		}
		hadoopTypes, ourTypes := typesOf(h.json), typesOf(r.json)
		for _, path := range slices.Sorted(maps.Keys(hadoopTypes)) {
			_, parentShared := ourTypes[path[:max(strings.LastIndex(path, "."), 0)]] // if not, only the parent is reported
			if ourType, ok := ourTypes[path]; parentShared && ourType != hadoopTypes[path] {
				if !ok {
					ourType = absent
				}
				found = append(found, difference{
					subject: path, isField: true, hadoop: hadoopTypes[path], rmserver: ourType, context: h.name,
				})
			}
		}
	}
	return found
}

// differingWords returns the statuses of two outcomes, and the words in which they differ.
// Where the statuses differ, values are left out.
func differingWords(a, b []string) (string, string) {
	own := func(words, others []string) string {
		return strings.Join(append([]string{words[0]}, slices.DeleteFunc(slices.Clone(words[1:]), func(word string) bool {
			if words[0] != others[0] {
				return strings.Contains(word, "=")
			}
			return slices.Contains(others, word)
		})...), " ")
	}
	return own(a, b), own(b, a)
}

// typesOf gives the JSON type at each path, such as .apps.app.id. The items of a list
// share its path.
func typesOf(value any) map[string]string {
	seen := map[string][]string{}
	var visit func(path string, value any) string
	visit = func(path string, value any) string {
		switch v := value.(type) {
		case map[string]any:
			for name, field := range v {
				at := path + "." + name
				kind := visit(at, field)
				seen[at] = append(seen[at], kind)
			}
			return "object"
		case []any:
			for _, item := range v {
				visit(path, item)
			}
			return "list"
		case float64:
			return "number"
		case nil:
			return "null"
		}
		return fmt.Sprintf("%T", value)
	}
	types := map[string]string{"": visit("", value)}
	for path, kinds := range seen {
		slices.Sort(kinds)
		types[path] = strings.Join(slices.Compact(kinds), " or ")
	}
	return types
}

func TestComparisonFindsEachKindOfDifference(t *testing.T) {
	answer := func(status int, json any) []exchange {
		s := &session{}
		s.record("Case", reply{status: status, json: json}, "200 app.state=RUNNING")
		return s.exchanges
	}
	app := func(state string, more ...any) any {
		fields := map[string]any{"state": state}
		for i := 0; i < len(more); i += 2 {
			fields[fmt.Sprint(more[i])] = more[i+1]
		}
		return map[string]any{"app": fields}
	}
	theirs := answer(200, app("RUNNING", "id", "a"))
	for want, ours := range map[string][]exchange{
		"":             answer(200, app("RUNNING", "id", "b", "added", true)),
		"Case 200 404": answer(404, nil),
		"Case 200 app.state=RUNNING 200 app.state=NEW": answer(200, app("NEW", "id", "a")),
		".app.id string absent":                        answer(200, app("RUNNING")),
		".app.id string number":                        answer(200, app("RUNNING", "id", 1.0)),
	} {
		var got []string
		for _, d := range compare(theirs, ours) {
			got = append(got, d.subject, d.hadoop, d.rmserver)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
