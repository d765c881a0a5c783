package node

import "testing"

func TestOnlyNamedVariablesOfTheAgentArePassedOn(t *testing.T) {
	t.Setenv("PASSED", "own")
	t.Setenv("KEPT_BACK", "own")
	h := newHarness(t)
	h.cfg.Environment = []string{"PASSED", "ABSENT", "SET=a=b", "EMPTY=", "OVERRIDDEN=node"}
	h.start()
	j := h.launch(`echo "$PASSED ${KEPT_BACK-none} ${ABSENT-none} $SET [${EMPTY-none}] $OVERRIDDEN"`,
		func(j *job) { j.Launch.Environment["OVERRIDDEN"] = "application" })
	h.awaitEnd(j, 0, "")
	if got := h.stdout(j); got != "own none none a=b [] application\n" {
		t.Errorf("stdout is %q", got)
	}
	wantContains(t, ValidateEnvironment("YARN_TOKEN"), "the node's token")
	wantContains(t, ValidateEnvironment("=x"), "cannot name a variable")
}
