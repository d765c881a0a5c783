package hadoop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/freeport"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// The prefixes of Hadoop's keys.
const (
	rm       = "yarn.resourcemanager."
	nm       = "yarn.nodemanager."
	capacity = "yarn.scheduler.capacity."
)

const (
	loopback = "127.0.0.1"
	logFile  = "log4j.properties"
)

// managerAddresses are the keys, after [rm], of the ports of a ResourceManager.
var managerAddresses = []string{"webapp.address", "address", "scheduler.address", "resource-tracker.address", "admin.address"}

// configuration is the launcher's keys, which those of [Options] override.
type configuration struct{ core, yarn, scheduler map[string]string }

// configure chooses the keys and declares the daemons.
func (c *Cluster) configure(context.Context) error {
	o := c.options
	if o.SchedulerXML != "" && len(o.Scheduler) > 0 {
		return errors.New("give either a whole capacity-scheduler.xml or keys for it, not both")
	}
	millis := func(d time.Duration) string {
		return strconv.FormatInt(cmp.Or(d, 200*time.Millisecond).Milliseconds(), 10)
	}
	c.conf.core = map[string]string{
		"fs.defaultFS":   "file:///",
		"hadoop.tmp.dir": filepath.Join(c.Dir, "tmp"),
		// A node tries to join until the ResourceManager is there.
		"ipc.client.connect.retry.interval": "200",
	}
	c.conf.scheduler = map[string]string{
		capacity + "root.queues":                 "default",
		capacity + "root.default.capacity":       "100",
		capacity + "maximum-am-resource-percent": "1",
	}
	c.conf.yarn = map[string]string{
		"yarn.application.classpath":           c.ConfDir + "," + c.release.jars(),
		"yarn.scheduler.minimum-allocation-mb": "128",

		// These ignore hadoop.tmp.dir: by default all clusters share them, and two that start at once corrupt them.
		"yarn.node-attribute.fs-store.root-dir": "file://" + filepath.Join(c.Dir, "attributes"),
		"yarn.node-labels.fs-store.root-dir":    "file://" + filepath.Join(c.Dir, "labels"),
		nm + "remote-app-log-dir":               filepath.Join(c.Dir, "aggregated"),

		rm + "hostname":                                 loopback,
		rm + "connect.retry-interval.ms":                "200",
		rm + "nodemanagers.heartbeat-interval-ms":       millis(o.Heartbeat),
		rm + "application-timeouts.monitor.interval-ms": millis(o.TimeoutScan),

		nm + "hostname":                   loopback,
		nm + "resource.memory-mb":         strconv.Itoa(cmp.Or(o.NodeMemoryMB, 8192)),
		nm + "resource.cpu-vcores":        strconv.Itoa(cmp.Or(o.NodeVCores, 32)),
		nm + "vmem-check-enabled":         "false",
		nm + "disk-health-checker.enable": "false",
		nm + "admin-env":                  c.reaper.marker + ",JAVA_TOOL_OPTIONS=" + ContainerJavaOptions(),
	}
	if !o.FileStore {
		c.conf.yarn["yarn.scheduler.configuration.store.class"] = "memory"
	}

	if o.Production {
		c.conf.yarn[rm+"recovery.enabled"] = "true"
		c.conf.yarn[rm+"store.class"] = "org.apache.hadoop.yarn.server.resourcemanager.recovery.LeveldbRMStateStore"
		c.conf.yarn[rm+"leveldb-state-store.path"] = filepath.Join(c.Dir, "state")
		c.conf.yarn[rm+"work-preserving-recovery.scheduling-wait-ms"] = "0"
	}

	addManagers := c.addSingleManager
	if o.HA {
		addManagers = c.addHAManagers
	}
	if err := addManagers(); err != nil {
		return err
	}
	c.URL = c.URLs[0]
	for range o.nodes() {
		if err := c.addNode(); err != nil {
			return err
		}
	}
	return nil
}

// addSingleManager declares a ResourceManager that has no standby.
func (c *Cluster) addSingleManager() error {
	c.addManager("rm")
	return c.addAddresses("")
}

// addAddresses chooses the ports of one ResourceManager, whose keys end in suffix.
func (c *Cluster) addAddresses(suffix string) error {
	for _, key := range managerAddresses {
		address, err := freeport.Address()
		if err != nil {
			return err
		}
		c.conf.yarn[rm+key+suffix] = address
	}
	web := rm + "webapp.address" + suffix
	if c.options.Kerberos {
		c.conf.yarn[web] = strings.Replace(c.conf.yarn[web], loopback, kerberosHost, 1)
	}
	c.URLs = append(c.URLs, "http://"+c.conf.yarn[web])
	return nil
}

func (c *Cluster) writeFiles(context.Context) error {
	o := c.options
	coreSite, coreErr := siteXML(c.conf.core, o.CoreSite)
	yarnSite, yarnErr := siteXML(c.conf.yarn, o.YarnSite)
	scheduler, schedulerErr := siteXML(c.conf.scheduler, o.Scheduler)
	if err := errors.Join(coreErr, yarnErr, schedulerErr); err != nil {
		return err
	}
	for name, text := range map[string]string{
		"core-site.xml":          coreSite,
		"yarn-site.xml":          yarnSite,
		"capacity-scheduler.xml": cmp.Or(o.SchedulerXML, scheduler),
		logFile:                  fmt.Sprintf(logSettings, cmp.Or(o.LogLevel, "WARN")),
	} {
		if err := writeFile(filepath.Join(c.ConfDir, name), text); err != nil {
			return err
		}
	}
	return c.writeYarnScript()
}

// writeFile also makes the file's directory.
func writeFile(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o600)
}

const logSettings = `log4j.rootLogger=%s,stderr
log4j.logger.org.apache.hadoop.util.NativeCodeLoader=ERROR
log4j.appender.stderr=org.apache.log4j.ConsoleAppender
log4j.appender.stderr.target=System.err
log4j.appender.stderr.layout=org.apache.log4j.PatternLayout
log4j.appender.stderr.layout.ConversionPattern=%%d{ABSOLUTE} %%p %%c{1}: %%m%%n
`

// siteXML renders base with its overrides, of which an empty one removes its key.
func siteXML(base, overrides map[string]string) (string, error) {
	keys := maps.Clone(base)
	maps.Copy(keys, overrides)
	maps.DeleteFunc(keys, func(_, value string) bool { return value == "" })
	return queueconf.RenderXML(keys)
}
