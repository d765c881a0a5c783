package executor

import (
	"fmt"
	"regexp"
	"strings"
)

// missingHadoopClass matches the ways in which Java reports a class of Hadoop's own jars that it cannot
// find. It leaves out the packages of connectors and of other projects, which a job has to bring.
var missingHadoopClass = regexp.MustCompile(
	`(?:load main class|NoClassDefFoundError:) (org[./]apache[./]hadoop[./](?:conf|mapred|mapreduce|security|yarn)[./][\w./$]+)`)

// explainMissingHadoop notes in the status if a program has failed for want of Hadoop's jars.
//
// Nothing in a launch says whether it needs the node's: Spark has its own, and Flink and MapReduce can bring them.
func (d Dir) explainMissingHadoop(r *record, advice string) {
	if advice == "" || r.StoppedBy != "" || r.Diagnostics != "" || *r.ExitCode == 0 {
		return
	}
	files := d.openLogFiles(*r)
	defer files.close()
	for _, f := range files {
		const tailBytes = 8 << 10 // such a JVM ends with the error and a short stack trace
		tail, _ := f.read(-tailBytes, tailBytes)
		if match := missingHadoopClass.FindSubmatch(tail.Data); match != nil {
			r.Diagnostics = fmt.Sprintf("Java did not find Hadoop's class %.200s. %s", strings.ReplaceAll(string(match[1]), "/", "."), advice)
			return
		}
	}
}
