//go:build unix

package main

import (
	"os"
	"syscall"
)

// guestSignals returns the signals that are meant for the guest when rvsim receives them.
func guestSignals() []os.Signal {
	return []os.Signal{
		syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGABRT, syscall.SIGUSR1, syscall.SIGUSR2,
		syscall.SIGALRM, syscall.SIGTERM, syscall.SIGWINCH,
	}
}
