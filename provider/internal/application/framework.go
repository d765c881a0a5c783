package application

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/launcher"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// This file is the blocks spark, flink and mapreduce, which declare a job that a launcher submits.

// frameworkBlock describes one of the blocks.
type frameworkBlock struct {
	name  launcher.Framework
	title string // as in "a Spark job"
	// appType is the type that the framework gives its applications.
	appType string

	doc, applicationDoc, mainClassDoc, confDoc string
}

var frameworkBlocks = []*frameworkBlock{
	{
		name: launcher.Spark, title: "Spark", appType: api.TypeSpark,
		doc:            "A Spark job, which `spark-submit` submits in cluster mode.",
		applicationDoc: "The Python script or the jar",
		mainClassDoc:   "The class of a jar that has the `main` method. Defaults to the one in the jar's manifest.",
		confDoc:        "Spark's settings, such as `spark.executor.instances`.",
	},
	{
		name: launcher.Flink, title: "Flink", appType: api.TypeFlink,
		doc:            "A Flink job, which `flink run` submits in application mode.",
		applicationDoc: "The job's jar",
		mainClassDoc:   "The class that has the `main` method. Defaults to the one in the jar's manifest.",
		confDoc:        "Flink's settings, such as `parallelism.default`.",
	},
	{
		name: launcher.MapReduce, title: "MapReduce", appType: api.TypeMapReduce,
		doc:            "A MapReduce job, whose program runs beside Terraform and submits it. It must use Hadoop's `ToolRunner`.",
		applicationDoc: "The program's jar",
		mainClassDoc: "The class that has the `main` method or, if the jar's manifest names a class that picks " +
			"a program by its first argument, that argument, such as `wordcount`.",
		confDoc: "Hadoop's settings, such as `mapreduce.job.reduces`.",
	},
}

// sparkFileLists describes the lists of files that only the block spark has.
var sparkFileLists = map[string]string{
	"py_files": "Python modules, and zip files or local directories of them, that the driver and the executors can import.",
	"jars":     "Jars for the class path of the driver and the executors.",
	"files":    "Files for the working directory of the driver and the executors. `PATH#NAME` gives one another name there.",
	"archives": "Archives to unpack into the working directory of the driver and the executors. `PATH#NAME` names the directory.",
}

// fileAttributes are all the attributes of a block that name files.
var fileAttributes = append([]string{"application"}, slices.Sorted(maps.Keys(sparkFileLists))...)

// attribute returns the block's row of [launchAttributes].
func (f *frameworkBlock) attribute() attribute {
	return attribute{
		name:            string(f.name),
		doc:             f.doc + " It takes the place of `command`." + replacesDoc,
		block:           optionalBlock(f.attributes),
		notInSchedule:   true,
		unknownOnHadoop: true,
		meaning:         func(m *resourceModel) any { return blockMeaning(f.values(m)) },
		text:            true,
		needs: func(m *resourceModel) []requirement {
			return []requirement{{m.framework() == f, api.FeatureFrameworks, "Running a " + f.title + " job"}}
		},
	}
}

func (f *frameworkBlock) attributes() map[string]schema.Attribute {
	notEmpty := stringvalidator.LengthAtLeast(1)
	attributes := map[string]schema.Attribute{
		"application": requiredString(notEmpty)(f.applicationDoc + ", as a local file or a URL. A local file counts by its content."),
		"main_class":  optionalString(notEmpty)(f.mainClassDoc),
		"args":        stringList("The program's arguments. No shell reads them, so they need no quoting."),
		"conf":        stringMap(f.confDoc + " An entry that is null is left out."),
	}
	if f.name == launcher.Spark {
		for name, doc := range sparkFileLists {
			attributes[name] = stringList(doc + " Each is a URL or a local path, which counts by its name and content.")
		}
	}
	return attributes
}

// values returns the attributes of the block in m, and nil if it is absent or unknown.
func (f *frameworkBlock) values(m *resourceModel) tfutil.Attributes {
	return blockValues(m.get(string(f.name)))
}

// blockValues returns the attributes of an [optionalBlock], and nil if it is absent or unknown.
func blockValues(blocks attr.Value) tfutil.Attributes {
	list, _ := blocks.(types.List)
	if elements := list.Elements(); len(elements) > 0 {
		return tfutil.AttributesOf(elements[0])
	}
	return nil
}

// framework returns the block that m has. It is nil for a command, and while a dynamic block is unknown.
func (m *resourceModel) framework() *frameworkBlock {
	for _, f := range frameworkBlocks {
		if f.values(m) != nil {
			return f
		}
	}
	return nil
}

// isCommand reports whether m is known to be no framework's job.
func (m *resourceModel) isCommand() bool {
	return m.framework() == nil && (tfutil.IsSet(m.Command) || !m.hasUnknownBlock())
}

// hasUnknownBlock reports whether m has a dynamic block that may yet turn out to declare a framework's job.
func (m *resourceModel) hasUnknownBlock() bool {
	return slices.ContainsFunc(frameworkBlocks, func(f *frameworkBlock) bool { return m.get(string(f.name)).IsUnknown() })
}

// job returns what the launcher is asked to submit, with the tags of an adoption key. What is unknown is left out.
// m must have a [resourceModel.framework].
func (m *resourceModel) job() launcher.Job {
	f := m.framework()
	values := f.values(m)
	conf, _ := values["conf"].(types.Map)
	entries := tfutil.MapEntries(conf)
	for key, value := range conf.Elements() {
		if value.IsUnknown() {
			delete(entries, key)
		}
	}
	return launcher.Job{
		Framework:   f.name,
		Application: tfutil.StringOf(values["application"]),
		MainClass:   tfutil.StringOf(values["main_class"]),
		Args:        knownStrings(values["args"]),
		Conf:        entries,
		PyFiles:     knownStrings(values["py_files"]),
		Jars:        knownStrings(values["jars"]),
		Files:       knownStrings(values["files"]),
		Archives:    knownStrings(values["archives"]),
		Submission:  m.request("", nil),
	}
}

// knownStrings returns the elements of a list of strings that are neither null nor unknown.
func knownStrings(v attr.Value) (texts []string) {
	list, _ := v.(types.List)
	for _, element := range list.Elements() {
		if tfutil.IsSet(element) {
			texts = append(texts, tfutil.StringOf(element))
		}
	}
	return texts
}

// blockMeaning is a block's [attribute.meaning]: each of its texts, by its place. Of a local file it has only
// the name that the job sees. The content is the meaning of file_digests.
func blockMeaning(values tfutil.Attributes) map[string]string {
	meaning := map[string]string{}
	if values == nil {
		return meaning
	}
	meaning["main_class"] = tfutil.StringOf(values["main_class"])
	for i, arg := range knownStrings(values["args"]) {
		meaning[fmt.Sprintf("args[%d]", i)] = arg
	}
	conf, _ := values["conf"].(types.Map)
	for key, value := range tfutil.MapEntries(conf) {
		meaning["conf."+key] = value
	}
	for _, name := range fileAttributes {
		for i, file := range filesIn(values, name) {
			meaning[fmt.Sprintf("%s[%d]", name, i)] = file.meaning()
		}
	}
	return meaning
}
