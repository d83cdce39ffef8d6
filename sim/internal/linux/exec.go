package linux

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/sim/internal/loader"
	"github.com/rvsim/rvsim/sim/internal/mem"
)

// program is what execve was asked to run.
type program struct {
	image     *loader.Image
	path      string // as it was given
	exe       string // its absolute path for the guest, if it is a file
	args, env []string
}

// The limits on arguments and environment.
const (
	maxArgSize  = 32 * mem.PageSize
	maxArgsSize = 2 << 20
	maxScripts  = 4 // interpreters of interpreters
)

// start replaces the thread's process with a program. Nothing changes if it fails.
func (t *thread) start(prog program) error {
	p, g := t.p, t.group
	interpreter, err := t.readInterpreter(prog.image)
	if err != nil {
		return err
	}
	s := p.newSpace(g.space)
	entry, err := s.load(prog.image, interpreter, g.stackSize())
	var stack uint64
	if err == nil {
		stack, err = t.pushArguments(s, prog)
	}
	if err == nil && prog.image.XLEN == isa.RV32 {
		stack, err = s.moveStack32(stack)
	}
	if err != nil {
		s.mem.Close()
		return err
	}
	t.leaveProgram(t)
	g.leaveSpace()
	s.engine, s.users = p.opts.NewEngine(s.mem), 1
	g.space, g.program = s, prog
	delete(p.threads, t.tid)
	t.tid, p.threads[g.pid] = g.pid, t
	t.altStack, t.setAside = sigstack{}, nil
	t.setName(path.Base(prog.path))
	h := p.newHart()
	h.PC, h.X[sp], h.Instret = entry&^1, stack, t.hart.Instret
	h.XLEN = prog.image.XLEN
	*t.hart = *h
	t.setVectorControl(t.vectorControl.afterExec())
	return nil
}

// leaveProgram does the part of execve that is the same for the host's programs. It ends every
// thread but keep.
func (t *thread) leaveProgram(keep *thread) {
	g := t.group
	g.removeThreads(keep)
	if keep != nil && g.space != nil {
		keep.releaseFutexes()
	}
	g.releaseParent()
	g.executed = true
	t.followExecve()
	g.unshareDescriptors()
	g.fds.closeOnExec()
	t.p.dropTimers(func(tm *timer) bool { return tm.group == g && tm.id >= 0 })
	for sig, action := range g.actions {
		g.actions[sig] = sigaction{Handler: when(action.Handler == SIG_IGN, action.Handler)}
	}
	t.p.showBackgroundActions(g)
}

func (t *thread) readInterpreter(img *loader.Image) (*loader.Image, error) {
	if img.Interpreter == "" {
		return nil, nil
	}
	at, r := t.lookup(AT_FDCWD, img.Interpreter, follow|sysroot)
	var f *hostFile
	if r == ok {
		f, r = t.p.openHost(at, O_RDONLY, 0)
	}
	if r < 0 {
		where := "was not found; give the folder that holds it with -L or --sysroot, " +
			"such as -L /usr/riscv64-linux-gnu, or link with -static"
		if t.p.opts.Sysroot != "" {
			where = fmt.Sprintf("is not in %q, the folder given with -L", t.p.opts.Sysroot)
		}
		return nil, startError{fmt.Errorf("%s: its dynamic loader %q %s", img.Name, img.Interpreter, where), r}
	}
	defer f.close()
	interpreter, err := loader.ReadLibrary(fmt.Sprintf("%q", img.Interpreter), f.File)
	if err != nil {
		return nil, startError{fmt.Errorf("%s: its dynamic loader %w", img.Name, err), ELIBBAD}
	}
	interpreter.Name = img.Interpreter
	return loader.Shared(interpreter), nil
}

// startError is a message for the user that is an errno for execve.
type startError struct {
	error
	errno result
}

func (e startError) Unwrap() error { return e.errno }

// loadStrings reads a null-terminated array of strings.
func (t *thread) loadStrings(array addr) ([]string, result) {
	var all []string
	for size := 0; array != 0; array += 8 {
		var at cstr
		if r := t.load(array, &at); r < 0 || at == 0 {
			return all, r
		}
		s, r := t.loadString(at, maxArgSize)
		size += len(s) + 1 + 8
		if r == ENAMETOOLONG || size > maxArgsSize {
			return nil, E2BIG
		} else if r < 0 {
			return nil, r
		}
		all = append(all, s)
	}
	return all, ok
}

func (t *thread) execve(name cstr, argv, envp addr) result {
	return t.execveat(AT_FDCWD, name, argv, envp, 0)
}

func (t *thread) execveat(dir int32, name cstr, argv, envp addr, flags bits) result {
	given, r1 := t.loadString(name, pathMax)
	args, r2 := t.loadStrings(argv)
	env, r3 := t.loadStrings(envp)
	at, r4 := t.lookup(dir, given, lookupFlags(flags)|sysroot)
	for _, r := range []result{r1, r2, r3, r4} {
		if r < 0 {
			return r
		}
	}
	if len(args) == 0 {
		args = []string{""}
	}
	if dir != AT_FDCWD && !path.IsAbs(given) {
		given = at.path
	}
	return t.execute(at, program{path: given, args: args, env: env}, maxScripts)
}

// execute runs a RISC-V program, a script or a program of the host.
func (t *thread) execute(at target, prog program, scriptsLeft int) result {
	if at.self {
		prog.image, prog.exe = t.group.program.image, t.group.program.exe
		return t.startForGuest(prog)
	}
	if st, r := t.statTarget(at, true); r < 0 {
		return r
	} else if st.Mode&S_IFMT != S_IFREG || !t.may(st, X_OK) {
		return EACCES
	}
	f, r := t.p.openHost(at, O_RDONLY, 0)
	if r < 0 {
		return r
	}
	defer f.close()
	if words := scriptInterpreter(f); len(words) > 0 {
		if scriptsLeft == 0 {
			return ELOOP
		}
		at, r = t.lookup(AT_FDCWD, words[0], follow|sysroot)
		if r < 0 {
			return r
		}
		prog.args = slices.Concat(words, []string{prog.path}, prog.args[1:])
		return t.execute(at, prog, scriptsLeft-1)
	}
	var err error
	prog.image, err = loader.Read(f.path(), f.File)
	switch {
	case errors.Is(err, loader.ErrForeign):
		return t.startHostProgram(f.path(), prog)
	case err != nil:
		return ENOEXEC
	}
	prog.exe = f.path()
	return t.startForGuest(prog)
}

func (t *thread) startForGuest(prog program) result {
	err := t.start(prog)
	if err == nil {
		t.traceResult(ok)
		return noResult
	}
	if r, is := errors.AsType[result](err); is {
		return r
	}
	return ENOMEM
}

// scriptInterpreter returns the program on a "#!" line, and its one argument if it has one.
func scriptInterpreter(f io.ReaderAt) []string {
	const BINPRM_BUF_SIZE = 256
	start := make([]byte, BINPRM_BUF_SIZE)
	n, _ := f.ReadAt(start, 0) // the loader reports a file that cannot be read
	first, _, _ := bytes.Cut(start[:n], []byte("\n"))
	line, isScript := strings.CutPrefix(string(first), "#!")
	line = strings.Trim(line, " \t")
	if !isScript || line == "" {
		return nil
	}
	if i := strings.IndexAny(line, " \t"); i >= 0 {
		return []string{line[:i], strings.TrimLeft(line[i:], " \t")}
	}
	return []string{line}
}
