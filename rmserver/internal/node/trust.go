package node

import (
	"encoding/pem"
	"maps"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/executor"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/textfile"
)

const (
	caVariable = "YARN_CA_FILE"
	caName     = ".yarn-ca.pem"
)

// addCAFile has an ApplicationMaster trust the authorities in caFile, unless it names its own.
// It gets a copy, because its user may not be able to read the agent's file.
func addCAFile(l *executor.Launch, caFile string) {
	if caFile == "" || l.Environment[caVariable] != "" {
		return
	}
	// A file that has gone leaves an empty copy, which the AM's client reports.
	text, _ := textfile.Read(caFile)
	files := map[string]string{}
	maps.Copy(files, l.Files)
	files[caName] = certificatesIn(text)
	l.Files = files
	// Only the shell knows the working directory, and the path must outlast a cd.
	l.Command = "export " + caVariable + `="$PWD/` + caName + `"; ` + l.Command
}

// certificatesIn leaves out all else, such as a key that shares the file.
func certificatesIn(text []byte) string {
	var kept []byte
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			kept = append(kept, pem.EncodeToMemory(block)...)
		}
	}
	return string(kept)
}
