package linux

// stop is the default action of SIGSTOP and its like.
func (p *Process) stop(g *group, sig Signal) {
	if sig != SIGSTOP { // SIGCONT may have come since, which only a stand-in can tell in time
		p.leaveOriginal()
	}
	switch {
	case g.stopped:
	case g.host != nil:
		p.stopOnHost(g, sig)
	case p.onHost(g): // it is rvsim's own
		hostRaise(sig)
	case g.parent != nil: // nothing could continue any other
		p.markStopped(g, sig)
	}
}

func (p *Process) markStopped(g *group, sig Signal) {
	if !g.stopped {
		g.stopped = true
		p.reportChange(g, CLD_STOPPED, int(sig))
	}
}

// resume undoes stop.
func (p *Process) resume(g *group) {
	if !g.stopped {
		return
	}
	g.stopped = false
	g.continueOnHost()
	for _, t := range g.threads {
		t.wake()
	}
	p.reportChange(g, CLD_CONTINUED, int(SIGCONT))
}
