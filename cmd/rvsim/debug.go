package main

import (
	"context"
	"fmt"
	"net"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rvsim/rvsim/sim"
	"github.com/rvsim/rvsim/sim/gdb"
)

// debugProgram waits for a debugger at the address in --gdb, and lets it run the program.
func debugProgram(c *cli.Context, m *sim.Machine) (sim.Result, error) {
	conn, err := awaitDebugger(c)
	if err != nil {
		return sim.Result{}, fmt.Errorf("--gdb: %w", err)
	}
	defer conn.Close()
	return gdb.Serve(c.Context, m, conn, maxInsts(c))
}

// awaitDebugger listens on loopback unless a host is named, as whoever connects can do anything.
func awaitDebugger(c *cli.Context) (net.Conn, error) {
	address := c.String("gdb")
	if port := strings.TrimPrefix(address, ":"); !strings.Contains(port, ":") {
		address = "127.0.0.1:" + port
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	defer context.AfterFunc(c.Context, func() { listener.Close() })()
	fmt.Fprintf(c.App.ErrWriter, "rvsim: waiting for the debugger: target remote %s\n", listener.Addr())
	return listener.Accept()
}
