package mcpsdk

import (
	"context"
	"io"
	"os"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolpipe/toolpipe/adapter/mcpsdk/internal/relay"
	"github.com/toolpipe/toolpipe/adapter/mcpsdk/internal/upstream"
	"github.com/toolpipe/toolpipe/adapter/mcpsdk/internal/wire"
	"github.com/toolpipe/toolpipe/middleware"
)

const (
	// proxyMessageLimit is just under the 10 MiB at which the TypeScript client drops its connection.
	proxyMessageLimit = 10_000_000
	// lastAnswers is how long open requests may still take once the host has stopped writing.
	lastAnswers = 3 * time.Second
	// lastWrite is how long a host then gets to read what is still being written.
	lastWrite = time.Second
)

// Proxy is [ProtectClient] for a host in any language, which writes MCP's lines to in and reads
// them from out. A message may have 10 MB, unless [MaxResultBytes] says otherwise.
//
// It returns when in ends, out fails or ctx ends, and by then the server and its children have
// ended. A read of in may still be waiting. A write that the host does not take holds up the return,
// unless out has deadlines. Only a failure to read in is an error.
func Proxy(ctx context.Context, in io.Reader, out io.Writer, server mcp.Transport, m middleware.Middleware, options ...Option) error {
	calls := newCaller(m, proxyMessageLimit, options)
	calls.inOrder = true
	ctx, stop := context.WithCancel(ctx)
	host := &relay.Stdio{In: in, Out: out, Limit: calls.limit, Gone: stop}
	if f, ok := in.(*os.File); ok {
		host.In = wire.Quick(f)
	}
	if f, ok := out.(*os.File); ok {
		host.Out = wire.Quick(f)
	}
	r := relay.New(ctx, upstream.For(server, calls.limit, wire.Quick), calls.handler(), host.Send)
	defer r.Close()
	defer stop()
	if out, ok := out.(interface{ SetWriteDeadline(time.Time) error }); ok {
		defer func() { _ = out.SetWriteDeadline(time.Now().Add(lastWrite)) }() // not every file has deadlines
	}

	ended := make(chan error, 1)
	go func() { ended <- host.Serve(ctx, r) }()
	select {
	case <-ctx.Done():
		return nil
	case err := <-ended:
		select {
		case <-r.Idle():
		case <-time.After(lastAnswers):
		case <-ctx.Done():
		}
		return err
	}
}
