package sim

// faultRates is how likely each fault is. Every seed draws its own, and turns some off,
// because a frequent fault can hide what another would show.
type faultRates struct {
	loss, delay, repeat float64 // of a message
	commitFailure       float64
}

// longestDelayMs bounds how late a message can be.
const longestDelayMs = 12 * second

func (w *world) addFaults() {
	sometimes := func(p float64) float64 { return p * pick(w, 0, 0.3, 1) }
	w.faultRates = faultRates{loss: sometimes(0.1), delay: sometimes(0.1), repeat: sometimes(0.2), commitFailure: sometimes(0.02)}
	w.after(faultsEndMs, func() { w.faultRates = faultRates{} })

	for _, fault := range []func(){w.crash, w.jumpForward, w.jumpBack, w.cutOffNode, w.rebootNode, w.restartAgent, w.fillDisk} {
		for range pick(w, 0, 0, 1, 3) {
			w.after(w.between(0, faultsEndMs), fault)
		}
	}
}

func (w *world) crash() {
	if w.server != nil {
		w.note("crash")
		w.server.crash()
	}
}

func (w *world) jumpForward() {
	w.jump("clock jump forward", pick[int64](w, 200, 5*second, 3600*second))
}

func (w *world) jumpBack() { w.jump("clock jump back", -pick[int64](w, 200, 5*second)) }

func (w *world) jump(name string, by int64) {
	w.note(name, by)
	w.skew += by
	w.waits.setBack += max(-by, 0)
	if w.server != nil {
		w.server.setTimer()
	}
}

// cutOffNode may last long enough for the node to be declared lost.
func (w *world) cutOffNode() {
	n := pick(w, w.nodes...)
	w.note("node cut off", n.name)
	n.cutUntil = min(w.now+pick[int64](w, 2*second, 8*second, 25*second), faultsEndMs)
}

func (w *world) rebootNode() {
	n := pick(w, w.nodes...)
	w.note("node reboot", n.name)
	n.killProcesses()
	n.restartAgent(w.between(0, 15*second))
}

func (w *world) restartAgent() {
	n := pick(w, w.nodes...)
	w.note("agent restart", n.name)
	n.restartAgent(w.between(0, 5*second))
}
