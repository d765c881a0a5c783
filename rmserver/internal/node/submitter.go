package node

import (
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/hadoopconf"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/executor"
)

// addSubmitterConf lets a launcher such as spark-submit reach the server from a container that may submit.
// It does nothing while RPC is off, or if the job has a configuration of its own.
func (l launcher) addSubmitterConf(out *executor.Launch, w api.WantedContainer) error {
	server := l.hadoopServer()
	if !l.port.current().rpc.On() || out.Environment["HADOOP_CONF_DIR"] != "" {
		return nil
	}
	const lookupTimeout = 10 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), lookupTimeout)
	defer cancel()
	tokenFile, err := server.ClientTokenFile(ctx, w.SubmitsWith.Identifier, w.SubmitsWith.Password)
	if err != nil {
		return err
	}
	maps.Copy(out.Environment, hadoopconf.ClientVariables(w.User, tokenFileName))
	return l.addHadoopClient(out, tokenFile)
}

// programCopy is where a container finds rmserver if it cannot read the agent's own file.
const programCopy = ".yarn-bin/rmserver"

// ownProgram is the agent's executable, which a container that submits runs as its client.
type ownProgram struct {
	path string // empty if it is unknown
	// readable says that containers can run it where it is, and under the name rmserver.
	readable bool
}

func findOwnProgram(box executor.Sandbox) ownProgram {
	file, err := os.Executable()
	if err != nil {
		return ownProgram{}
	}
	readable := filepath.Base(file) == path.Base(programCopy)
	if readable && box.Account != nil {
		files, _ := box.ProbeAccount([]string{file}) // a copy works in any case
		readable = slices.Contains(files, file)
	}
	return ownProgram{file, readable}
}

// addTo puts the program on a launch's PATH, after the directories that are there.
func (p ownProgram) addTo(l *executor.Launch) {
	switch {
	case p.readable:
		l.Environment["PATH"] += ":" + filepath.Dir(p.path)
	case p.path != "":
		l.CachedFiles = map[string]string{programCopy: p.path}
		// Only the shell knows the working directory, and the path must outlast a cd.
		l.Command = `PATH="$PATH:$PWD/` + path.Dir(programCopy) + `"; ` + l.Command
	}
}
