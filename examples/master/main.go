// Command master is a small ApplicationMaster (AM). It fans tasks out over
// containers of two sizes, and runs again what was preempted or lost.
//
// The workers are this same program, so it must have the same path on every node.
// Each line of output starts with the time in Unix milliseconds, from which the
// application's wait times can be worked out.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/am"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

var (
	small    = flag.Int("small", 6, "the number of tasks that need 128 MB")
	large    = flag.Int("large", 3, "the number of tasks that need 512 MB")
	duration = flag.Duration("duration", time.Second, "how long a task takes")
	task     = flag.String("task", "", "be a worker, and do this task")
)

func main() {
	flag.Parse()
	if *task != "" {
		logf("worker started task=%s", *task)
		time.Sleep(*duration) // real work goes here
		return
	}

	logf("master started")
	ctx := context.Background()
	m, err := am.Register(ctx)
	if err != nil {
		log.Fatal(err)
	}
	failure := fanOut(m)
	if err := m.Unregister(ctx, failure); err != nil {
		log.Fatal(err)
	}
	if failure != nil {
		log.Fatal(failure)
	}
}

// pool is the tasks that need containers of one size.
type pool struct {
	ask      *am.Ask
	memoryMB int64
	waiting  []string
}

func fanOut(m *am.Master) error {
	pools := map[int64]*pool{} // by the id of the ask
	// Large tasks go first, since small ones fit into the gaps that they leave.
	for priority, kind := range []struct {
		name     string
		memoryMB int64
		tasks    int
	}{{"large", 512, *large}, {"small", 128, *small}} {
		logf("asked memory_mb=%d count=%d", kind.memoryMB, kind.tasks)
		size := api.Size{MemoryMB: kind.memoryMB, VCores: 1}
		ask, err := m.Ask(am.Kind{Size: size, Priority: int32(priority)}, kind.tasks)
		if err != nil {
			return err
		}
		p := &pool{ask: ask, memoryMB: kind.memoryMB}
		for i := range kind.tasks {
			p.waiting = append(p.waiting, fmt.Sprintf("%s-%d", kind.name, i+1))
		}
		pools[ask.ID()] = p
	}

	running := map[string]string{} // the task in each container
	for done, all := 0, *small+*large; done < all; {
		e, ok := <-m.Events()
		if !ok {
			return m.Err()
		}
		var err error
		switch p, name := pools[e.AskID], running[e.ContainerID]; {
		case e.Kind == api.EventAllocated:
			name, p.waiting = p.waiting[0], p.waiting[1:]
			running[e.ContainerID] = name
			logf("allocated task=%s container=%s node=%s", name, e.ContainerID, e.NodeID)
			err = launch(m, e.ContainerID, name)
		case e.Kind == api.EventPreempting:
			logf("warned task=%s preempt_in_ms=%d", name, e.PreemptInMs)
		case e.Kind != api.EventCompleted: // a kind of event that a later server has added
		case e.ExitStatus == api.ExitPreempted || e.ExitStatus == api.ExitAborted:
			p.waiting = append(p.waiting, name)
			logf("asked memory_mb=%d count=1 again=%s", p.memoryMB, name)
			err = p.ask.More(1)
		case e.ExitStatus != 0:
			err = fmt.Errorf("task %s exited with %d in %s", name, e.ExitStatus, e.ContainerID)
		default:
			logf("finished task=%s", name)
			done++
			m.SetProgress(float64(done) / float64(all))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func launch(m *am.Master, containerID, task string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	// Values travel in the environment, where the shell cannot misread them.
	return m.Launch(containerID, api.Launch{
		Commands:    api.Commands{Command: `exec "$PROGRAM" -task "$TASK" -duration "$DURATION"`},
		Environment: api.Entries{"PROGRAM": self, "TASK": task, "DURATION": duration.String()},
	})
}

func logf(format string, args ...any) {
	fmt.Println(time.Now().UnixMilli(), fmt.Sprintf(format, args...))
}
