//go:build all

package application_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// loseState leaves what a Terraform does that is killed after Create has returned, and before it has saved the state.
func (k *killTest) loseState() {
	k.standIn.Must(os.Remove(filepath.Join(k.Dir, "terraform.tfstate")))
}

// finishJobsAtOnce leaves no job for a destroy to kill, so the cluster does not show that one was destroyed.
func (k *killTest) finishJobsAtOnce() {
	k.standIn.OnLaunch(func(l *acctest.Launch) { l.Submit(acctest.Running("true")) })
}

func TestJobThatNeverReachedTheStateIsAdoptedEachTime(t *testing.T) {
	k := newKillTest(t)
	k.finishJobsAtOnce()
	k.Configure(killedJob("finished"))
	k.Apply()
	id := k.IDs()["etl"]
	for range 2 {
		k.loseState()
		k.Run("apply -auto-approve", "Adopted "+id, "-replace")
	}
	k.standIn.ExpectRuns("etl", 1)
	k.ExpectEmptyPlan()
	k.expectRecords(0)
}

func TestJobThatAStateHoldsIsNotAdopted(t *testing.T) {
	k := newKillTest(t)
	k.finishJobsAtOnce()
	k.Configure(killedJob("finished"))
	k.expectLaunches(1, hiddenState)
	k.expectLaunches(2, hiddenState, "-replace=yarn_application.etl")
	k.Run("taint " + hiddenState + " yarn_application.etl")
	k.expectLaunches(3, hiddenState, "-refresh=false")
	k.Run("destroy -auto-approve -refresh=false " + hiddenState)
	k.expectRecords(0)
	k.expectLaunches(4, hiddenState)

	k.Configure(killedJob("finished", "lifecycle { create_before_destroy = true }"))
	k.expectLaunches(5, hiddenState, "-replace=yarn_application.etl")
	k.Run("taint " + hiddenState + " yarn_application.etl")
	k.expectLaunches(6, hiddenState)
	k.expectRecords(1)
}

func TestJobThatWasReplacedFromAnotherDirectoryIsNotAdopted(t *testing.T) {
	k := newKillTest(t)
	k.finishJobsAtOnce()
	k.Configure(killedJob("finished"))
	k.expectLaunches(1, hiddenState)

	colleague := k.standIn.NewWorkspace(killedJob("finished"))
	colleague.Apply("-state="+filepath.Join(k.Dir, "state.json"), "-replace=yarn_application.etl")
	k.expectLaunches(3, hiddenState, "-replace=yarn_application.etl")
}

func TestJobThatATargetLeavesOutIsNotAdopted(t *testing.T) {
	k := newKillTest(t)
	k.Configure(killedJob("accepted", "count = 2"))
	k.expectLaunches(1, "-target=yarn_application.etl[0]")
	k.expectLaunches(2, "-target=yarn_application.etl[1]")
}

func TestOrphanOfAnEditedJobIsWarnedOfAndCanBeImported(t *testing.T) {
	k := newKillTest(t)
	k.Configure(killedJob("accepted"))
	k.signalApply(syscall.SIGKILL, terraformsGroup, beforeLifetime, 1)
	orphan := k.standIn.OnlyApp("etl").ID

	k.Configure(killedJob("accepted", `tags = ["edited"]`))
	k.Run("plan", "The earlier "+orphan+" is still live", "It has no lifetime")

	k.Configure(strings.Replace(killedJob("accepted"), `= "etl"`, `= "renamed"`, 1))
	k.Run("apply -auto-approve", "The earlier "+orphan+" is still live", "rmserver application -kill "+orphan)
	k.standIn.ExpectRuns("renamed", 1)

	k.Run("state rm yarn_application.etl")
	k.Configure(killedJob("accepted"))
	k.Run("import yarn_application.etl " + orphan)
	k.expectRecords(1)
}

func TestOrphanThatWasKilledRunsAgain(t *testing.T) {
	k := newKillTest(t)
	k.Configure(killedJob("accepted"))
	k.Apply()
	orphan := k.IDs()["etl"]
	k.loseState()
	k.standIn.KillOutside("etl")
	k.Run("apply -auto-approve", "The job of "+orphan+" runs again")
	k.standIn.ExpectRuns("etl", 2)
	k.expectRecords(1)
}

func TestOrphanThatTheClusterHasForgottenDoesNotRunAgain(t *testing.T) {
	k := newKillTestOn(t, rmtest.Options{KeepFinished: 1})
	k.finishJobsAtOnce()
	k.Configure(killedJob("finished"))
	k.Apply()
	orphan := k.IDs()["etl"]
	k.loseState()
	k.standIn.SubmitOutside("next", "true")
	rmtest.Eventually(t, "the job is forgotten", func() bool { return len(k.standIn.AppsNamed("etl")) == 0 })

	k.Fail("apply -auto-approve", "Adopted "+orphan, "untaint")
	if launches := len(k.standIn.Launches()); launches != 1 || k.IDs()["etl"] != orphan {
		t.Errorf("after %d launches the state has %v, want %s", launches, k.IDs(), orphan)
	}
}

func TestSecondApplicationOfAKilledLaunchIsKilledOnAdoption(t *testing.T) {
	k := newKillTest(t)
	k.Configure(killedJob("accepted"))
	k.signalApply(syscall.SIGKILL, terraformsGroup, beforeLifetime, 1)
	first := k.standIn.OnlyApp("etl")
	second := k.standIn.SubmitOutside("second", acctest.LongSleep, func(s *api.Submission) {
		s.Tags.Tag = []string{k.standIn.Launches()[0].Setting("spark.yarn.tags")}
	})
	k.Fail("apply -auto-approve", "several applications", first.ID, second)
	k.standIn.ExpectEnd("second", api.EndKilled)
	k.standIn.ExpectLifetime("etl", killedJobsLifetime)
}

func TestFailedLaunchLeavesNoRecord(t *testing.T) {
	k := newKillTest(t)
	k.standIn.OnLaunch(func(l *acctest.Launch) { l.ExitCode = 1 })
	k.Configure(killedJob("accepted"))
	k.Fail("apply -auto-approve")
	k.expectRecords(0)
}

func TestNoLauncherStartsWithoutItsRecord(t *testing.T) {
	k := newKillTest(t)
	k.Configure(killedJob("accepted"))
	k.standIn.Must(os.Mkdir(filepath.Join(k.Dir, ".terraform"), 0o700))
	// Nobody can create a directory there, not even root.
	k.standIn.Must(os.Symlink("missing/launches", filepath.Join(k.Dir, ".terraform/yarn-launches")))
	k.Fail("apply -auto-approve", "Cannot record the launch", ".terraform/yarn-launches", "TF_DATA_DIR")
	if launches := k.standIn.Launches(); len(launches) > 0 {
		t.Errorf("%d launchers have started", len(launches))
	}
}

func TestOrphanIsAdoptedThoughAKeyHasBeenAdded(t *testing.T) {
	k := newKillTest(t)
	k.Configure(killedJob("accepted"))
	k.signalApply(syscall.SIGKILL, terraformAlone, beforeLifetime, 1)
	k.Configure(killedJob("accepted", `adoption_key = "prod/etl"`))
	k.Run("apply -auto-approve", "Adopted "+k.standIn.OnlyApp("etl").ID)
	k.ExpectEmptyPlan()
	k.standIn.ExpectRuns("etl", 1)
}
