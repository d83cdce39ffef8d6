package linux

import (
	"io"
	"slices"
)

// linger keeps a closed file open on the host for as long as it has record locks, if it has any.
func (f *hostFile) linger() bool {
	locked := f.p.locked[f.id]
	if locked == nil || !f.p.sharesLocks() {
		return false
	}
	for _, request := range unlockingAll(nil) {
		// It belongs to the descriptor, and would have gone with it unless another process has that too.
		if hostDecides(request) && !f.lent {
			_ = f.setHostLock(request)
		}
	}
	kept := *f
	locked.lingering = append(locked.lingering, &kept)
	return true
}

// reopenLingering returns a lingering descriptor that can serve for an open, or nil. Without it, a
// lock that is held for long would let them pile up.
func (p *Process) reopenLingering(at target, flags bits) *hostFile {
	if len(p.locked) == 0 || flags&(O_TRUNC|O_EXCL) != 0 {
		return nil
	}
	st, _ := toStat(at.fs.Stat(at.name))
	locked := p.locked[st.id()]
	if locked == nil {
		return nil
	}
	i := slices.IndexFunc(locked.lingering, func(f *hostFile) bool { return f.openedWith == flags && !f.lent })
	if i < 0 {
		return nil
	}
	f := locked.lingering[i]
	locked.lingering = slices.Delete(locked.lingering, i, i+1)
	_ = f.seek(0, io.SeekStart)
	_ = f.setFlags(O_APPEND, flags)
	f.at = at
	return f
}
