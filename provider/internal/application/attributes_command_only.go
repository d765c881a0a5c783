package application

import "github.com/yarnform/terraform-provider-yarn/provider/internal/launcher"

// remedies says for each framework what takes the place of an attribute, as in "set X in conf".
type remedies map[launcher.Framework]string

// The values of [attribute.commandOnly].
var (
	insteadOfType = remedies{
		launcher.Spark:     "remove it, or set spark.yarn.applicationType in conf",
		launcher.Flink:     "remove it, or set yarn.application.type in conf",
		launcher.MapReduce: "remove it, since the type is always MAPREDUCE",
	}
	insteadOfFiles = remedies{
		launcher.Spark:     "list the files' paths in files or py_files inside the block",
		launcher.Flink:     "set yarn.ship-files in conf",
		launcher.MapReduce: "set mapreduce.job.cache.files in conf",
	}
	insteadOfInstances = remedies{
		launcher.Spark:     "set spark.executor.instances in conf",
		launcher.Flink:     "set parallelism.default in conf",
		launcher.MapReduce: "set mapreduce.job.reduces in conf",
	}
	insteadOfMemory = remedies{
		launcher.Spark:     "set spark.driver.memory and spark.executor.memory in conf",
		launcher.Flink:     "set jobmanager.memory.process.size and taskmanager.memory.process.size in conf",
		launcher.MapReduce: "set mapreduce.map.memory.mb, mapreduce.reduce.memory.mb and yarn.app.mapreduce.am.resource.mb in conf",
	}
	insteadOfVCores = remedies{
		launcher.Spark:     "set spark.driver.cores and spark.executor.cores in conf",
		launcher.Flink:     "set yarn.appmaster.vcores and yarn.containers.vcores in conf",
		launcher.MapReduce: "set mapreduce.map.cpu.vcores and mapreduce.reduce.cpu.vcores in conf",
	}
	insteadOfMaster   = forAllFrameworks("remove it, since the framework brings its own ApplicationMaster")
	insteadOfLocality = forAllFrameworks("remove it, since the framework places its own containers; node_label confines them to some nodes")
	insteadOfChildren = forAllFrameworks("remove it, or run the launcher as one step of a command that has it")
	insteadOfSecrets  = forAllFrameworks("let the job fetch its secrets, since a launcher's arguments and settings are not secret; " +
		"hadoop.security.credential.provider.path can name a store of them")
)

func forAllFrameworks(remedy string) remedies {
	return remedies{launcher.Spark: remedy, launcher.Flink: remedy, launcher.MapReduce: remedy}
}
