//go:build all

package conformance

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/hadoop"
)

const (
	guide       = "../../templates/guides/conformance.md.tmpl"
	tableHeader = "| Case or field | Releases | Hadoop | rmserver | Note |\n|---|---|---|---|---|\n"
)

// difference is one way in which a release answers differently from rmserver: the
// outcome of a case, or the type of a field.
type difference struct {
	subject          string // the name of the case, or the path of the field
	isField          bool
	hadoop, rmserver string
	context          string // helps whoever reads a failure
}

// covers reports whether a listed difference is the found one. The table gives only
// the end of a field's path.
func (listed difference) covers(found difference) bool {
	return listed.hadoop == found.hadoop && listed.rmserver == found.rmserver && listed.isField == found.isField &&
		(listed.subject == found.subject || listed.isField && strings.HasSuffix(found.subject, "."+listed.subject))
}

// differenceTable holds what the guide lists, by release.
type differenceTable map[string][]difference

func parseTable(page string) (differenceTable, error) {
	_, rows, ok := strings.Cut(page, tableHeader)
	if !ok {
		return nil, errors.New("the guide has no table that begins with\n" + tableHeader)
	}
	rows, _, _ = strings.Cut(rows, "\n\n")
	table := differenceTable{}
	for row := range strings.Lines(rows) {
		cells := strings.Split(strings.ReplaceAll(row, "`", ""), "|")
		if len(cells) != 7 {
			return nil, fmt.Errorf("this row does not have five cells: %s", row)
		}
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		subjects := strings.Split(cells[1], "<br>")
		kind, fields, _ := strings.Cut(cells[1], " ")
		isField := kind == "Field" || kind == "Fields"
		if isField {
			subjects = strings.Split(fields, ", ")
		}
		versions := strings.Split(cells[2], ", ")
		if cells[2] == "all" {
			versions = hadoop.Versions
		}
		for _, version := range versions {
			if !slices.Contains(hadoop.Versions, version) {
				return nil, fmt.Errorf("no test starts the release %q of this row: %s", version, row)
			}
			for _, subject := range subjects {
				listed := difference{subject: subject, isField: isField, hadoop: cells[3], rmserver: cells[4]}
				table[version] = append(table[version], listed)
			}
		}
	}
	return table, nil
}

// check reports each difference that was found and is not listed, and the reverse.
func (table differenceTable) check(version string, found []difference) (problems []string) {
	report := func(what string, d difference) {
		row := fmt.Sprintf("%s: | %s | %s | %s | %s |", what, d.subject, version, d.hadoop, d.rmserver)
		if !slices.ContainsFunc(problems, func(earlier string) bool { return strings.HasPrefix(earlier, row) }) {
			problems = append(problems, row+" "+d.context)
		}
	}
	for _, d := range found {
		if !slices.ContainsFunc(table[version], func(listed difference) bool { return listed.covers(d) }) {
			report("fix rmserver, or add to the guide", d)
		}
	}
	for _, listed := range table[version] {
		if !slices.ContainsFunc(found, listed.covers) {
			report("no longer differs, so remove from the guide", listed)
		}
	}
	return problems
}

func TestTableIsCheckedBothWays(t *testing.T) {
	const rows = "| Move<br>Kill | all | 503 | 400 | |\n| Field `app.id` | 3.3.6 | string | number | |\n"
	table := result(parseTable(tableHeader + rows + "\nText."))(t)
	move := difference{subject: "Move", hadoop: "503", rmserver: "400"}
	kill := difference{subject: "Kill", hadoop: "503", rmserver: "400"}
	field := difference{subject: ".apps.app.id", isField: true, hadoop: "string", rmserver: "number"}
	for _, c := range []struct {
		version string
		found   []difference
		want    string
	}{
		{"3.3.6", []difference{move, kill, field}, ""},
		{"3.5.0", []difference{move, kill, field}, "fix rmserver, or add to the guide: | .apps.app.id | 3.5.0 | string | number | "},
		{"3.5.0", []difference{move}, "no longer differs, so remove from the guide: | Kill | 3.5.0 | 503 | 400 | "},
		{
			"3.5.0", []difference{move, kill, {subject: "Kill", hadoop: "500", rmserver: "400"}},
			"fix rmserver, or add to the guide: | Kill | 3.5.0 | 500 | 400 | ",
		},
	} {
		if got := strings.Join(table.check(c.version, c.found), "\n"); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
