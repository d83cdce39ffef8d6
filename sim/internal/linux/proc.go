package linux

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
)

// lookupVirtual finds the files for which the host's own would describe rvsim or its machine
// rather than the guest, and the devices that even a guest without files has.
func (t *thread) lookupVirtual(name string, follow bool) (at target, r result, found bool) {
	if alias, is := devAliases[name]; is {
		if !follow {
			return target{link: alias}, ok, true
		}
		name = alias
	} else if fd, is := strings.CutPrefix(name, "/dev/fd/"); is {
		name = "/proc/self/fd/" + fd
	}
	if rest, inProc := strings.CutPrefix(name, "/proc/"); inProc {
		who, entry, _ := strings.Cut(rest, "/")
		if subject := t.named(who); subject != nil {
			if who == "self" && entry == "" && !follow {
				return target{link: strconv.Itoa(int(t.group.pid))}, ok, true
			}
			return t.lookupInProcess(subject, name, entry, follow)
		}
	}
	f := t.virtualFile(name)
	switch {
	case f == nil && t.p.files.overlay != nil && changesByItself(name):
		return at, t.p.refuse(ENOENT, "the host's %s", name), true
	case f == nil:
		return at, ok, false
	}
	return target{path: name, open: &openFile{file: f}}, ok, true
}

// changesByItself reports whether a path is in the host's /proc, and may differ from run to run.
func changesByItself(name string) bool {
	rest, inProc := strings.CutPrefix(name, "/proc/")
	first, _, _ := strings.Cut(rest, "/")
	steady := []string{"cgroups", "filesystems", "mounts", "sys", "version"}
	return inProc && (!slices.Contains(steady, first) || strings.HasPrefix(rest, "sys/kernel/random/"))
}

// named returns the thread that a directory in /proc stands for, or nil.
func (t *thread) named(who string) *thread {
	switch who {
	case "self":
		return t.group.anyThread()
	case "thread-self":
		return t
	}
	id, _ := strconv.ParseInt(who, 10, 32)
	if g := t.p.findGroup(int32(id)); g != nil && len(g.threads) > 0 {
		return g.threads[0]
	}
	return t.p.findThread(int32(id))
}

// virtualFile returns the file that rvsim makes up for a path, or nil.
func (t *thread) virtualFile(name string) file {
	switch name {
	case "/dev/zero":
		return zeroDevice{}
	case "/dev/random", "/dev/urandom":
		return randomDevice{source: t.p.random}
	case "/proc/cpuinfo":
		return textFile(
			name,
			"processor\t: 0\nhart\t\t: 0\nisa\t\t: "+isaString(t.p.opts.Extensions)+"\nmmu\t\t: sv39\n\n",
		)
	case "/sys/devices/system/cpu/online", "/sys/devices/system/cpu/possible", "/sys/devices/system/cpu/present":
		return textFile(name, "0\n")
	}
	if t.p.files.whole {
		return nil // the host's own devices can be passed to its programs, and its figures are true
	}
	switch name {
	case "/dev/null":
		return nullDevice{}
	case "/dev/full":
		return fullDevice{}
	}
	if text, known := t.describeMachine(name); known {
		return liveFile(name, text, func() (string, bool) { return t.describeMachine(name) })
	}
	return nil
}

var devAliases = map[string]string{
	"/dev/stdin":  "/proc/self/fd/0",
	"/dev/stdout": "/proc/self/fd/1",
	"/dev/stderr": "/proc/self/fd/2",
	"/dev/fd":     "/proc/self/fd",
}

// hostDescribes holds the entries of a process's directory for which rvsim's own are true of the guest.
var hostDescribes = []string{
	"", "attr", "cgroup", "loginuid", "mountinfo", "mounts", "net", "ns", "oom_score_adj", "root",
}

func (t *thread) lookupInProcess(subject *thread, name, entry string, follow bool) (at target, r result, found bool) {
	g := subject.group
	var f file
	switch first, rest, _ := strings.Cut(entry, "/"); {
	case entry == "exe":
		return t.lookupExe(g, follow), ok, true
	case first == "cwd":
		return throughLink(g.cwd, rest, follow), ok, true
	case entry == "fd", entry == "task":
		f = &virtualDirectory{name: name, names: func() []string { return g.listProcess(entry) }}
	case first == "fd":
		number, rest, _ := strings.Cut(rest, "/")
		fd, err := strconv.ParseUint(number, 10, 31)
		if err != nil || g.fds.get(int(fd)) == nil {
			return at, ENOENT, true
		}
		return throughLink(g.fds.get(int(fd)), rest, follow), ok, true
	case first == "task":
		number, rest, _ := strings.Cut(rest, "/")
		tid, _ := strconv.ParseInt(number, 10, 32)
		member := t.p.findThread(int32(tid))
		if member == nil || member.group != g {
			return at, ENOENT, true
		}
		if rest != "" {
			return t.lookupInProcess(member, name, rest, follow)
		}
		f = &virtualDirectory{name: name, names: func() []string { return []string{"comm", "stat", "status"} }}
	case slices.Contains(hostDescribes, first):
		at = t.p.files.root.join("proc/self/" + entry)
		at.path = name
		return at, ok, true
	case entry == "mem":
		return at, EACCES, true
	default:
		text, known := subject.describe(entry)
		if !known {
			return at, t.p.refuse(ENOENT, "/proc/self/%s", first), true
		}
		f = liveFile(name, text, func() (string, bool) {
			if subject.dead {
				return "", false
			}
			return subject.describe(entry)
		})
	}
	return target{path: name, open: &openFile{file: f}}, ok, true
}

// throughLink resolves a link to an open file, and what comes after it.
func throughLink(f *openFile, rest string, follow bool) target {
	switch {
	case rest != "":
		return openTarget(f).join(rest)
	case follow:
		return openTarget(f)
	}
	return target{link: cmp.Or(f.path(), "anon_inode:[host]")}
}

func (t *thread) lookupExe(g *group, follow bool) target {
	prog := g.program
	at := target{
		open: &openFile{file: &virtualFile{Reader: bytes.NewReader(prog.image.Data), name: prog.exe, mode: 0o555}},
	}
	if prog.exe != "" && t.p.files.whole {
		at = t.p.files.root.join(fsName(prog.exe))
	}
	if !follow {
		at = target{link: cmp.Or(prog.exe, path.Join("/", prog.path))}
	}
	at.self = g == t.group
	return at
}

func (g *group) listProcess(entry string) (names []string) {
	if entry == "task" {
		for _, t := range g.threads {
			names = append(names, strconv.Itoa(int(t.tid)))
		}
		return names
	}
	for fd, d := range g.fds.slots {
		if d.file != nil {
			names = append(names, strconv.Itoa(fd))
		}
	}
	return names
}
