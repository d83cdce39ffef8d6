package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/rvsim/rvsim/cmd/rvsim/internal/playground"
)

func serveCommand() *cli.Command {
	return &cli.Command{
		Name:  "serve",
		Usage: "serve the playground: an editor, the lanes step by step, and the compiler's decisions",
		Description: "It works offline. Programs get no files, processes or network, and run under limits.\n\n" +
			"Example: rvsim serve --addr localhost:9000",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "addr", Value: "127.0.0.1:8420", Usage: "listen at `HOST:PORT`; no HOST means loopback, and port 0 any free one"},
			&cli.BoolFlag{Name: "worker", Hidden: true}, // how the server starts its own processes
		},
		Action: serve,
	}
}

func serve(c *cli.Context) error {
	if c.Bool("worker") {
		return playground.Work(c.App.Reader, c.App.Writer)
	}
	if c.Args().Present() {
		return errors.New("serve takes no arguments; give a port with --addr, and choose or paste a program in the page")
	}
	addr := c.String("addr")
	if _, err := strconv.Atoi(addr); err == nil { // a port alone, as --gdb takes
		addr = ":" + addr
	}
	host, port, err := net.SplitHostPort(addr)
	if err != nil {
		return fmt.Errorf("--addr: %w", err)
	}
	if host == "" {
		host = "127.0.0.1"
	}
	handler, err := newPlayground(c, host)
	if err != nil {
		return err
	}
	defer handler.Close()
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return fmt.Errorf("--addr: %w", err)
	}
	if !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
		fmt.Fprintln(c.App.ErrWriter, "rvsim: this is not loopback, so anyone who can reach it can use the playground")
	}
	fmt.Fprintf(c.App.Writer, "The playground is at http://%v/\n", listener.Addr())
	server := &http.Server{Handler: handler, ReadTimeout: time.Minute, WriteTimeout: time.Minute}
	defer context.AfterFunc(c.Context, func() { server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func newPlayground(c *cli.Context, host string) (*playground.Server, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return playground.New(host, func() *exec.Cmd {
		cmd := exec.Command(self, "serve", "--worker")
		cmd.Stderr = c.App.ErrWriter
		return cmd
	})
}
