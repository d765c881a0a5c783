package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/confimport"
)

func queueImportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import [FILE|URL]",
		Short: "Print a capacity-scheduler.xml, or a server's queues, as HCL",
		Long: `Print a capacity-scheduler.xml, or a server's queues, as HCL.

FILE is XML, Ambari's key=value export, or a saved reply of scheduler-conf; - is
standard input. Without one the server is read, and import blocks are added, so
that the first plan changes nothing. With --json the output is for a .tf.json file.`,
		Example: `  rmserver queue import capacity-scheduler.xml > queues.tf
  rmserver queue import --server http://rm.example.com:8088 > queues.tf`,
		Args: cobra.MaximumNArgs(1),
	}
	connectionFlags(cmd)
	asJSON := jsonFlag(cmd)
	imports := cmd.Flags().Bool("import-blocks", false,
		"add import blocks for a file too, so that it replaces the queues that a cluster has")
	definitions := cmd.Flags().StringArray("define", nil, "the value of a ${NAME} in the file, as `NAME=VALUE`; may be repeated")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		out, log := newPrinter(cmd.OutOrStdout()), newPrinter(cmd.ErrOrStderr())
		var source *confimport.Source
		var err error
		prefix := ""
		if len(args) == 0 || strings.HasPrefix(args[0], "http://") || strings.HasPrefix(args[0], "https://") {
			source, err = importServer(cmd, args)
			*imports = *imports || !cmd.Flags().Changed("import-blocks")
		} else {
			prefix = args[0] + ": "
			source, err = importFile(cmd, args[0], *definitions)
		}
		if err != nil {
			return err
		}
		module, err := source.Convert()
		if err != nil {
			return fmt.Errorf("%s%w", prefix, err)
		}
		if *asJSON {
			out.printJSON(module.JSON(*imports))
		} else {
			out.write(module.HCL(*imports))
		}

		for _, note := range slices.Concat(source.Remarks, module.Notes) {
			log.printf("rmserver: %s %s%s\n", styledText{yellow, "note:"}, prefix, note)
		}
		if !*imports && !slices.Contains(module.Queues, "root.default") {
			log.printf("rmserver: %s a new cluster has root.default, and a new tree must list every queue; "+
				"to have this one replace it, add --import-blocks\n", styledText{yellow, "note:"})
		}
		return out.err
	}
	return cmd
}

func importServer(cmd *cobra.Command, args []string) (*confimport.Source, error) {
	for _, address := range args {
		if err := cmd.Flags().Set("server", address); err != nil {
			return nil, usageError{err}
		}
	}
	c, err := connect(cmd)
	if err != nil {
		return nil, fmt.Errorf("without a FILE the server is read, but %w", err)
	}
	conf, err := c.Conf(cmd.Context())
	return confimport.Stored(conf), err
}

func importFile(cmd *cobra.Command, file string, definitions []string) (*confimport.Source, error) {
	if cmd.Flags().Changed("server") {
		return nil, usagef("both %s and --server are given; give the one to import from", file)
	}
	defined := map[string]string{}
	for _, definition := range definitions {
		name, value, ok := strings.Cut(definition, "=")
		if !ok {
			return nil, usagef("--define %q has no value; write it as NAME=VALUE", definition)
		}
		defined[name] = value
	}
	read := os.ReadFile
	if file == "-" {
		read = func(string) ([]byte, error) { return io.ReadAll(cmd.InOrStdin()) }
	}
	data, err := read(file)
	if err != nil {
		return nil, fmt.Errorf("%w; give the path of a capacity-scheduler.xml, or a server's URL", err)
	}
	source, err := confimport.Read(data, defined)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return source, nil
}
