// Package node is the agent that runs containers on one machine, both inside
// `rmserver serve` and as `rmserver node`.
//
// The agent stands between two parties that each outlive it. The server says which
// containers should run, through a long poll; the supervisor of package executor says
// which do. The agent has the supervisor close the gap, and reports to the server
// every change that the server has not acknowledged. So the agent itself stores next
// to nothing, and can be killed at any moment.
package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/protocol"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/fileutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/disk"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/executor"
	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
)

// The defaults of a [Config].
const (
	DefaultRetention        = 7 * 24 * time.Hour
	DefaultRetentionBytes   = 10 << 30
	DefaultMaxLogBytes      = 64 << 20
	DefaultMaxResourceBytes = 32 << 30
	DefaultMaxDiskBytes     = 256 << 30
	DefaultMaxFiles         = 5_000_000
)

// Config describes a node.
type Config struct {
	// Conn reaches the server.
	Conn *protocol.Conn
	// Endpoints is given to ApplicationMasters as [api.EnvEndpoints].
	Endpoints string
	// CAFile holds the authorities that ApplicationMasters should trust, if not the system's.
	CAFile  string
	DataDir string
	// Name defaults to the one stored in DataDir, and at first to the host name.
	Name string
	// Size is what the node offers. A zero amount takes the machine's.
	Size                 api.Size
	Rack, Label, Version string

	// Retention and RetentionBytes bound the age and the total size of the
	// directories and logs of ended containers.
	Retention      time.Duration
	RetentionBytes int64
	// MaxLogBytes bounds each log of a container. The newest output is kept.
	MaxLogBytes int64
	// MaxResourceBytes bounds the local resources of a container, once unpacked.
	MaxResourceBytes int64
	// MaxDisk bounds what a container holds on disk: its working directory and its logs.
	MaxDisk disk.Usage
	// CacheBytes bounds the content that is kept for later launches.
	CacheBytes int64
	// MaxProcesses bounds the processes and threads of a container, if its cgroup has the controller.
	MaxProcesses int64

	// Host and Port are where the node listens while the server offers Hadoop's RPC. The defaults are
	// the address from which it reaches the server, and the port that it had before or else a free one.
	Host string
	Port uint16
	// JavaHome is the Java of Hadoop's jobs. The default is the one that is found on this machine, if any.
	JavaHome string

	Isolation

	Log *slog.Logger
}

// Agent is a node. Open it, then either Run it once or Close it.
type Agent struct {
	conn         *protocol.Conn
	log          *slog.Logger
	registration api.NodeRegistration
	name         string

	dataDir    *dataDirectory
	dir        executor.Dir // within dataDir
	containers *reconciler
	cleaner    *retentionCleaner
	appDirs    *appDirCleaner
	health     *healthMonitor
	isolation  *isolationState
	port       *hadoopPort

	registered chan struct{}
	logReaders chan struct{} // a slot for each log that may be in memory
	tasks      sync.WaitGroup
}

// Open locks the data directory and adopts the containers that are in it. It
// does not contact the server.
func Open(cfg Config) (*Agent, error) {
	cfg, err := cfg.withDefaults()
	if err != nil {
		return nil, err
	}
	sandbox, err := newSandbox(cfg)
	if err != nil {
		return nil, err
	}
	dataDir, err := openDataDirectory(cfg.DataDir, cfg.Name)
	if err != nil {
		return nil, err
	}
	fetcher, err := newLaunchFetcher(cfg, dataDir.state.Name, sandbox.Account)
	if err != nil {
		return nil, errors.Join(err, dataDir.close())
	}
	sandbox.setUpIsolation(cfg) // which can hide the data directory only once that exists
	java := sandbox.findJava(cfg)
	cfg.JavaHome = java.home
	a := &Agent{
		isolation: newIsolationState(sandbox),
		conn:      cfg.Conn, log: cfg.Log.With("node", dataDir.state.Name), name: dataDir.state.Name,
		registration: api.NodeRegistration{
			Identity: dataDir.state.Identity, Size: cfg.Size, Rack: cfg.Rack, Label: cfg.Label, Version: cfg.Version,
			JavaHome: java.home, JavaProblem: java.problem,
		},
		dataDir: dataDir, dir: containersIn(cfg.DataDir),
		registered: make(chan struct{}), logReaders: make(chan struct{}, maxLogReaders),
	}
	a.port = newHadoopPort(cfg, dataDir, a.log)
	fileSystems := a.dir.FileSystems(sandbox.Sandbox)
	a.health = newHealthMonitor(fileSystems, a.log)
	a.cleaner = newRetentionCleaner(a.dir, fileSystems, fetcher.cache.DropUnused, cfg, a.log)
	a.containers = newReconciler(newLauncher(cfg, sandbox, a.port), fetcher, a.isolation, a.health, a.cleaner.retire)
	a.appDirs = newAppDirCleaner(a.dir, a.containers.apps, a.log)
	if err := a.registration.Validate(); err != nil {
		return nil, errors.Join(err, dataDir.close())
	}
	if err := a.connectSupervisor(); err != nil {
		return nil, errors.Join(err, dataDir.close())
	}
	a.health.checkDisks() // so that a full node is unhealthy from its registration on
	a.log.Info("containers are confined",
		"user", sandbox.user, "memory_by", sandbox.memoryEnforcer(), "cgroup", cmp.Or(sandbox.Cgroup, NoCgroup),
		"cpu_weighted", sandbox.controllers.CPU, "processes_bounded", sandbox.controllers.Processes)
	a.log.Info("looked for Java", "java_home", java.home, "problem", java.problem)
	return a, nil
}

func (c Config) withDefaults() (Config, error) {
	switch {
	case c.DataDir == "":
		return c, errors.New("the node has no data directory; name one that it can keep its containers in")
	case c.Retention < 0 || c.RetentionBytes < 0 || c.MaxLogBytes < 0 || c.MaxResourceBytes < 0 || c.CacheBytes < 0,
		c.MaxDisk.Bytes < 0 || c.MaxDisk.Files < 0:
		return c, errors.New("a limit on what the node keeps is negative; give a positive one, or 0 for the default")
	}
	c.Retention = cmp.Or(c.Retention, DefaultRetention)
	c.RetentionBytes = cmp.Or(c.RetentionBytes, DefaultRetentionBytes)
	c.MaxLogBytes = cmp.Or(c.MaxLogBytes, DefaultMaxLogBytes)
	c.MaxResourceBytes = cmp.Or(c.MaxResourceBytes, DefaultMaxResourceBytes)
	c.MaxDisk = disk.Usage{Bytes: cmp.Or(c.MaxDisk.Bytes, DefaultMaxDiskBytes), Files: cmp.Or(c.MaxDisk.Files, DefaultMaxFiles)}
	c.CacheBytes = cmp.Or(c.CacheBytes, DefaultCacheBytes)
	c.MaxProcesses = cmp.Or(c.MaxProcesses, DefaultMaxProcesses)
	c.Log = cmp.Or(c.Log, slog.Default())
	if c.Size.MemoryMB == 0 || c.Size.VCores == 0 {
		machine, err := machineSize()
		if err != nil {
			return c, fmt.Errorf("cannot measure this machine: %w; give the node's memory and vcores", err)
		}
		c.Size = api.Size{MemoryMB: cmp.Or(c.Size.MemoryMB, machine.MemoryMB), VCores: cmp.Or(c.Size.VCores, machine.VCores)}
	}
	var err error
	c.DataDir, err = filepath.Abs(c.DataDir)
	return c, err
}

func containersIn(dataDir string) executor.Dir {
	return executor.Dir(filepath.Join(dataDir, "containers"))
}

// Run serves until ctx ends, then returns nil and releases the data directory.
// Containers keep running. It outlasts any outage of the server, and returns an error
// only for what trying again cannot fix, such as a wrong token.
func (a *Agent) Run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	a.tasks.Go(func() { a.watchSupervisor(ctx) })
	a.tasks.Go(func() { a.containers.enforceDeadlines(ctx) })
	a.tasks.Go(func() { a.health.run(ctx, a.cleaner.checkSpace) })
	a.tasks.Go(func() { a.cleaner.run(ctx, a.containers.forget) })
	a.tasks.Go(func() { a.appDirs.run(ctx) })
	for _, path := range a.health.fileSystems {
		a.tasks.Go(func() { a.appDirs.watchSpace(ctx, path) })
	}
	a.tasks.Go(func() { a.containers.fetcher.expireCache(ctx) })
	a.port.resume(ctx)
	err := a.runSessions(ctx)
	cancel()
	a.port.close()
	a.tasks.Wait()
	return errors.Join(err, a.Close())
}

// Registered is closed when the server has first accepted the node.
func (a *Agent) Registered() <-chan struct{} { return a.registered }

// Close releases an agent that is never run. Containers keep running.
func (a *Agent) Close() error {
	a.containers.endFetches()
	_ = a.containers.supervisorConn().Close()
	return a.dataDir.close()
}

// connectSupervisor adopts the containers of the running supervisor, or starts one.
// An outdated supervisor is kept only while it has a container to look after.
func (a *Agent) connectSupervisor() error {
	conn, statuses, err := a.dir.Connect()
	if err == nil && conn.Outdated() && !slices.ContainsFunc(statuses, func(s executor.Status) bool { return !s.HasEnded() }) {
		_ = conn.Close()
		_ = a.dir.AwaitExit() // an order that was on its way may keep it
		conn, statuses, err = a.dir.Connect()
	}
	if err != nil {
		return err
	}
	a.isolation.adopt(conn.Outdated(), statuses)
	a.containers.adopt(conn, statuses)
	return nil
}

// watchSupervisor passes on what the supervisor reports, and replaces it if it dies or is outdated.
func (a *Agent) watchSupervisor(ctx context.Context) {
	for ctx.Err() == nil {
		err := a.receiveStatuses(ctx)
		if err == nil {
			err = a.connectSupervisor()
		}
		for attempt := 0; err != nil && ctx.Err() == nil; attempt++ {
			a.log.Error("the supervisor of containers is gone; starting another", "error", err)
			if retry.Sleep(ctx, restartBackoff.Pause(attempt)) != nil {
				return
			}
			err = a.connectSupervisor()
		}
	}
}

// receiveStatuses returns when the connection to the supervisor breaks or ctx ends. It
// returns nil once an outdated supervisor has no container left.
func (a *Agent) receiveStatuses(ctx context.Context) error {
	conn := a.containers.supervisorConn()
	defer func() { _ = conn.Close() }()
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	defer stop()
	for {
		statuses, err := conn.Receive()
		if err != nil {
			return err
		}
		replaceable := a.isolation.observe(statuses)
		a.containers.observe(statuses)
		if replaceable {
			return nil
		}
	}
}

// KillAll ends every container in dataDir at once, for the clean-up of tests.
// Unless an agent still uses the directory, no process of the node is left.
func KillAll(dataDir string) error {
	dataDir, err := filepath.Abs(dataDir)
	if err != nil {
		return err
	}
	dir := containersIn(dataDir)
	if _, err := os.Stat(string(dir)); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := dir.KillAll(); err != nil {
		return err
	}
	for _, app := range dir.AppDirs() { // which may lie outside dataDir
		if err := dir.RemoveAppDir(app); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	lock, err := fileutil.OpenLocked(filepath.Join(dataDir, lockName))
	if errors.Is(err, fileutil.ErrLocked) {
		return nil
	} else if err != nil {
		return err
	}
	return errors.Join(dir.KillUntilExit(), fileutil.Unlock(lock))
}
