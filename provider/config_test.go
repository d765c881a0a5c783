package provider

import (
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
)

// The environment belongs to the whole process, so this test is not parallel.
func TestEveryStringOfTheProviderBlockHasItsVariable(t *testing.T) {
	for i, setting := range stringSettings(&client.Config{}) {
		t.Run(setting.name, func(t *testing.T) {
			variable := strings.ToUpper(setting.name)
			if variable != "HADOOP_CONF_DIR" {
				variable = "YARN_" + variable
			}
			t.Setenv(variable, "given")
			cfg := client.Config{}.WithEnvironment()
			if got := *stringSettings(&cfg)[i].field; got != "given" {
				t.Errorf("%s gives %q", variable, got)
			}
		})
	}
}
