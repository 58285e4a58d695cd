// Package upstream connects to an MCP server: a process, a streamable HTTP endpoint, or any other
// transport of the SDK. A connection lasts for one life of the server, or one session.
package upstream

import (
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"

	"github.com/toolpipe/toolpipe/adapter/mcpsdk/internal/wire"
)

// Server opens connections to one server.
type Server interface {
	// Dial opens a connection, which reports to events until it calls Closed.
	Dial(ctx context.Context, events Events) (Conn, error)
	// Secrets returns the credentials that the server is given.
	Secrets() []string
}

// Conn is an open connection. Its methods never wait, and never call its [Events].
type Conn interface {
	Send(*Outgoing)
	// Close begins to end the connection.
	Close()
}

// Killer is a connection to a server that can be ended by force.
type Killer interface{ Kill() }

// Events is the receiving side of a connection.
type Events interface {
	// Received takes a message. On HTTP, during is the id of the request on whose stream it came.
	Received(m *wire.Message, during json.RawMessage)
	// Failed says that one request will get no response.
	Failed(id json.RawMessage, err error)
	// Expired says that the server has forgotten the session. Open requests still get their answers.
	Expired()
	// Closed is the last event. Requests that are still open will get no response.
	Closed(err error)
}

// Outgoing is a message on its way to the server.
type Outgoing struct {
	*wire.Message
	// Context ends when nobody wants the response any more.
	Context context.Context
	// Schema is the input schema of the tool that the message calls.
	Schema json.RawMessage

	sent atomic.Bool
}

// Sent reports whether the server may have acted on the message.
func (o *Outgoing) Sent() bool { return o.sent.Load() }

// queue keeps messages in order for a server that may have stopped reading.
type queue struct {
	mu     sync.Mutex
	items  []*Outgoing
	closed bool
	// shortCut, if set, writes a message at once if it can. It spares waking drain, when that has nothing to write.
	shortCut func(*Outgoing) bool
	draining bool
	wake     chan struct{}
}

func newQueue() *queue { return &queue{wake: make(chan struct{}, 1)} }

func (q *queue) Send(o *Outgoing) {
	if !q.sendAtOnce(o) {
		q.change(func() { q.items = append(q.items, o) })
	}
}

func (q *queue) sendAtOnce(o *Outgoing) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.shortCut == nil || q.draining || q.closed || len(q.items) > 0 || o.Context.Err() != nil {
		return false
	}
	sent := q.shortCut(o)
	o.sent.Store(sent)
	return sent
}

// end makes drain return once it has written what is queued.
func (q *queue) end() { q.change(func() { q.closed = true }) }

func (q *queue) change(change func()) {
	q.mu.Lock()
	change()
	q.mu.Unlock()
	select {
	case q.wake <- struct{}{}:
	default:
	}
}

// drain writes each message that is still wanted, until the queue ends or a write fails.
func (q *queue) drain(write func(*Outgoing) error) error {
	for {
		<-q.wake
		q.mu.Lock()
		items, closed := q.items, q.closed
		q.items, q.draining = nil, true
		q.mu.Unlock()
		for _, o := range items {
			if o.Context.Err() != nil {
				continue
			}
			o.sent.Store(true)
			if err := write(o); err != nil {
				return err
			}
		}
		if closed {
			return nil
		}
		q.mu.Lock()
		q.draining = false
		q.mu.Unlock()
	}
}
