package relay

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolpipe/toolpipe/adapter/mcpsdk/internal/upstream"
	"github.com/toolpipe/toolpipe/adapter/mcpsdk/internal/wire"
)

// Call is a tool call of the host's.
type Call struct {
	Name string

	relay *Relay
	host  *request
	// The relay's mutex guards the rest.
	told     int     // the losses of state that the model knew of when it made the call
	progress float64 // the most that the host has been told
	sent     bool
	place
}

func (r *Relay) call(ctx context.Context, m *wire.Message, name string) {
	c := &Call{Name: name, relay: r, host: r.accept(ctx, m), progress: math.Inf(-1)}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ctx.Err() != nil {
		return
	}
	c.told = r.restarts.told
	c.lineUp()
	r.running.Go(func() {
		response := r.handle(c.host.ctx, c)
		r.mu.Lock()
		c.leaveLine()
		r.mu.Unlock()
		r.answer(c.host, response)
	})
}

// Request returns the host's message.
func (c *Call) Request() *wire.Message { return c.host.Message }

// Flaw says why the host's message cannot be passed on, if that is so.
func (c *Call) Flaw() error { return c.host.Flaw }

// WantsProgress reports whether the call came with a progress token.
func (c *Call) WantsProgress() bool { return progressToken(c.host.Message) != nil }

// MayAskUser reports whether the server may put a question to the user while the call is open. From
// 2026-07-28 on, a question ends the call.
func (c *Call) MayAskUser() bool {
	c.relay.mu.Lock()
	defer c.relay.mu.Unlock()
	return !c.relay.handshake.noQuestions && c.host.Version() == ""
}

// Secrets returns the credentials that the server is given.
func (c *Call) Secrets() []string { return c.relay.server.Secrets() }

// TakeNotice reports whether the call's answer has to say that the server's state is gone. For each
// loss it does so once.
func (c *Call) TakeNotice() bool {
	r := c.relay
	r.mu.Lock()
	defer r.mu.Unlock()
	due := r.restarts.told < r.restarts.losses && c.host.ctx.Err() == nil
	if due {
		r.restarts.told = r.restarts.losses
	}
	return due
}

// ErrStateGone refuses a write that the model made before it knew that the server's state is gone.
var ErrStateGone = errors.New("the server's state is gone")

// Prepare returns when the server is ready for the call. The tools are listed again after a restart
// and before a repeat, since a read may have become a write with no notification.
func (c *Call) Prepare(ctx context.Context, writes bool) error {
	l, err := c.relay.await(ctx)
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if repeat := c.sent; repeat || l.tools.stale {
		l.mu.Unlock()
		c.list(ctx, l, func(known *catalog) bool { return repeat || known.stale })
		l.mu.Lock()
	}
	if writes && c.told < l.restarts.losses {
		return ErrStateGone
	}
	return nil
}

// Attempt is one sending of a call.
type Attempt struct {
	Args   json.RawMessage
	Writes bool
	Limit  time.Time // when the attempt would run out of time, or zero
	// Renew is called at each report of progress, and Pause while the user is being asked something.
	Renew func()
	Pause func() (resume func())
}

type attempt struct {
	Attempt
	*Call
	token  wire.Key
	repeat bool
}

// Send makes an attempt after [Call.Prepare].
func (c *Call) Send(ctx context.Context, with Attempt) (*wire.Message, error) {
	a := &attempt{Attempt: with, Call: c}
	x := &exchange{Outgoing: upstream.Outgoing{Message: c.host.Message}, host: c.host, call: a}
	// The pipeline gives {} for no arguments, and they stay as the host sent them.
	if given := x.Params.Get("arguments"); !bytes.Equal(given, with.Args) && (string(with.Args) != "{}" || len(given) > len("null")) {
		x.Message = x.WithParams(x.Params.With("arguments", with.Args))
	}

	r := c.relay
	r.mu.Lock()
	l := r.link
	ready := l != nil && l.up && (!with.Writes || c.told == r.restarts.losses)
	x.Schema, a.repeat, c.sent = r.tools.tools[c.Name].inputSchema, c.sent, c.sent || ready
	if !ready {
		defer r.mu.Unlock()
		return nil, &DownError{Cause: cmp.Or(r.restarts.cause, errNotReady), Resend: true, Wait: max(0, time.Until(r.restarts.due))}
	}
	r.mu.Unlock()

	began := time.Now()
	response, err := l.roundTrip(ctx, x)
	if err != nil && ctx.Err() != nil {
		l.gaveUp(ctx, a, time.Since(began))
	}
	return response, err
}

// progressed takes a report of progress, and returns what the host gets of it. Progress must stop
// with the answer. It must also increase, so while a repeat catches up, its reports are sent as just
// above the highest so far: the host still hears that the call is alive.
func (a *attempt) progressed(m *wire.Message) *wire.Message {
	if a.Renew(); a.host.ctx.Err() != nil {
		return nil
	}
	progress, _ := strconv.ParseFloat(string(m.Params.Get("progress")), 64)
	if a.repeat && progress <= a.progress {
		progress = math.Nextafter(a.progress, math.MaxFloat64)
		m = m.WithParams(m.Params.With("progress", strconv.AppendFloat(nil, progress, 'g', -1, 64)))
	}
	a.progress = max(a.progress, progress)
	return m
}

// ownRequest makes a request in the call's protocol version. From 2026-07-28 on, each request says
// who the client is.
func (c *Call) ownRequest(method string) *wire.Message {
	if c.host.Version() == "" {
		return wire.Request(nil, method, nil)
	}
	meta := slices.DeleteFunc(slices.Clone(c.host.Meta), func(m wire.Member) bool {
		return !strings.HasPrefix(m.Name, "io.modelcontextprotocol/")
	})
	return wire.Request(nil, method, wire.Object{{Name: "_meta", Value: meta.JSON()}})
}

// probe returns a method that every live server answers at once.
func (c *Call) probe() string {
	if c.host.Version() == "" {
		return wire.Ping
	}
	return wire.Discover
}

// IsControl reports whether a response asks something of the host, and so is neither a tool's
// success nor its failure.
func IsControl(m *wire.Message) bool {
	if m.Error == nil {
		kind := m.Result.Text("resultType")
		return kind != "" && kind != "complete"
	}
	switch m.Code() {
	case mcp.CodeURLElicitationRequired, mcp.CodeUnsupportedProtocolVersion, mcp.CodeMissingRequiredClientCapabilities:
		return true
	}
	return false
}
