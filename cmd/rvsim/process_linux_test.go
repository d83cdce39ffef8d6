package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/internal/hostsignal"
	"github.com/rvsim/rvsim/internal/oracle"
)

// alone runs a command in an empty folder and a session of its own, with $RUN set to rvsim run.
func alone(t testing.TB, args ...string) (output string, state *os.ProcessState) {
	rvsim, err := os.Executable()
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	if args[0] == "run" {
		args = append([]string{rvsim}, args...)
	}
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), "RUN="+rvsim+" run")
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setsid: true}, time.Second
	out, _ := cmd.CombinedOutput()
	require.NotNil(t, cmd.ProcessState)
	return string(out), cmd.ProcessState
}

// Each of these programs checks itself. They pass on Linux, and all but the RISC-V ones under QEMU.
func TestLinuxPrograms(t *testing.T) {
	sources, err := filepath.Glob("testdata/linux/*.c")
	require.NoError(t, err)
	require.NotEmpty(t, sources)
	for _, source := range sources {
		t.Run(filepath.Base(source), func(t *testing.T) {
			t.Parallel()
			output, state := alone(t, "run", oracle.Build(t, source, "-w", "-O1"))
			assert.Equal(t, "ok\n", output)
			assert.True(t, state.Success(), state)
		})
	}
}

func TestIgnoredAndBlockedSignalsAreInherited(t *testing.T) {
	if hostsignal.AtStart == nil {
		t.Skip("this build cannot know what Go's run time has replaced")
	}
	source := oracle.File(t, "a.c", []byte(`#include <signal.h>
		#include <stdio.h>
		#include <stdlib.h>
		#include <unistd.h>
		int main(int argc, char **argv) {
			sigset_t set;
			sigemptyset(&set), sigaddset(&set, SIGINT), sigaddset(&set, SIGCHLD), sigaddset(&set, SIGUSR2);
			if (argc > 1) {
				sigprocmask(SIG_SETMASK, &set, NULL), signal(SIGPIPE, SIG_IGN), signal(SIGTERM, SIG_IGN);
				return execl(argv[1], argv[1], "run", argv[0], NULL);
			}
			sigprocmask(SIG_BLOCK, NULL, &set), raise(SIGPIPE), raise(SIGTERM);
			printf("%lx\n", *(long *)&set);
		}`))
	self, err := os.Executable()
	require.NoError(t, err)
	output, _ := alone(t, "run", oracle.Build(t, source), self)
	assert.Equal(t, "10802\n", output)
}

func TestAProgramOfTheHostRunsOnceAndInheritsNoChildOfRvsims(t *testing.T) {
	program := oracle.Build(t, oracle.File(t, "a.c", []byte(`#include <unistd.h>
		int main(int argc, char **argv) { execv(argv[1], argv + 1); }`)))
	output, _ := alone(t, "run", program, "/bin/sh", "-c", `echo once; exec grep -ls "^PPid:.$$\$" /proc/[0-9]*/status`)
	assert.Equal(t, "once\n", output)
}

// The signal must stay within a namespace of the test's own.
func TestASignalToAllReachesTheHost(t *testing.T) {
	apart := []string{"unshare", "--map-root-user", "--pid", "--kill-child", "--mount-proc"}
	if err := exec.CommandContext(t.Context(), apart[0], append(apart[1:], "true")...).Run(); err != nil {
		t.Skip("the host gives no PID namespace:", err)
	}
	program := oracle.Build(t, oracle.File(t, "a.c", []byte(`#include <signal.h>
		#include <sys/wait.h>
		#include <unistd.h>
		int main(void) {
			int status;
			if (!fork()) return sleep(10);
			return getppid() != 1 || kill(-1, SIGKILL) || wait(&status) < 0 || status != SIGKILL;
		}`)))
	const script = "exec 2>&-; sleep 10 & $RUN $0; echo $?; wait $!; echo $?"
	output, _ := alone(t, append(apart, "sh", "-c", script, program)...)
	assert.Equal(t, "0\n137\n", output)
}

func TestAChildStopsAndContinuesUnderATracer(t *testing.T) {
	oracle.Need(t, "strace")
	if err := exec.CommandContext(t.Context(), "strace", "-o", os.DevNull, "true").Run(); err != nil {
		t.Skip("the host forbids ptrace:", err)
	}
	program := oracle.Build(t, oracle.File(t, "a.c", []byte(`#include <signal.h>
		#include <sys/wait.h>
		#include <unistd.h>
		int main(void) {
			int status, child = fork();
			if (!child) return raise(SIGSTOP), 7;
			waitpid(child, &status, WUNTRACED), kill(child, SIGCONT), wait(&status);
			return WEXITSTATUS(status);
		}`)))
	output, state := alone(t, "sh", "-c", "strace -f -o /dev/null $RUN $0", program)
	assert.Equal(t, 7, state.ExitCode(), output)
}

func TestASharedMappingIsNeverACopy(t *testing.T) {
	source := oracle.File(t, "a.c", []byte(`#include <fcntl.h>
		#include <stdio.h>
		#include <sys/mman.h>
		int main(int argc, char **argv) {
			if (mmap(0, 1, PROT_READ, MAP_SHARED, open(argv[0], O_RDONLY), 0) == MAP_FAILED) printf("%m");
		}`))
	output, _ := alone(t, "sh", "-c", "ulimit -v 8000000; $RUN $0", oracle.Build(t, source))
	assert.Equal(t, "No such device", output)
}

// crossBuild returns a dynamic executable.
func crossBuild(t *testing.T, source string, flags ...string) string {
	object, program := filepath.Join(t.TempDir(), "a.o"), filepath.Join(t.TempDir(), "a.out")
	file := oracle.File(t, "a.c", []byte(source))
	oracle.Output(t, oracle.Clang, append(flags, "--target=riscv64-linux-gnu", "-g", "-c", file, "-o", object)...)
	if slices.Contains(flags, "-fsanitize=address") { // only GCC has the run time
		oracle.Output(t, oracle.GCC, append(flags, object, "-o", program)...)
	} else {
		oracle.Output(t, oracle.Clang, "--target=riscv64-linux-gnu", "-fuse-ld=lld", object, "-o", program)
	}
	return program
}

func TestLeakSanitizer(t *testing.T) {
	program := crossBuild(t, `#include <stdlib.h>
		int main(int argc, char **argv) {
			for (int i = 0; i < 10; i++) { void *volatile p = malloc(40); if (argc == 1) free(p); }
		}`, "-fsanitize=address")
	output, state := alone(t, "run", "-L", oracle.Sysroot, program)
	assert.True(t, state.Success(), output)
	output, _ = alone(t, "run", "-L", oracle.Sysroot, program, "leak")
	assert.Contains(t, output, "LeakSanitizer: detected memory leaks")
}

func TestACrashPrintsItsCallersAndKillsRvsim(t *testing.T) {
	program := crossBuild(t, `#include <assert.h>
		#include <riscv_vector.h>
		#include <signal.h>
		#include <string.h>
		char buffer[64];
		__attribute__((noinline)) void copy(size_t n) { memcpy(buffer, buffer + 32, n); buffer[1]++; }
		__attribute__((noinline)) void fail(int sig) { assert(!sig); }
		__attribute__((noinline)) void spill(int n) {
			volatile vint8m8_t kept = __riscv_vle8_v_i8m8((void *)buffer, n);
			copy((size_t)n << 30);
			__riscv_vse8((int8_t *)buffer, kept, n);
		}
		int main(int argc, char **argv) {
			if (argc > 1) signal(SIGSEGV, fail);
			spill(argc);
			return buffer[0];
		}`, "-O2", "-march=rv64gcv")
	const crashed = `(?s)in memcpy\S* from libc.so.6.* in copy\S* \(\S*a.c:6\)\n.* in spill\S* \(\S*a.c:10\)\n.* in main\S* \(\S*a.c:15\)\n$`

	output, state := alone(t, "run", "-L", oracle.Sysroot, program)
	assert.Equal(t, "signal: segmentation fault", state.String())
	assert.Regexp(t, crashed, output)

	output, state = alone(t, "run", "-L", oracle.Sysroot, program, "and abort in the handler")
	assert.Equal(t, "signal: aborted", state.String())
	assert.Regexp(t, `(?s) in abort.* in fail\S* \(\S*a.c:7\)\n.*`+crashed, output)
}

// BenchmarkLoad reports rvsim's processor time as a multiple of QEMU's, for programs that have much of something.
func BenchmarkLoad(b *testing.B) {
	oracle.Need(b, oracle.QEMU)
	program := oracle.Build(b, "testdata/load.c", "-w", "-march=rv64gc")
	for _, load := range []string{"idle 500", "epoll 1000", "fork 100", "maps 30000", "shared 2000", "threads 2000", "jit 1000"} {
		b.Run(load, func(b *testing.B) {
			used := map[string]time.Duration{}
			for b.Loop() {
				for _, emulator := range []string{"run", oracle.QEMU} {
					output, state := alone(b, append([]string{emulator, program}, strings.Fields(load)...)...)
					require.Equal(b, "ok\n", output)
					used[emulator] += state.UserTime() + state.SystemTime()
				}
			}
			b.ReportMetric(used["run"].Seconds()/used[oracle.QEMU].Seconds(), "x-QEMU")
		})
	}
}
