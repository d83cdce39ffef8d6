//go:build !unix

package linux

func hostUmask() uint32 { return defaultUmask }

func withUmask(_ uint32, start func() error) error { return start() }
