//go:build !(linux && (amd64 || arm64 || riscv64))

package linux

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"sync/atomic"
	"time"
)

// On these hosts everything goes through package os. Files are always taken to be ready, and there
// are no sockets or shared mappings of files.
const nativeHost = false

var hostSyscalls = map[uint64]syscallDef{198: always("socket", EAFNOSUPPORT), 199: always("socketpair", EAFNOSUPPORT)}

func (f *hostFile) settle()                      {}
func (f *hostFile) accessFlags() bits            { return O_WRONLY }
func (f *hostFile) hasMetWriter() bool           { return true }
func (f *hostFile) readStream(b []byte) result   { return f.rawRead(b) }
func (f *hostFile) writeStream(b []byte) result  { return f.rawWrite(b) }
func (f *hostFile) setFlags(mask, _ bits) result { return when(mask&O_APPEND != 0, EINVAL) }
func (f *hostFile) rawRead(b []byte) result      { return countToEOF(f.Read(b)) }
func (f *hostFile) rawWrite(b []byte) result     { return count(f.Write(b)) }

func (f *hostFile) rawWriteAt(b []byte, offset int64) result { return count(f.WriteAt(b, offset)) }

func (t *thread) hostFcntl(*hostFile, int32, addr) result { return EINVAL }

// hostIoctl passes any character device for a terminal, so that output to one is line buffered.
func (t *thread) hostIoctl(f *hostFile, request bits, arg addr) result {
	const TCGETS, termiosSize = 0x5401, 36
	if request != TCGETS || f.kind&fs.ModeCharDevice == 0 {
		return ENOTTY
	}
	return t.store(arg, [termiosSize]byte{})
}

func hostOpenFlags(flags bits) int                  { return when(flags&O_DSYNC != 0, os.O_SYNC) }
func hostStat(info fs.FileInfo) stat                { return portableStat(info) }
func hostLocator(int) (string, bool)                { return "", false }
func exposesMemory(*os.File) bool                   { return false }
func hostRename(from, to string) error              { return os.Rename(from, to) }
func hostLinkFollowing(from, to string) error       { return os.Link(from, to) }
func hostMemoryFile(string, bits) (*os.File, error) { return nil, ENOSYS }
func hostDuplicate(int) (*os.File, error)           { return nil, errors.ErrUnsupported }
func hostPipe() (r, w *os.File, err error)          { return os.Pipe() }
func hostInherited(bool) map[int]*os.File           { return nil }

// hostPoller is never made.
type hostPoller struct{}

func newHostPoller() *hostPoller                           { return nil }
func (*hostPoller) watch(*hostFile, *sleeper, events) bool { return false }
func (*hostPoller) awaited() bool                          { return false }
func (*hostPoller) drop(int)                               {}
func (*hostPoller) wait(time.Duration)                     {}
func (*hostPoller) ring()                                  {}
func (*hostPoller) close()                                 {}

func hostPoll(fds []pollfd) {
	for i := range fds {
		fds[i].Revents = fds[i].Events & uint16(POLLIN|POLLOUT)
	}
}

func hostSleep(time.Duration) bool { return false }

func hostWaitsOnTwo() bool                                      { return false }
func hostFutexWake(*atomic.Uint32, uint32, int32) result        { return 0 }
func hostFutexWait(*atomic.Uint32, uint32, *atomic.Uint32) bool { return false }
func hostProcessorTime() (time.Duration, bool)                  { return 0, false }
func hostUptime(int32) time.Duration                            { return simulatedUptime }

func (f *hostFile) sealed() bool              { return false }
func hostAdvise([]byte, int32) result         { return EINVAL }
func hostSync([]byte, bits) result            { return EINVAL }
func hostLockPages([]byte, bool, bits) result { return EPERM }
func hostResident(_, _ []byte) bool           { return false }
func hostResidentBytes() uint64               { return math.MaxUint64 }

// There are no stand-ins, and the guest is never the host's user.
type (
	standIns     struct{}
	standIn      struct{}
	hostLockWait struct{}
)

func standInsAvailable() bool                         { return false }
func drawHostID() (id int32, drawn bool)              { return 0, false }
func (*standIns) close()                              {}
func (*standIns) stranded() bool                      { return false }
func (*Process) leaveOriginal() bool                  { return false }
func (*Process) endOriginal(int, Signal)              {}
func (*thread) giveStandIn(*group, bool) result       { return ok }
func (*Process) heedHost(*group)                      {}
func (*Process) askHowItEnded(*group)                 {}
func (*Process) stopOnHost(*group, Signal)            {}
func (*group) continueOnHost()                        {}
func (*group) hostParent() result                     { return ESRCH }
func (*group) hostPrctl(int32, addr) result           { return EINVAL }
func (*thread) becomeProgram(string, program) result  { return ENOSYS }
func (*thread) signalOutside(int32, siginfo) result   { return ESRCH }
func (*thread) inheritFromHost()                      {}
func hostCapabilities(int32) (capData, result)        { return capData{}, ESRCH }
func hostBoundingSet() capset                         { return 0 }
func hostCredentials() credentials                    { return credentials{} }
func assumeAccess(_, _ *credentials) (restore func()) { return func() {} }
func hostLimits() (limits [rlimitCount]rlimit)        { return limits }
func hostPriority(int32) result                       { return ESRCH }
func setHostPriority(_, _ int32) result               { return ESRCH }
func (*Process) showBackgroundActions(*group)         {}
func hostRaise(Signal)                                {}
func releaseStream(int)                               {}

func (f *hostFile) allocate(bits, int64, int64) result                      { return EOPNOTSUPP }
func (f *hostFile) advise(int64, int64, int32) result                       { return EINVAL }
func hostRenameWith(_, _ string, _ bits) error                              { return EINVAL }
func hostAccess(string, bits, bits) result                                  { return EINVAL }
func hostSetTimes(string, bool, [2]timespec) error                          { return EINVAL }
func hostSplice(_ *hostFile, _ *int64, _ *hostFile, _ *int64, _ int) result { return EINVAL }
func hostTee(_, _ *hostFile, _ int) result                                  { return EINVAL }
func (*thread) openTerminal(bits) result                                    { return ENXIO }
func (*thread) acquireTerminal(*hostFile)                                   {}
func (*thread) writeTerminal(f *hostFile, b []byte) result                  { return f.write(b) }
func (*thread) readTerminal(f *hostFile, b []byte) result                   { return f.read(b) }

func (*Process) lockInStandIn(int, lock) (r result, tried bool) { return ok, false }
func (*thread) writeSocket(f *hostFile, b []byte) result        { return f.write(b) }

func (*Process) lockOwner(lock) *standIn                              { return nil }
func (*standIn) lockCommand(*hostFile, uintptr, lock) (flock, result) { return flock{}, ENOLCK }
func (*standIn) unlockFile(fileID)                                    {}
func (*thread) waitOnHost(lockWait) *hostLockWait                     { return nil }
func (*hostLockWait) Over() bool                                      { return true }
func (*hostLockWait) end() result                                     { return EINTR }

func hostScheduling(int32) (policy result, level int32) { return ESRCH, 0 }
