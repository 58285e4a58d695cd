// Package adapter is the kit that every framework adapter is built on. An adapter makes one
// [Pipeline] with [New], and calls [Run] for each call of a tool. docs/extending.md has a whole one.
package adapter

import (
	"context"
	"time"

	"github.com/toolpipe/toolpipe/middleware"
)

// Results describes a framework's result type. A framework whose results are strings needs neither field.
type Results struct {
	// Edit lets layers such as LimitOutput reach the text in a result.
	Edit middleware.Editor
	// IsQuestion recognises a request for the user's input that a layer returns, which is then neither
	// a success nor a failure to the layers further out.
	IsQuestion func(v any) bool
}

// Pipeline is a user's middleware and options, ready to take calls. Nothing in it grows with the
// names that clients send.
type Pipeline struct {
	settings
	handler   middleware.Handler
	byTimeout map[time.Duration]middleware.Handler // for the tools that have a time limit of their own
}

// New builds the pipeline of an adapter.
func New(m middleware.Middleware, results Results, options ...Option) *Pipeline {
	must(m != nil, "the adapter's middleware is nil")
	p := &Pipeline{byTimeout: map[time.Duration]middleware.Handler{}}
	p.maxBytes = 8 << 20 // the TypeScript client drops the connection at 10 MiB
	p.progressLimit = middleware.DefaultProgressLimit
	for _, option := range options {
		option(&p.settings)
	}
	build := func(m middleware.Middleware) middleware.Handler {
		if len(p.verbatim.exact) > 0 {
			m = middleware.Chain(m, middleware.When(p.isVerbatim, middleware.Verbatim()))
		}
		return middleware.Entry{
			Layers: m, Handler: attempt, Check: check, Encode: encode, Edit: results.Edit, IsQuestion: results.IsQuestion,
		}.Build()
	}
	p.handler = build(m)
	for _, d := range p.timeouts.exact {
		p.byTimeout[d] = build(middleware.OverrideTimeout(m, d))
	}
	return p
}

// MaxResultBytes returns the size of the largest result that may be sent.
func (p *Pipeline) MaxResultBytes() int { return p.maxBytes }

// HasToolOptions reports whether any option names a tool.
func (p *Pipeline) HasToolOptions() bool {
	return len(p.effects.exact)+len(p.timeouts.exact)+len(p.verbatim.exact) > 0
}

// WithProgress returns the context to give to [Run] for a call that may report progress. The adapter
// then passes each report on with [middleware.Progress]. [Pipeline.TrackProgress] does both for MCP.
func (p *Pipeline) WithProgress(ctx context.Context) context.Context {
	return middleware.WithProgress(ctx, p.progressLimit)
}

func (p *Pipeline) handlerOf(tool string) middleware.Handler {
	if d, ok := p.timeouts.get(tool); ok {
		return p.byTimeout[d]
	}
	return p.handler
}

func (p *Pipeline) isVerbatim(call middleware.Call) bool {
	verbatim, _ := p.verbatim.get(call.Tool)
	return verbatim
}

// HintedEffect reads the annotations of an MCP tool.
func HintedEffect(readOnly, idempotent bool) middleware.Effect {
	switch {
	case readOnly:
		return middleware.ReadOnly
	case idempotent:
		return middleware.Idempotent
	}
	return middleware.MayWrite
}
