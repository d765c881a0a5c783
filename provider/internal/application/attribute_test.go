package application

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// namesWithoutARow returns the names that the table lacks, sorted.
func namesWithoutARow(table []attribute, names []string) []string {
	missing := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return slices.ContainsFunc(table, func(a attribute) bool { return a.name == name })
	})
	slices.Sort(missing)
	return missing
}

// schemaNames returns the attributes and blocks that Terraform is told of.
func schemaNames(t *testing.T) []string {
	var resp resource.SchemaResponse
	NewResource().Schema(t.Context(), resource.SchemaRequest{}, &resp)
	return slices.AppendSeq(slices.Collect(maps.Keys(resp.Schema.Attributes)), maps.Keys(resp.Schema.Blocks))
}

func modelNames() []string { return slices.Collect(maps.Keys(modelFields())) }

func TestTableHasEveryAttributeOfTheSchemaAndTheModel(t *testing.T) {
	for source, names := range map[string][]string{"schema": schemaNames(t), "model": modelNames()} {
		if missing := namesWithoutARow(allAttributes, names); len(missing) > 0 {
			t.Errorf("the %s has %v, which the table lacks", source, missing)
		}
		if len(names) != len(allAttributes) {
			t.Errorf("the %s has %d attributes and the table has %d rows", source, len(names), len(allAttributes))
		}
	}
}

func TestAnyRowThatIsLeftOutOfTheTableIsFound(t *testing.T) {
	for i, a := range allAttributes {
		table := slices.Delete(slices.Clone(allAttributes), i, i+1)
		for _, names := range [][]string{schemaNames(t), modelNames()} {
			if missing := namesWithoutARow(table, names); !slices.Equal(missing, []string{a.name}) {
				t.Errorf("without the row of %s, the check finds %v", a.name, missing)
			}
		}
	}
}

func TestEveryRowHasWhatItsSectionNeeds(t *testing.T) {
	for _, a := range allAttributes {
		if a.doc == "" || (a.schema == nil) == (a.block == nil) {
			t.Errorf("%s needs a doc, and either a schema or a block", a.name)
		}
		if a.submit != nil && a.readBack == nil {
			t.Errorf("%s is submitted, and an import does not read it back", a.name)
		}
	}
	for _, a := range launchAttributes {
		if a.meaning == nil {
			t.Errorf("%s has no meaning, so nothing says when it runs the job again", a.name)
		}
	}
	for _, a := range inPlaceAttributes {
		if a.submit == nil || a.update == nil || a.observeDrift == nil {
			t.Errorf("%s needs submit, update and observeDrift", a.name)
		}
	}
	for _, a := range templateAttributes {
		if a.block != nil && (a.scheduleSchema == nil || a.scheduleDoc == "") {
			t.Errorf("the block %s needs a scheduleSchema and a scheduleDoc, or notInSchedule", a.name)
		}
	}
}

func TestEveryTimeoutTypeHasARowAndItsOwnField(t *testing.T) {
	kinds := tfutil.MapEach(timeouts, func(row timeout) api.TimeoutType { return row.kind })
	if !slices.Equal(kinds, api.TimeoutTypes()) {
		t.Errorf("the table has the timeouts %v, want %v", kinds, api.TimeoutTypes())
	}
	for _, row := range phaseTimeouts {
		var m resourceModel
		*row.limit(&m.limitsModel) = tfutil.DurationOf(time.Hour)
		if m.get(row.name).IsNull() {
			t.Errorf("the limit of %s is another attribute's field", row.name)
		}
	}
}
