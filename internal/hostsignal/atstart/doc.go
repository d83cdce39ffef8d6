// Package atstart records which signals the process was started with ignored and blocked, before Go's run
// time replaces that. Only a command may import it, for that effect.
//
// With cgo, a constructor in C runs so early. Without it, only the function at _cgo_init does, which the run time
// calls if another package has filled it in. That is meant for runtime/cgo, so it is not used under a version of
// Go whose start-up code (rt0_go) has not been read with it in mind.
package atstart
