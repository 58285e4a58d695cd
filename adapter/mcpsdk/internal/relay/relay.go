// Package relay stands between an MCP host and a server. It hands tool calls to a handler, passes
// everything else on, and brings the server back when it has gone.
package relay

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/toolpipe/toolpipe/adapter/mcpsdk/internal/upstream"
	"github.com/toolpipe/toolpipe/adapter/mcpsdk/internal/wire"
	"github.com/toolpipe/toolpipe/errors/redact"
)

// Handler answers a tool call.
type Handler func(context.Context, *Call) *wire.Message

// Relay serves one host.
type Relay struct {
	server upstream.Server
	toHost func(*wire.Message)
	handle Handler
	tools  catalog

	ctx     context.Context // ends at Close
	stop    context.CancelFunc
	running sync.WaitGroup // links and tool calls

	// mu guards what follows, and the state of every link. It is never held while toHost runs.
	mu         sync.Mutex
	link       *link // nil while the server is down
	links      map[*link]bool
	requests   map[wire.Key]*request
	questions  map[wire.Key]*question
	muted      map[wire.Key]bool // progress tokens of calls that the server may not know to be over
	handshake  handshake
	restarts   restarts
	lastID     int64
	lastInLine *Call         // the newest tool call, until it is sent
	idle       chan struct{} // if set, closed when no request is open
}

// request is a request of the host's that has not been answered.
type request struct {
	*wire.Message
	ctx          context.Context // ends with the answer
	cancel       context.CancelFunc
	cancellation *wire.Message // the host's notification, once it has come
}

// New returns a relay that starts the server at the host's first request. toHost may be called by
// several goroutines at once. Connections get the values of ctx.
func New(ctx context.Context, server upstream.Server, handle Handler, toHost func(*wire.Message)) *Relay {
	r := &Relay{
		server: server, handle: handle, toHost: toHost,
		links: map[*link]bool{}, requests: map[wire.Key]*request{}, questions: map[wire.Key]*question{}, muted: map[wire.Key]bool{},
		lastID: firstOwnID + rand.Int64N(firstOwnID/2),
	}
	r.tools.listing = make(chan struct{}, 1)
	r.ctx, r.stop = context.WithCancel(context.WithoutCancel(ctx))
	return r
}

func (r *Relay) newID() json.RawMessage {
	r.lastID++
	return wire.Number(r.lastID)
}

// FromHost takes a message from the host, and never waits for the server. A tool call runs under ctx.
func (r *Relay) FromHost(ctx context.Context, m *wire.Message) {
	switch name := m.Params.Text("name"); {
	case m.Method == "":
		r.answerQuestion(m)
	case m.Flaw != nil && m.Method != wire.CallTool:
		if m.IsRequest() {
			r.toHost(wire.Failure(m.ID, jsonrpc.CodeInvalidRequest, "The request was not sent: "+m.Flaw.Error()+"."))
		}
	case !m.IsRequest():
		r.notify(ctx, m)
	case m.Method == wire.CallTool && (name != "" || m.Flaw != nil):
		r.call(ctx, m, name)
	default:
		r.forward(r.passing(r.accept(context.WithoutCancel(ctx), m), true))
	}
}

// accept records a request, so that the host can cancel it.
func (r *Relay) accept(ctx context.Context, m *wire.Message) *request {
	ctx, cancel := context.WithCancel(ctx)
	req := &request{Message: m, ctx: ctx, cancel: cancel}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.requests[wire.ExactKeyOf(m.ID)] = req
	return req
}

// answer gives the host its one response, unless it has cancelled the request.
func (r *Relay) answer(req *request, response *wire.Message) {
	r.mu.Lock()
	wanted := req.cancellation == nil && response != nil
	r.mu.Unlock()
	if wanted {
		r.toHost(response.WithID(req.ID))
	}
	req.cancel()
	r.mu.Lock()
	defer r.mu.Unlock()
	if key := wire.ExactKeyOf(req.ID); r.requests[key] == req {
		delete(r.requests, key)
	}
	delete(r.handshake.listens, req)
	r.checkIdle()
}

// passing makes the exchange of a request that is not a tool call. If it meets a server that has
// just gone, and so is never seen, it may go to the next one.
func (r *Relay) passing(req *request, mayResend bool) *exchange {
	done := func(response *wire.Message, err error) {
		if down, _ := errors.AsType[*DownError](err); down != nil && down.Resend && mayResend {
			r.forward(r.passing(req, false))
			return
		}
		if err != nil {
			response = wire.Failure(req.ID, jsonrpc.CodeInternalError, redact.Excerpt(err.Error(), 8<<10, r.server.Secrets()...))
		}
		r.answer(req, r.withoutSecrets(response))
	}
	return &exchange{Outgoing: upstream.Outgoing{Message: req.Message, Context: req.ctx}, host: req, done: done}
}

func (r *Relay) forward(x *exchange) {
	r.mu.Lock()
	if x.Method == wire.Initialize {
		r.handshake, r.restarts.told = handshake{}, r.restarts.losses
	}
	l, err := r.current()
	if err == nil {
		l.start(x)
	}
	r.mu.Unlock()
	if err != nil {
		x.done(nil, err)
	}
}

// notify passes on a notification. It does not wake a server that is down.
func (r *Relay) notify(ctx context.Context, m *wire.Message) {
	r.mu.Lock()
	if m.Method == wire.Cancelled {
		id := m.Params.Get("requestId")
		if req := r.requests[wire.ExactKeyOf(id)]; req != nil {
			r.cancel(req, m)
			return
		}
		if r.link != nil && r.link.open[wire.KeyOf(id)] != nil { // the host has its answer, and a write runs on for the repeat
			r.mu.Unlock()
			return
		}
	}
	defer r.mu.Unlock()
	if m.Method == wire.Initialized {
		r.handshake.initialized = m
	}
	if r.link != nil {
		r.link.send(&upstream.Outgoing{Message: m, Context: context.WithoutCancel(ctx)})
	}
}

// cancel ends a request at the host's wish, and unlocks r.mu. A tool call tells the server itself.
func (r *Relay) cancel(req *request, notification *wire.Message) {
	req.cancellation = notification
	for l := range r.links {
		for _, x := range l.open {
			if x.host == req && x.call == nil {
				l.abandon(x)
			}
		}
	}
	r.mu.Unlock()
	r.answer(req, nil)
}

// Idle returns a channel that is closed when every request but subscriptions has its answer.
func (r *Relay) Idle() <-chan struct{} {
	r.mu.Lock()
	defer r.mu.Unlock()
	idle := make(chan struct{})
	r.idle = idle
	r.checkIdle()
	return idle
}

func (r *Relay) checkIdle() {
	if r.idle == nil {
		return
	}
	for _, req := range r.requests {
		if req.Method != wire.Listen {
			return
		}
	}
	close(r.idle)
	r.idle = nil
}

// Close ends the server, and returns when it and every call have ended.
func (r *Relay) Close() {
	r.mu.Lock()
	r.stop()
	for l := range r.links {
		if l.conn != nil {
			l.conn.Close()
		}
	}
	r.mu.Unlock()
	r.running.Wait()
}
