//go:build unix

package linux

import (
	"bytes"
	"fmt"
	"os"
	"sync"
	"syscall"
)

// hostUmask changes the mask to read it only if it must, since other goroutines could notice.
func hostUmask() uint32 {
	status, _ := os.ReadFile("/proc/self/status")
	_, rest, _ := bytes.Cut(status, []byte("\nUmask:"))
	var mask uint32
	if _, err := fmt.Sscanf(string(rest), "%o", &mask); err != nil {
		mask = uint32(syscall.Umask(0o077))
		syscall.Umask(int(mask))
	}
	return mask
}

var changingUmask sync.Mutex

// withUmask calls start under a mask, for the program that it starts to inherit.
func withUmask(mask uint32, start func() error) error {
	changingUmask.Lock()
	defer changingUmask.Unlock()
	if mask != hostUmask() {
		defer syscall.Umask(syscall.Umask(int(mask)))
	}
	return start()
}
