package relay

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/toolpipe/toolpipe/adapter/mcpsdk/internal/upstream"
	"github.com/toolpipe/toolpipe/adapter/mcpsdk/internal/wire"
)

// link is one life of the server, or one session with it. The relay's mutex guards it, and must be
// held for its unexported methods unless they take a context.
type link struct {
	*Relay
	conn  upstream.Conn
	first bool
	began time.Time

	open     map[wire.Key]*exchange // by the id that the server sees
	progress map[wire.Key]*exchange // by progress token
	ids      hostIDs
	// held is what waits for the handshake's replay. When it has gone out, or never will, ready is closed.
	held  []*upstream.Outgoing
	ready chan struct{}
	up    bool
	err   *DownError // why the link has ended

	heard   int  // messages from the server
	greeted bool // it has got through a handshake
	used    bool // it may hold state that the host relies on
	watch
}

// exchange is a request to the server that has not been answered.
type exchange struct {
	upstream.Outgoing
	// done is called once, without the mutex, unless the exchange is abandoned.
	done func(*wire.Message, error)
	host *request // nil for a request of the relay's own
	call *attempt // set for a tool call
}

// start sends a request, under another id if the server may still answer an earlier one with its own.
func (l *link) start(x *exchange) {
	l.register(x)
	l.send(&x.Outgoing)
}

func (l *link) register(x *exchange) {
	if !l.ids.keep(x) {
		x.Message = x.WithID(l.newID())
	}
	for l.open[wire.KeyOf(x.ID)] != nil {
		x.Message = x.WithID(l.newID())
	}
	l.open[wire.KeyOf(x.ID)] = x
	if token := progressToken(x.Message); token != nil {
		delete(l.muted, wire.KeyOf(token))
		if x.call != nil {
			x.call.token = wire.KeyOf(token)
			l.progress[x.call.token] = x
		}
	}
}

func progressToken(m *wire.Message) json.RawMessage { return m.Meta.Get("progressToken") }

func (l *link) send(o *upstream.Outgoing) {
	if l.up {
		l.conn.Send(o)
	} else {
		l.held = append(l.held, o)
	}
}

// remove takes an exchange off the list, and returns nil if it was not there.
func (l *link) remove(id json.RawMessage) *exchange {
	key := wire.KeyOf(id)
	x := l.open[key]
	delete(l.open, key)
	if x != nil && x.call != nil && l.progress[x.call.token] == x {
		delete(l.progress, x.call.token)
	}
	return x
}

// maxMuted bounds the progress tokens that are remembered for calls that were given up.
const maxMuted = 1024

// abandon tells the server that the response is no longer wanted, and reports whether it was still due.
func (l *link) abandon(x *exchange) bool {
	if l.remove(x.ID) == nil {
		return false
	}
	if x.call != nil && progressToken(x.Message) != nil {
		if len(l.muted) >= maxMuted {
			clear(l.muted)
		}
		l.muted[x.call.token] = true
	}
	notice := wire.Request(nil, wire.Cancelled, wire.Object{{Name: "reason", Value: wire.Quote("The caller stopped waiting.")}})
	if x.host != nil {
		notice = cmp.Or(x.host.cancellation, notice)
	}
	if wire.KeyOf(notice.Params.Get("requestId")) != wire.KeyOf(x.ID) {
		notice = notice.WithParams(notice.Params.With("requestId", x.ID))
	}
	if l.up && x.Method != wire.Initialize { // which the protocol forbids to cancel
		l.conn.Send(&upstream.Outgoing{Message: notice, Context: context.WithoutCancel(x.Context)})
	}
	return true
}

// roundTrip sends a request ahead of what is held, and waits for the response.
func (l *link) roundTrip(ctx context.Context, x *exchange) (*wire.Message, error) {
	var response *wire.Message
	var err error
	done := make(chan struct{})
	x.Context, x.done = ctx, func(m *wire.Message, e error) { response, err = m, e; close(done) }

	l.mu.Lock()
	if l.err != nil {
		defer l.mu.Unlock()
		return nil, l.err.unsent(l.greeted)
	}
	l.register(x)
	l.conn.Send(&x.Outgoing)
	if x.call != nil {
		x.call.leaveLine()
	}
	l.mu.Unlock()

	select {
	case <-done:
	case <-ctx.Done():
		l.mu.Lock()
		abandoned := l.abandon(x)
		l.mu.Unlock()
		if abandoned {
			return nil, ctx.Err()
		}
		<-done
	}
	return response, err
}

// ask makes a request of the relay's own.
func (l *link) ask(ctx context.Context, m *wire.Message) (*wire.Message, error) {
	return l.roundTrip(ctx, &exchange{Outgoing: upstream.Outgoing{Message: m}})
}

// Received takes a message from the server.
func (l *link) Received(m *wire.Message, during json.RawMessage) {
	l.mu.Lock()
	l.hear()
	var x *exchange
	switch {
	case m.Method != "":
		m = l.fromServer(m, during)
	case m.ID != nil && string(m.ID) != "null":
		if x = l.remove(m.ID); x == nil {
			m = nil // its request was given up
		} else {
			l.learn(x, m)
		}
	case m.Flaw != nil:
		m = nil
	}
	l.mu.Unlock()
	switch {
	case x != nil && m.Flaw != nil:
		x.done(nil, &ReplyError{m.Flaw})
	case x != nil:
		x.done(m, nil)
	case m != nil:
		l.toHost(l.withoutSecrets(m))
	}
}

// learn notes what a response says about the server.
func (l *link) learn(x *exchange, response *wire.Message) {
	if x.call != nil {
		l.restarts.failures = 0
	}
	if response.Result == nil {
		return
	}
	l.greeted, l.used = true, l.used || x.host != nil
	if x.Method == wire.ListTools {
		l.tools.add(response.Result)
	} else if x.host != nil && x.call == nil {
		l.handshake.record(x.host.Message)
	}
}

// fromServer returns what the host gets of a request or notification, which may be nothing.
func (l *link) fromServer(m *wire.Message, during json.RawMessage) *wire.Message {
	switch {
	case m.IsRequest():
		return l.putQuestion(m, during)
	case m.Flaw != nil:
		return nil
	case m.Method == wire.Cancelled:
		return l.withdrawQuestion(m)
	case m.Method == wire.ToolsChanged:
		l.tools.forget()
	case m.Method == wire.Listening:
		if !l.handshake.acknowledge(l, m) {
			return nil
		}
	case m.Method == wire.Progress:
		token := wire.KeyOf(m.Params.Get("progressToken"))
		if x := l.progress[token]; x != nil {
			return x.call.progressed(m)
		} else if l.muted[token] {
			return nil
		}
	}
	return m
}

// Failed takes the failure of one request.
func (l *link) Failed(id json.RawMessage, err error) {
	l.mu.Lock()
	x := l.remove(id)
	switch {
	case x == nil, x.Sent():
	case l.err != nil:
		err = l.err.unsent(l.greeted)
	default:
		err = &DownError{Cause: err}
	}
	l.mu.Unlock()
	if x != nil {
		x.done(nil, err)
	}
}

// Expired makes the next request open a new session.
func (l *link) Expired() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.retire(upstream.ErrExpired)
}

// Closed fails every open request but the subscriptions, which the next link takes over.
func (l *link) Closed(cause error) {
	defer l.running.Done()
	l.mu.Lock()
	l.retire(cause)
	delete(l.links, l)
	open, greeted := l.open, l.greeted
	l.open, l.progress = nil, nil
	for key, x := range open {
		if l.handshake.listens[x.host] {
			delete(open, key)
		}
	}
	withdrawn := l.withdrawQuestions()
	l.mu.Unlock()

	for _, m := range withdrawn {
		l.toHost(m)
	}
	for _, x := range open {
		if x.Sent() {
			x.done(nil, l.err)
		} else {
			x.done(nil, l.err.unsent(greeted && l.up))
		}
	}
}
