package admission_test

import (
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
)

func TestMain(m *testing.M) { acctest.Main(m, provider.New("test")) }
