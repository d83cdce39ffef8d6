package playground

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/rvsim/rvsim/compiler"
)

// order is what the server sends a worker.
type order struct {
	Route string
	Job   *job
	Time  time.Duration // after which a run is to stop
}

// reply is what a worker sends back.
type reply struct {
	Answer json.RawMessage
	Spent  bool // the job is still going, so the worker can take no other
}

// task does a job. Its error is the program's fault, and is shown beside the editor.
type task func(context.Context, *compiler.Compiler, *job) (answer, error)

// tasks returns what is done under each route of /api/.
func tasks() map[string]task {
	return map[string]task{"run": run, "compile": compile, "check": checkPortability}
}

// Work is the whole life of a worker process. It does the jobs that the server sends to its
// standard input, until that ends.
func Work(stdin io.Reader, stdout io.Writer) error {
	return work(stdin, stdout, tasks())
}

func work(stdin io.Reader, stdout io.Writer, tasks map[string]task) error {
	debug.SetMemoryLimit(maxHeap * 3 / 4) // so that garbage is not held against a job
	orders := readOrders(stdin)
	var cc compiler.Compiler
	for o := range orders {
		done := make(chan answer, 1)
		go func() { done <- o.do(tasks[o.Route], &cc) }()
		a, finished := supervise(done, orders)
		text, err := json.Marshal(a)
		if err != nil {
			return err
		}
		if err := json.NewEncoder(stdout).Encode(reply{Answer: text, Spent: !finished}); err != nil || !finished {
			return err
		}
	}
	return nil
}

func readOrders(stdin io.Reader) <-chan order {
	orders := make(chan order)
	go func() {
		defer close(orders)
		for in := json.NewDecoder(stdin); ; {
			var o order
			if in.Decode(&o) != nil {
				return
			}
			orders <- o
		}
	}()
	return orders
}

func (o order) do(t task, cc *compiler.Compiler) answer {
	ctx, cancel := context.WithTimeout(context.Background(), o.Time)
	defer cancel()
	a, err := t(ctx, cc, o.Job)
	if err != nil {
		return failure(err)
	}
	return a
}

// supervise waits for a job to finish, unless it outgrows maxHeap or the server goes away.
func supervise(done <-chan answer, orders <-chan order) (a answer, finished bool) {
	for tick := time.Tick(10 * time.Millisecond); ; {
		select {
		case a := <-done:
			return a, true
		case <-orders: // none is sent during a job, so they have ended
			return answer{}, false
		case <-tick:
			if heldMemory() > maxHeap {
				return failure(fmt.Errorf("building this takes more memory than the playground's limit of %d MiB", maxHeap>>20)), false
			}
		}
	}
}

// heldMemory returns the bytes that [debug.SetMemoryLimit] counts. A guest's are not among them.
func heldMemory() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() - samples[1].Value.Uint64()
}
