package relay

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolpipe/toolpipe/adapter/mcpsdk/internal/wire"
)

// DownError says that a request failed because the server was not there, or went away.
type DownError struct {
	Cause error
	// Sent says that the server may have acted on the request.
	Sent bool
	// Resend says that the request only just missed a working server, and can go to the next at once.
	Resend bool
	// Wait is the time until the server is tried again.
	Wait time.Duration
}

func (e *DownError) Error() string {
	if e.Sent {
		return "The MCP server stopped: " + e.Cause.Error()
	}
	return "The MCP server is not available: " + e.Cause.Error()
}

func (e *DownError) Unwrap() error { return e.Cause }

func (e *DownError) unsent(resend bool) *DownError {
	return &DownError{Cause: e.Cause, Resend: resend, Wait: e.Wait}
}

// ReplyError says that the server answered, but that its answer cannot be passed on.
type ReplyError struct{ Flaw error }

func (e *ReplyError) Error() string {
	return "The MCP server's answer was dropped: " + e.Flaw.Error() + "."
}
func (e *ReplyError) Unwrap() error { return e.Flaw }

// restarts is the history of the server's lives.
type restarts struct {
	started  bool
	failures int // lives in a row that ended early, with no tool call answered
	due      time.Time
	cause    error
	// losses counts the lives whose state is gone, and told is that count as the model last heard it.
	losses, told int
}

const (
	firstWait = 100 * time.Millisecond
	// A server that starts may be dying of one bad call, and the other calls should not wait long.
	maxWaitIfItStarts = 5 * time.Second
	maxWait           = 30 * time.Second
	// shortWait is the longest back-off that a request sits out. With a longer one it fails at once.
	shortWait = time.Second
	// startLimit is the time that a server gets to start.
	startLimit = time.Minute
)

// backOff returns the time until the next start: none after one death, then more after each.
func (s *restarts) backOff(l *link, cause error) (wait time.Duration) {
	if l.greeted && time.Since(l.began) > maxWait {
		s.failures = 0
	}
	if s.failures > 0 {
		wait = min(firstWait<<min(s.failures-1, 10), maxWait)
	}
	if l.greeted {
		wait = min(wait, maxWaitIfItStarts)
	}
	s.failures, s.due, s.cause = s.failures+1, time.Now().Add(wait), cause
	return wait
}

// current returns the link, and starts one if the server is down. r.mu must be held.
func (r *Relay) current() (*link, error) {
	if r.ctx.Err() != nil {
		return nil, &DownError{Cause: mcp.ErrConnectionClosed}
	}
	if r.link != nil {
		return r.link, nil
	}
	wait := time.Until(r.restarts.due)
	if wait > shortWait {
		return nil, &DownError{Cause: r.restarts.cause, Wait: wait}
	}
	l := &link{
		Relay: r, first: !r.restarts.started, began: time.Now(), ready: make(chan struct{}),
		open: map[wire.Key]*exchange{}, progress: map[wire.Key]*exchange{},
	}
	r.link, r.links[l], r.restarts.started = l, true, true
	r.running.Add(1) // until Closed
	go l.connect(r.ctx, wait, r.handshake.steps())
	return l, nil
}

// connect starts the server, replays the handshake, and then lets the held messages go.
func (l *link) connect(ctx context.Context, wait time.Duration, steps []*wire.Message) {
	select {
	case <-time.After(wait):
	case <-ctx.Done():
		l.Closed(mcp.ErrConnectionClosed)
		return
	}
	conn, err := l.server.Dial(ctx, l)
	if err != nil {
		l.Closed(err)
		return
	}
	l.mu.Lock()
	l.conn = conn
	l.mu.Unlock()
	err = errors.Join(l.replay(ctx, steps), ctx.Err())

	l.mu.Lock()
	defer l.mu.Unlock()
	if err != nil {
		l.retire(err)
	}
	if l.err != nil {
		conn.Close()
		return
	}
	held := l.held
	l.up, l.held = true, nil
	l.handshake.listenAgain(l)
	for _, o := range held {
		conn.Send(o)
	}
	close(l.ready)
}

// retire takes the link out of use. The first cause counts.
func (l *link) retire(cause error) {
	if l.err != nil {
		return
	}
	if down, ok := errors.AsType[*DownError](cause); ok {
		cause = down.Cause
	}
	if l.killed {
		cause = fmt.Errorf("it no longer answered, and was ended: %w", cause)
	}
	l.err = &DownError{Cause: cause, Sent: true, Wait: l.restarts.backOff(l, cause)}
	l.link = nil // the relay's current one
	for _, x := range l.open {
		l.used = l.used || x.call != nil && x.Sent()
	}
	if l.used {
		l.restarts.losses++
	}
	l.tools.doubt()
	l.endProbe()
	if !l.up {
		close(l.ready)
	}
}

// await returns a link that is ready for a call. It never returns one that is being probed, since a
// write sent to a hung server would have to be waited out.
func (r *Relay) await(ctx context.Context) (*link, error) {
	for {
		r.mu.Lock()
		l, err := r.current()
		if err != nil || l.up && l.probing == nil {
			r.mu.Unlock()
			return l, err
		}
		wasUp, next := l.up, l.ready
		if wasUp {
			next = l.probing
		}
		r.mu.Unlock()
		select {
		case <-next:
		case <-ctx.Done():
			return nil, &DownError{Cause: errNotReady}
		}
		r.mu.Lock()
		failed := !l.up
		r.mu.Unlock()
		if failed {
			return nil, l.err.unsent(false)
		}
	}
}

var errNotReady = errors.New("it is starting, or does not answer")
