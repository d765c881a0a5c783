package hadoop

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	sparkVersion  = "4.3.0"
	spark3Version = "3.5.10"
)

// Without spark.yarn.jars, every submission would upload all of Spark's jars.
const sparkDefaults = `spark.yarn.jars local:%s/jars/*
spark.pyspark.python %s
spark.driver.memory 512m
spark.executor.memory 512m
spark.executor.instances 1
spark.sql.shuffle.partitions 2
spark.ui.enabled false
spark.yarn.am.waitTime 600s
spark.yarn.appMasterEnv.SPARK_LOCAL_IP 127.0.0.1
spark.executorEnv.SPARK_LOCAL_IP 127.0.0.1
`

const sparkEnv = `SPARK_LOCAL_IP=127.0.0.1
SPARK_LAUNCHER_OPTS="%[1]s ${SPARK_LAUNCHER_OPTS-}"
SPARK_SUBMIT_OPTS="%[1]s ${SPARK_SUBMIT_OPTS-}"
`

func (f *Frameworks) installSpark(ctx context.Context) error {
	program := "python3"
	if f.copies != "" {
		program = "/usr/bin/python3"
	}
	// What PATH has may be a version manager's script, which would run again for each worker.
	python, err := exec.CommandContext(ctx, program, "-c", "import sys; print(sys.executable, end='')").Output()
	if err != nil {
		return fmt.Errorf("finding Python 3, which Spark needs: %w", err)
	}
	for home, version := range map[string]string{f.SparkHome: sparkVersion, f.Spark3Home: spark3Version} {
		dir, err := fetchPythonPackage(ctx, "pyspark", version)
		if err != nil {
			return err
		}
		pyspark, err := f.place(ctx, filepath.Join(dir, "pyspark"))
		if err != nil {
			return err
		}
		if err := writeHome(home, map[string]string{
			"conf/spark-defaults.conf": fmt.Sprintf(sparkDefaults, pyspark, python),
			"conf/spark-env.sh":        fmt.Sprintf(sparkEnv, strings.Join(quickStartFlags, " ")),
		}); err != nil {
			return err
		}
		if err := linkInto(home, pyspark, "bin", "jars", "python"); err != nil {
			return err
		}
	}
	return nil
}
