package upstream

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolpipe/toolpipe/adapter/mcpsdk/internal/wire"
	"github.com/toolpipe/toolpipe/errors/redact"
	"github.com/toolpipe/toolpipe/executor/process"
)

// ExitError is the end of a server's process.
type ExitError struct {
	Status string // such as "exit status 1"
	Stderr string // its last lines, not redacted
}

func (e *ExitError) Error() string {
	if e.Stderr == "" {
		return e.Status
	}
	return e.Status + "; its stderr ends:\n" + e.Stderr
}

// command is a server on stdio.
type command struct {
	first    atomic.Pointer[exec.Cmd] // the user's own, which can start only once
	template *exec.Cmd
	patience time.Duration // for each step of a polite end
	limit    int
	pipe     func(*os.File) io.ReadWriter
	secrets  []string
	log      sync.Mutex // stderr and stray lines of stdout go to one writer
}

func newCommand(t *mcp.CommandTransport, limit int, pipe func(*os.File) io.ReadWriter) *command {
	c := &command{template: clone(t.Command), patience: cmp.Or(t.TerminateDuration, 5*time.Second), limit: limit, pipe: pipe}
	c.first.Store(t.Command)
	c.secrets = redact.InCommand(t.Command.Environ(), t.Command.Args)
	return c
}

func clone(c *exec.Cmd) *exec.Cmd {
	next := &exec.Cmd{Path: c.Path, Args: c.Args, Env: c.Env, Dir: c.Dir, Err: c.Err, Stderr: c.Stderr, ExtraFiles: c.ExtraFiles}
	if c.SysProcAttr != nil {
		next.SysProcAttr = new(*c.SysProcAttr)
	}
	return next
}

func (c *command) Secrets() []string { return c.secrets }

// running is one life of a command.
type running struct {
	*queue
	*command
	cmd                   *exec.Cmd
	group                 *process.Group
	stdin, stdout, stderr *os.File
	writer                io.Writer // to stdin
	closing, killing      context.Context
	close, kill           context.CancelFunc
	tail                  []byte
}

func (r *running) Close() { r.close() }
func (r *running) Kill()  { r.kill() }

// Dial uses pipes of its own, as those of os/exec either wait for every descendant or drop output.
func (c *command) Dial(_ context.Context, events Events) (Conn, error) {
	r := &running{queue: newQueue(), command: c, cmd: cmp.Or(c.first.Swap(nil), clone(c.template))}
	var theirs [3]*os.File
	var errs [3]error
	theirs[0], r.stdin, errs[0] = os.Pipe()
	r.stdout, theirs[1], errs[1] = os.Pipe()
	r.stderr, theirs[2], errs[2] = os.Pipe()
	defer closeAll(theirs[:]...)
	err := errors.Join(errs[:]...)
	if err == nil {
		r.cmd.Stdin, r.cmd.Stdout, r.cmd.Stderr = theirs[0], theirs[1], theirs[2]
		r.group, err = process.StartGroup(r.cmd)
	}
	if err != nil {
		closeAll(r.stdin, r.stdout, r.stderr)
		return nil, err
	}
	r.writer = c.pipe(r.stdin)
	if w, ok := r.writer.(interface{ TryWrite([]byte) bool }); ok {
		r.shortCut = func(o *Outgoing) bool { return w.TryWrite(wire.Line(o.Message)) }
	}
	r.closing, r.close = context.WithCancel(context.Background())
	r.killing, r.kill = context.WithCancel(context.Background())
	go func() { events.Closed(r.supervise(events)) }()
	return r, nil
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close()
	}
}

// lastWords is how long a process that has closed a pipe gets to exit, so that its own status is
// reported, and how long its pipes are read after that. A daemon that it left may hold them open.
const lastWords = 500 * time.Millisecond

// supervise returns when the process and its children have ended, and their output has been read.
func (r *running) supervise(events Events) error {
	exited := spawn(func() { _ = r.cmd.Wait() }) // ProcessState has the status
	written := spawn(r.write)
	read := spawn(func() { r.read(events) })
	logged := spawn(r.readStderr)

	select {
	case <-exited:
	case <-r.killing.Done():
	case <-read:
		await(exited, lastWords)
	case <-written:
		await(exited, lastWords)
	case <-r.closing.Done():
		r.end()
		if !await(exited, r.patience) {
			r.group.Terminate()
			await(exited, r.patience)
		}
	}
	r.group.Kill()
	<-exited
	r.end()
	await(read, lastWords)
	await(logged, lastWords)
	closeAll(r.stdin, r.stdout, r.stderr)
	<-written
	<-read
	<-logged
	return &ExitError{r.cmd.ProcessState.String(), r.lastLines()}
}

func (r *running) write() {
	defer closeAll(r.stdin)
	_ = r.drain(func(o *Outgoing) error {
		line := wire.Line(o.Message)
		n, err := r.writer.Write(line)
		if n < len(line)-1 { // a part of a message is no message
			o.sent.Store(false)
		}
		return err
	})
}

func (r *running) read(events Events) {
	lines := wire.NewReader(r.pipe(r.stdout))
	for {
		frame, err := wire.ReadLine(lines, r.limit)
		if err != nil {
			return
		}
		messages, _ := frame.Messages()
		for _, m := range messages {
			events.Received(m, nil)
		}
		if text := bytes.TrimSpace(frame.Text()); len(messages) == 0 && len(text) > 0 {
			r.note(cmp.Or[io.Writer](r.template.Stderr, os.Stderr), fmt.Appendf(nil, "%s\n", text))
		}
	}
}

func (r *running) readStderr() {
	buffer := make([]byte, 8<<10)
	for {
		n, err := r.stderr.Read(buffer)
		if err != nil {
			return
		}
		r.note(cmp.Or(r.template.Stderr, io.Discard), buffer[:n])
	}
}

const maxTail = 8 << 10

// note passes on what the server printed, and keeps the end of it.
func (r *running) note(w io.Writer, text []byte) {
	r.log.Lock()
	defer r.log.Unlock()
	_, _ = w.Write(text) // a log that nobody reads is no reason to stop the server
	r.tail = append(r.tail, text[max(0, len(text)-maxTail):]...)
	r.tail = slices.Delete(r.tail, 0, max(0, len(r.tail)-maxTail))
}

// lastLines leaves out a first line that was cut, since the rest of a secret is not recognised.
func (r *running) lastLines() string {
	tail := r.tail
	if len(tail) == maxTail {
		cut := bytes.IndexByte(bytes.TrimSpace(tail), '\n')
		if cut < 0 {
			cut = maxTail / 2
		}
		tail = tail[cut:]
	}
	return string(bytes.TrimSpace(tail))
}

// spawn runs job beside its caller, and closes the channel when it is done.
func spawn(job func()) <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		job()
	}()
	return done
}

// await reports whether done was closed within the limit.
func await(done <-chan struct{}, limit time.Duration) bool {
	select {
	case <-done:
		return true
	case <-time.After(limit):
		return false
	}
}
