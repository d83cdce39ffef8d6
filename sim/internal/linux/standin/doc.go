// Package standin gives a guest's process a process of the host's to stand for it, on Linux.
//
// A stand-in runs no code of the guest's and none of Go's. It shares rvsim's memory and descriptors,
// so it costs about as much as a thread, and it follows scripts of system calls in that memory.
// Through it a guest's process has a real id, parent, group, session and terminal, hears the signals that
// others send there, owns record locks, and can become a program of the host with all of them kept.
//
// The process that has Go's threads is the machine. At first that is the one that rvsim was started as;
// see Leave for how that one becomes a stand-in too.
package standin
