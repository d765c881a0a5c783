package node

import (
	"cmp"
	"maps"
	"path/filepath"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/executor"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/fetch"
)

// MaxArchiveEntries bounds the files that come out of one container's archives.
const MaxArchiveEntries = 1_000_000

// launcher adds what this node contributes to a launch.
type launcher struct {
	common    executor.Launch // what is the same for every container
	policies  policies
	endpoints string
	caFile    string
	workDir   string // under which the working directories are
	program   ownProgram
	port      *hadoopPort
	homes     map[string]string // the variables that say where Java and Hadoop are
}

func newLauncher(cfg Config, box sandbox, port *hadoopPort) launcher {
	env := baseEnvironment(box.user, cfg.Environment)
	dataDir, _ := filepath.Abs(cfg.DataDir)
	return launcher{
		workDir:  cmp.Or(box.WorkDir, dataDir),
		policies: box.policies, endpoints: cfg.Endpoints, caFile: cfg.CAFile, port: port,
		program: findOwnProgram(box.Sandbox), homes: hadoopHomes(cfg.JavaHome, env),
		common: executor.Launch{
			Environment: env, Sandbox: box.Sandbox, MaxProcesses: box.processLimit(cfg), MaxLogBytes: cfg.MaxLogBytes,
			Disk: cfg.MaxDisk, Budget: fetch.Budget{Bytes: cfg.MaxResourceBytes, Entries: MaxArchiveEntries},
		},
	}
}

// launch returns nil for a container that has none.
func (l launcher) launch(w api.WantedContainer) (*executor.Launch, error) {
	if w.Launch == nil {
		return nil, nil
	}
	out := new(l.common)
	out.Command, out.Files, out.Resources = w.Launch.Commands.Command, w.Launch.Files, w.Launch.LocalResources
	out.MemoryBytes, out.VCores = w.Size.MemoryMB<<20, w.Size.VCores
	out.Sandbox.Isolation = l.policies.of(w)
	out.Environment = maps.Clone(l.common.Environment)
	switch {
	case w.Launch.Hadoop != nil:
		return out, l.addHadoopContract(out, w)
	case w.Expand:
		l.addExpanded(out, w.Launch)
	default:
		maps.Copy(out.Environment, w.Launch.Environment)
	}
	if w.SubmitsWith != nil {
		l.program.addTo(out)
		if err := l.addSubmitterConf(out, w); err != nil { // its steps may need only rmserver run
			l.port.log.Warn("a container that may submit gets no Hadoop configuration", "container", w.ID, "error", err)
		}
	}
	if w.Master || w.SubmitsWith != nil {
		out.Environment[api.EnvEndpoints] = l.endpoints
		addCAFile(out, l.caFile)
	}
	return out, nil
}
