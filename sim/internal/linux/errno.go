package linux

import (
	"errors"
	"io/fs"
	"strconv"
	"syscall"
)

// result is what a system call returns: a value, or a negated errno.
type result int64

const ok result = 0

// Results that never reach the guest.
const (
	pending  result = -4096 - iota // the thread is parked
	restart                        // the call is to be made again after a signal
	noResult                       // the call has set the registers itself, or ended the thread
)

// The errors, from asm-generic/errno.h.
const (
	EPERM        result = -1
	ENOENT       result = -2
	ESRCH        result = -3
	EINTR        result = -4
	EIO          result = -5
	ENXIO        result = -6
	E2BIG        result = -7
	ENOEXEC      result = -8
	EBADF        result = -9
	ECHILD       result = -10
	EAGAIN       result = -11
	ENOMEM       result = -12
	EACCES       result = -13
	EFAULT       result = -14
	EBUSY        result = -16
	EEXIST       result = -17
	EXDEV        result = -18
	ENODEV       result = -19
	ENOTDIR      result = -20
	EISDIR       result = -21
	EINVAL       result = -22
	ENFILE       result = -23
	EMFILE       result = -24
	ENOTTY       result = -25
	ETXTBSY      result = -26
	EFBIG        result = -27
	ENOSPC       result = -28
	ESPIPE       result = -29
	EROFS        result = -30
	EMLINK       result = -31
	EPIPE        result = -32
	ERANGE       result = -34
	EDEADLK      result = -35
	ENAMETOOLONG result = -36
	ENOSYS       result = -38
	ENOTEMPTY    result = -39
	ELOOP        result = -40
	EOVERFLOW    result = -75
	ELIBBAD      result = -80
	ENOTSOCK     result = -88
	EMSGSIZE     result = -90
	EOPNOTSUPP   result = -95
	EAFNOSUPPORT result = -97
	EADDRINUSE   result = -98
	ECONNRESET   result = -104
	ENOTCONN     result = -107
	ETIMEDOUT    result = -110
	ECONNREFUSED result = -111
	EINPROGRESS  result = -115
)

// errnos gives each error's name and its number on the host.
var errnos = map[result]struct {
	name string
	host syscall.Errno
}{
	EPERM:        {"EPERM", syscall.EPERM},
	ENOENT:       {"ENOENT", syscall.ENOENT},
	ESRCH:        {"ESRCH", syscall.ESRCH},
	EINTR:        {"EINTR", syscall.EINTR},
	EIO:          {"EIO", syscall.EIO},
	ENXIO:        {"ENXIO", syscall.ENXIO},
	E2BIG:        {"E2BIG", syscall.E2BIG},
	ENOEXEC:      {"ENOEXEC", syscall.ENOEXEC},
	EBADF:        {"EBADF", syscall.EBADF},
	ECHILD:       {"ECHILD", syscall.ECHILD},
	EAGAIN:       {"EAGAIN", syscall.EAGAIN},
	ENOMEM:       {"ENOMEM", syscall.ENOMEM},
	EACCES:       {"EACCES", syscall.EACCES},
	EFAULT:       {"EFAULT", syscall.EFAULT},
	EBUSY:        {"EBUSY", syscall.EBUSY},
	EEXIST:       {"EEXIST", syscall.EEXIST},
	EXDEV:        {"EXDEV", syscall.EXDEV},
	ENODEV:       {"ENODEV", syscall.ENODEV},
	ENOTDIR:      {"ENOTDIR", syscall.ENOTDIR},
	EISDIR:       {"EISDIR", syscall.EISDIR},
	EINVAL:       {"EINVAL", syscall.EINVAL},
	ENFILE:       {"ENFILE", syscall.ENFILE},
	EMFILE:       {"EMFILE", syscall.EMFILE},
	ENOTTY:       {"ENOTTY", syscall.ENOTTY},
	ETXTBSY:      {"ETXTBSY", syscall.ETXTBSY},
	EFBIG:        {"EFBIG", syscall.EFBIG},
	ENOSPC:       {"ENOSPC", syscall.ENOSPC},
	ESPIPE:       {"ESPIPE", syscall.ESPIPE},
	EROFS:        {"EROFS", syscall.EROFS},
	EMLINK:       {"EMLINK", syscall.EMLINK},
	EPIPE:        {"EPIPE", syscall.EPIPE},
	ERANGE:       {"ERANGE", syscall.ERANGE},
	EDEADLK:      {"EDEADLK", syscall.EDEADLK},
	ENAMETOOLONG: {"ENAMETOOLONG", syscall.ENAMETOOLONG},
	ENOSYS:       {"ENOSYS", syscall.ENOSYS},
	ENOTEMPTY:    {"ENOTEMPTY", syscall.ENOTEMPTY},
	ELOOP:        {"ELOOP", syscall.ELOOP},
	EOVERFLOW:    {"EOVERFLOW", syscall.EOVERFLOW},
	ELIBBAD:      {name: "ELIBBAD"},
	ENOTSOCK:     {"ENOTSOCK", syscall.ENOTSOCK},
	EMSGSIZE:     {"EMSGSIZE", syscall.EMSGSIZE},
	EOPNOTSUPP:   {"EOPNOTSUPP", syscall.EOPNOTSUPP},
	EAFNOSUPPORT: {"EAFNOSUPPORT", syscall.EAFNOSUPPORT},
	EADDRINUSE:   {"EADDRINUSE", syscall.EADDRINUSE},
	ECONNRESET:   {"ECONNRESET", syscall.ECONNRESET},
	ENOTCONN:     {"ENOTCONN", syscall.ENOTCONN},
	ETIMEDOUT:    {"ETIMEDOUT", syscall.ETIMEDOUT},
	ECONNREFUSED: {"ECONNREFUSED", syscall.ECONNREFUSED},
	EINPROGRESS:  {"EINPROGRESS", syscall.EINPROGRESS},
}

// Error lets a result travel as an error, for failure to recover.
func (r result) Error() string {
	if e, known := errnos[r]; known {
		return e.name
	}
	return "errno " + strconv.Itoa(int(-r))
}

// failure translates an error of the host, or nil.
func failure(err error) result {
	if err == nil {
		return ok
	}
	if r, is := errors.AsType[result](err); is {
		return r
	}
	number, fromHost := errors.AsType[syscall.Errno](err)
	if fromHost && nativeHost {
		return -result(number)
	}
	switch {
	case number == syscall.EPERM, number == syscall.ENOTEMPTY, number == syscall.ENOTDIR:
		// The classes below would swallow these.
	case errors.Is(err, fs.ErrNotExist):
		return ENOENT
	case errors.Is(err, fs.ErrExist):
		return EEXIST
	case errors.Is(err, fs.ErrPermission):
		return EACCES
	}
	for r, e := range errnos {
		if fromHost && e.host == number {
			return r
		}
	}
	if _, aboutPath := errors.AsType[*fs.PathError](err); aboutPath {
		return EACCES // such as a path that leaves an os.Root
	}
	return EIO
}

// Errno returns the guest's number for an error of the host.
func Errno(err error) int { return int(-failure(err)) }

// count translates the outcome of a transfer on the host.
func count(n int, err error) result {
	if n > 0 {
		return result(n)
	}
	return failure(err)
}

func (r result) asError() error {
	if r < 0 {
		return r
	}
	return nil
}

// onSuccess returns value unless r is an error.
func (r result) onSuccess(value result) result {
	if r < 0 {
		return r
	}
	return value
}
