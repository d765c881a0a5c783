//go:build all

package conformance

import (
	"path/filepath"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/hadoop"
)

// Clusters start in parallel, and would corrupt a store that they shared.
func TestEachHadoopHasItsOwnStores(t *testing.T) {
	for _, version := range hadoop.Versions {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			site := map[string]string{"yarn.node-labels.enabled": "true"}
			cluster := result(hadoop.Start(t.Context(), hadoop.Options{Version: version, NoNodes: true, YarnSite: site}))(t)
			t.Cleanup(func() { check(t, cluster.Stop()) })
			for _, file := range []string{"nodeattribute.mirror", "nodelabel.mirror"} {
				if found := result(filepath.Glob(filepath.Join(cluster.Dir, "*", file)))(t); len(found) == 0 {
					t.Errorf("%s is kept outside %s", file, cluster.Dir)
				}
			}
		})
	}
}
