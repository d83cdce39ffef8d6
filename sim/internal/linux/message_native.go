//go:build linux && (amd64 || arm64 || riscv64)

package linux

import (
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// msghdr is struct user_msghdr.
type msghdr struct {
	Name        addr
	NameSize, _ uint32
	Iov         addr
	IovCount    uint64
	Control     addr
	ControlSize uint64
	Flags, _    uint32
}

// message is what goes with the data of a transfer on a socket.
type message struct {
	address, control []byte
	flags            int32
}

const maxControlSize = 4096

// transfer calls the host's sendmsg or recvmsg, and trims m to what it used.
func (t *thread) transfer(s socketFile, number uintptr, data []byte, m *message, flags bits) result {
	vec := unix.Iovec{Base: unsafe.SliceData(data), Len: uint64(len(data))}
	header := unix.Msghdr{
		Name: unsafe.SliceData(m.address), Namelen: uint32(len(m.address)), Iov: &vec, Iovlen: 1,
		Control: unsafe.SliceData(m.control), Controllen: uint64(len(m.control)),
	}
	flags |= unix.MSG_DONTWAIT
	var r result
	if number == unix.SYS_SENDMSG && (s.namesSender() || len(m.control) > 0) {
		r = t.onSocket(s.hostFile, number, uintptr(s.fd), uintptr(unsafe.Pointer(&header)), uintptr(flags))
	} else {
		r = hostSyscall(number, uintptr(s.fd), uintptr(unsafe.Pointer(&header)), uintptr(flags))
	}
	if r >= 0 {
		m.address = m.address[:min(int(header.Namelen), len(m.address))]
		m.control, m.flags = m.control[:header.Controllen], header.Flags
	}
	return r
}

func (t *thread) loadMessage(at addr) (header msghdr, vecs []iovec, r result) {
	r = t.load(at, &header)
	if r == ok {
		vecs, r = t.loadIovecs(header.Iov, header.IovCount)
	}
	return header, vecs, r
}

func (t *thread) sendto(fd int32, buf input, n uint64, flags bits, to addr, toSize uint32) result {
	return t.sendMessage(fd, []iovec{{addr(buf), n}}, msghdr{Name: to, NameSize: toSize}, flags)
}

func (t *thread) sendmsg(fd int32, at addr, flags bits) result {
	header, vecs, r := t.loadMessage(at)
	if r < 0 {
		return r
	}
	return t.sendMessage(fd, vecs, header, flags)
}

func (t *thread) sendMessage(fd int32, vecs []iovec, header msghdr, flags bits) result {
	return t.withSocket(fd, func(s socketFile) (r result) {
		var m message
		if header.Name != 0 && header.NameSize != 0 {
			m.address, r = t.loadAddress(header.Name, header.NameSize)
			if r < 0 {
				return r
			}
		}
		const passed = unix.MSG_OOB | unix.MSG_DONTROUTE | unix.MSG_EOR | unix.MSG_MORE | unix.MSG_CONFIRM
		hostFlags := flags&passed | unix.MSG_NOSIGNAL
		return t.writeAll(s.open, vecs, flags&unix.MSG_DONTWAIT != 0, func(data []byte) (r result) {
			m.control, r = t.loadControl(header)
			if r < 0 {
				return r
			}
			r = t.transfer(s, unix.SYS_SENDMSG, data, &m, hostFlags)
			if r > 0 {
				header.ControlSize = 0
			}
			if flags&unix.MSG_NOSIGNAL != 0 {
				return r
			}
			return t.signalIfBroken(r)
		})
	})
}

// loadControl reads control messages, with the host's descriptors in place of the guest's.
func (t *thread) loadControl(header msghdr) ([]byte, result) {
	if header.ControlSize > maxControlSize {
		return nil, EINVAL
	}
	given := make([]byte, header.ControlSize)
	if r := t.load(header.Control, given); r < 0 {
		return nil, r
	}
	// Only what was parsed goes to the host, which might otherwise find a message that was missed.
	var control []byte
	messages, err := unix.ParseSocketControlMessage(given)
	for _, m := range messages {
		at := len(control)
		control = append(appendStruct(control, m.Header), m.Data...)
		for _, fd := range rights(m.Header, control[at+unix.SizeofCmsghdr:]) {
			if open := t.group.fds.get(int(*fd)); open != nil && t.p.files.whole {
				_ = t.p.shareCounter(open) // or it is refused
			}
			f, r := fileAs[*hostFile](t, *fd, EINVAL)
			switch {
			case r == EBADF:
				return nil, r
			case r < 0 || !t.p.files.whole:
				return nil, t.p.refuse(EPERM, "passing a descriptor through a socket")
			}
			*fd, f.lent = int32(f.fd), true
		}
		control = append(control, make([]byte, -len(control)&7)...)
	}
	return control, failure(err)
}

// rights returns the descriptors in a control message.
func rights(header unix.Cmsghdr, data []byte) (fds []*int32) {
	for ; header.Level == unix.SOL_SOCKET && header.Type == unix.SCM_RIGHTS && len(data) >= 4; data = data[4:] {
		fds = append(fds, (*int32)(unsafe.Pointer(&data[0])))
	}
	return fds
}

// adoptRights gives the guest the descriptors that have arrived, and renumbers them in control.
func (t *thread) adoptRights(control []byte, flags bits) {
	messages, _ := unix.ParseSocketControlMessage(control) // the host wrote them
	for _, m := range messages {
		for _, fd := range rights(m.Header, m.Data) {
			f := t.p.adopt(os.NewFile(uintptr(*fd), "received"), target{})
			f.lent = true
			*fd = int32(max(-1, t.install(f, f.accessFlags()|when(flags&unix.MSG_CMSG_CLOEXEC != 0, bits(O_CLOEXEC)))))
		}
	}
}

func (t *thread) recvfrom(fd int32, buf addr, n uint64, flags bits, from, sizeAt addr) result {
	return t.receiveMessage(fd, []iovec{{buf, n}}, 0, flags, func(m message) result {
		return t.storeSized(from, sizeAt, m.address)
	})
}

func (t *thread) recvmsg(fd int32, at addr, flags bits) result {
	header, vecs, r := t.loadMessage(at)
	if r < 0 {
		return r
	}
	room := when(t.p.files.whole, min(header.ControlSize, maxControlSize))
	return t.receiveMessage(fd, vecs, room, flags, func(m message) result {
		t.adoptRights(m.control, flags)
		r := t.storeOptional(header.Name, m.address[:min(len(m.address), int(header.NameSize))])
		header.NameSize, header.ControlSize = uint32(len(m.address)), uint64(len(m.control))
		header.Flags = uint32(m.flags) &^ unix.MSG_CMSG_CLOEXEC
		return min(r, t.store(header.Control, m.control), t.store(at, header))
	})
}

func (t *thread) receiveMessage(
	fd int32,
	vecs []iovec,
	controlSize uint64,
	flags bits,
	report func(message) result,
) result {
	return t.withSocket(fd, func(s socketFile) result {
		var done, size result
		for _, v := range vecs {
			size += result(v.Len)
		}
		kind, _ := unix.GetsockoptInt(s.fd, unix.SOL_SOCKET, unix.SO_TYPE) // if this fails, so does the transfer
		waitAll := flags&(unix.MSG_WAITALL|unix.MSG_PEEK|unix.MSG_DONTWAIT) == unix.MSG_WAITALL &&
			kind == unix.SOCK_STREAM && s.open.flags&O_NONBLOCK == 0
		hostFlags := flags&(unix.MSG_OOB|unix.MSG_PEEK|unix.MSG_TRUNC|unix.MSG_ERRQUEUE) | unix.MSG_CMSG_CLOEXEC
		return t.awaitInput(s.open, flags&(unix.MSG_DONTWAIT|unix.MSG_ERRQUEUE) != 0, &done, func() result {
			m := message{address: make([]byte, maxAddressSize), control: make([]byte, controlSize)}
			receive := func(data []byte) result { return t.transfer(s, unix.SYS_RECVMSG, data, &m, hostFlags) }
			r := t.scatter(vecs, uint64(done), receive)
			if r < 0 {
				return r
			}
			// Each part is reported, as a signal or the timeout may make it the last.
			if failed := report(m); failed < 0 {
				return failed
			}
			done += r
			if waitAll && r > 0 && done < size && len(m.control) == 0 {
				t.wake() // more may be there already
				return EAGAIN
			}
			return done
		})
	})
}

func (t *thread) sendmmsg(fd int32, at addr, n uint32, flags bits) result {
	return t.manyMessages(fd, at, n, flags, POLLOUT, 0, t.sendmsg)
}

func (t *thread) recvmmsg(fd int32, at addr, n uint32, flags bits, timeout addr) result {
	deadline, r := t.loadDeadline(CLOCK_MONOTONIC, false, timeout)
	if r < 0 {
		return r
	}
	return t.manyMessages(fd, at, n, flags, POLLIN, deadline, t.recvmsg)
}

// manyMessages makes a transfer for each struct mmsghdr. As in Linux, the deadline is looked at only
// after each.
func (t *thread) manyMessages(
	fd int32, at addr, n uint32, flags bits, want events, deadline time.Duration, one func(int32, addr, bits) result,
) result {
	const headerSize, entrySize, UIO_MAXIOV = 56, 64, 1024
	return t.withSocket(fd, func(s socketFile) result {
		var done result
		try := func() result {
			for done < result(min(n, UIO_MAXIOV)) && (done == 0 || deadline == 0 || t.p.clock.now() < deadline) {
				entry := at + addr(done)*entrySize
				r := t.withoutWaiting(func() result { return one(fd, entry, flags|unix.MSG_DONTWAIT) })
				if r == EAGAIN {
					enough := flags&unix.MSG_WAITFORONE != 0 && done > 0
					return t.stalled(s.open, want, enough || flags&unix.MSG_DONTWAIT != 0)
				}
				if r := r.onSuccess(t.store(entry+headerSize, uint32(max(r, 0)))); r < 0 {
					return r
				}
				done++
			}
			return done
		}
		return t.block(wait{try: try, file: s.open, moved: &done, deadline: s.open.deadline(want), expired: EAGAIN})
	})
}
