//go:build !linux

package mem

func untouched([]byte) (test func(page int) bool, done func()) { return never, func() {} }
