package linux

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rvsim/rvsim/sim/internal/loader"
	"github.com/rvsim/rvsim/sim/internal/mem"
)

// This file writes the text of the files in /proc.

// describeMachine returns the contents of a file for a guest that does not see the host's machine.
func (t *thread) describeMachine(name string) (string, bool) {
	switch name {
	case "/proc/uptime":
		return fmt.Sprintf("%.2f %.2f\n", t.p.clock.now().Seconds(), t.p.clock.idle.Seconds()), true
	case "/proc/loadavg":
		return fmt.Sprintf("0.00 0.00 0.00 1/%d %d\n", len(t.p.threads), t.p.nextID), true
	case "/proc/stat":
		ticks := fmt.Sprintf(" %d 0 0 %d 0 0 0 0 0 0\n", t.p.clock.meter().awake/clockTick, t.p.clock.idle/clockTick)
		return "cpu " + ticks + "cpu0" + ticks, true
	case "/proc/meminfo":
		info := t.describeSystem()
		return fmt.Sprintf("MemTotal:       %8d kB\nMemFree:        %8d kB\nMemAvailable:   %8[2]d kB\n",
			info.TotalRAM>>10, info.FreeRAM>>10), true
	}
	return "", false
}

// describe returns the contents of a file in the directory of a thread or its process.
func (t *thread) describe(entry string) (string, bool) {
	g := t.group
	switch entry {
	case "maps":
		return g.space.maps(g.program), true
	case "cmdline":
		return terminated(g.program.args), true
	case "environ":
		return terminated(g.program.env), true
	case "auxv":
		return string(g.space.auxv), true
	case "comm":
		return t.name + "\n", true
	case "status":
		return t.status(), true
	case "stat":
		return t.statLine(), true
	case "statm":
		size, resident := t.mem().Used()/mem.PageSize, t.p.residentBytes(t.mem())/mem.PageSize
		return fmt.Sprintf("%d %d 0 0 0 %[1]d 0\n", size, resident), true
	case "limits":
		return g.describeLimits(), true
	}
	return "", false
}

func terminated(all []string) string { return strings.Join(append(slices.Clip(all), ""), "\x00") }

func (t *thread) state() string {
	switch {
	case t.halted():
		return "T (stopped)"
	case t.wait != nil && t != t.p.caller:
		return "S (sleeping)"
	}
	return "R (running)"
}

// handling returns the signals whose action satisfies a test.
func (g *group) handling(test func(sigaction) bool) (set sigset) {
	for sig := Signal(1); sig.Valid(); sig++ {
		set |= when(test(g.actions[sig]), sigsetOf(sig))
	}
	return set
}

func (g *group) ignored() sigset {
	return g.handling(func(a sigaction) bool { return a.Handler == SIG_IGN })
}

func (t *thread) status() string {
	g := t.group
	var b strings.Builder
	line := func(name, format string, args ...any) { fmt.Fprintf(&b, name+":\t"+format+"\n", args...) }
	line("Name", "%s", t.name)
	line("Umask", "%04o", g.umask)
	line("State", "%s", t.state())
	line("Tgid", "%d", g.pid)
	line("Pid", "%d", t.tid)
	line("PPid", "%d", t.getppid())
	line("TracerPid", "0")
	line("Uid", "%d\t%d\t%d\t%d", g.user.UID.Real, g.user.UID.Effective, g.user.UID.Saved, t.access().UID.Effective)
	line("Gid", "%d\t%d\t%d\t%d", g.user.GID.Real, g.user.GID.Effective, g.user.GID.Saved, t.access().GID.Effective)
	groups := ""
	for _, id := range g.user.Groups {
		groups += fmt.Sprint(id, " ")
	}
	line("Groups", "%s", groups)
	for _, name := range []string{"VmPeak", "VmSize"} {
		line(name, "%8d kB", t.mem().Used()>>10)
	}
	for _, name := range []string{"VmHWM", "VmRSS"} {
		line(name, "%8d kB", t.p.residentBytes(t.mem())>>10)
	}
	line("Threads", "%d", len(g.threads))
	line("SigPnd", "%016x", t.pending.set)
	line("ShdPnd", "%016x", g.pending.set)
	line("SigBlk", "%016x", t.mask)
	line("SigIgn", "%016x", g.ignored())
	line("SigCgt", "%016x", g.handling(sigaction.handled))
	caps := t.access().Caps
	line("CapInh", "%016x", caps.Inheritable)
	line("CapPrm", "%016x", caps.Permitted)
	line("CapEff", "%016x", caps.Effective)
	line("CapBnd", "%016x", t.boundingSet())
	line("CapAmb", "%016x", caps.Ambient)
	line("NoNewPrivs", "%d", when(g.settings.NoNewPrivs, 1))
	line("Cpus_allowed", "1")
	line("Cpus_allowed_list", "0")
	return b.String()
}

// statLine has the fields of proc_pid_stat(5), and zero for those that rvsim does not keep.
func (t *thread) statLine() string {
	const fieldCount = 52
	g := t.group
	t.p.chargeTime()
	known := map[int]any{
		1: t.tid, 2: "(" + t.name + ")", 3: t.state()[:1], 4: int64(t.getppid()), 5: g.pgid, 6: g.sid, 8: -1,
		14: int64(g.used / clockTick), 16: int64(g.childrenUsed / clockTick),
		18: niceOffset + t.priority.Nice, 19: t.priority.Nice, 20: len(g.threads),
		23: t.mem().Used(), 24: t.p.residentBytes(t.mem()) / mem.PageSize,
		28: uint64(stackTop - mem.PageSize), 38: int32(g.exitSignal), 41: t.priority.Policy, 47: g.space.brkStart,
	}
	fields := make([]string, fieldCount)
	for i := range fields {
		fields[i] = fmt.Sprint(cmp.Or(known[i+1], any(0)))
	}
	return strings.Join(fields, " ") + "\n"
}

var limitNames = [rlimitCount][2]string{
	{"cpu time", "seconds"}, {"file size", "bytes"}, {"data size", "bytes"}, {"stack size", "bytes"},
	{"core file size", "bytes"}, {"resident set", "bytes"}, {"processes", "processes"}, {"open files", "files"},
	{"locked memory", "bytes"}, {"address space", "bytes"}, {"file locks", "locks"}, {"pending signals", "signals"},
	{"msgqueue size", "bytes"}, {"nice priority", ""}, {"realtime priority", ""}, {"realtime timeout", "us"},
}

func (g *group) describeLimits() string {
	const format = "%-25s %-20s %-20s %-10s\n"
	show := func(limit uint64) string {
		if limit == RLIM_INFINITY {
			return "unlimited"
		}
		return strconv.FormatUint(limit, 10)
	}
	text := fmt.Sprintf(format, "Limit", "Soft Limit", "Hard Limit", "Units")
	for i, limit := range g.limits {
		text += fmt.Sprintf(format, "Max "+limitNames[i][0], show(limit.Soft), show(limit.Hard), limitNames[i][1])
	}
	return text
}

func (s *space) maps(prog program) string {
	var b strings.Builder
	for _, r := range s.mem.Regions(0, mem.Size) {
		name, offset := "", r.Offset
		var id fileID
		switch source := r.Source.(type) {
		case nil:
			offset = 0
		case label:
			name, offset = string(source), 0
		case *loader.Image:
			name = source.Name
			if source == prog.image {
				name = cmp.Or(prog.exe, name)
			}
		case mappedFile:
			name, offset = source.path, offset-source.start
			if source.path != anonymousPath { // whose number would differ from run to run
				id = source.id
			}
		}
		sharing := 'p'
		if r.Shared {
			sharing = 's'
		}
		device := toDevice(id.dev)
		line := fmt.Sprintf("%08x-%08x %v%c %08x %02x:%02x %d ",
			r.Start, r.End, r.Perm, sharing, offset, device.Major, device.Minor, id.ino)
		if name != "" {
			line = fmt.Sprintf("%-73s%s", line, strings.ReplaceAll(name, "\n", `\012`))
		}
		b.WriteString(line + "\n")
	}
	return b.String()
}
