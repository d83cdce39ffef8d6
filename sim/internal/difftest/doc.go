// Package difftest holds only tests. They run random instructions from random states on the
// interpreter, the translator and QEMU, and compare all the state that results.
//
// A long run:
//
//	go test ./sim/internal/difftest -cases 1000000 -seed 7 -timeout 0
package difftest
