package middleware

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/maphash"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"

	toolerr "github.com/toolpipe/toolpipe/errors"
	"github.com/toolpipe/toolpipe/errors/classify"
	"github.com/toolpipe/toolpipe/errors/redact"
)

type logConfig struct {
	logger *slog.Logger
	args   bool
	plain  [32]atomic.Pointer[string] // see toolText
}

// LogOption changes a setting of [Log].
type LogOption func(*logConfig)

// LogTo sets the logger, in place of [slog.Default].
func LogTo(logger *slog.Logger) LogOption {
	must(logger != nil, "LogTo: the logger is nil")
	return func(c *logConfig) { c.logger = logger }
}

// LogArgs adds the arguments, redacted and cut to length. They may still hold personal data.
func LogArgs() LogOption { return func(c *logConfig) { c.args = true } }

// Log writes one record per call: tool, duration and attempts, and for a failure its category,
// code, message and redacted cause. A success is Info, a bug in the tool Error, any other failure
// Warn. It goes outermost, where it sees timeouts and counts retries:
//
//	Chain(Log(), Default())
func Log(options ...LogOption) Middleware {
	c := configure(logConfig{}, options)
	return func(next Handler) Handler {
		return func(ctx context.Context, call Call) (v any, err error) {
			ctx, state := track(ctx, call)
			start, retriesBefore := time.Now(), state.retries.Load()
			err = errPanicking
			defer func() {
				attempts := Attempt(ctx) + int(state.retries.Load()-retriesBefore)
				c.write(ctx, call, state, Inspect(ctx, call, v, err).Err, start, attempts)
			}()
			return next(ctx, call)
		}
	}
}

func (c *logConfig) write(ctx context.Context, call Call, state *callState, e *toolerr.ToolError, start time.Time, attempts int) {
	logger, level := c.logger, slog.LevelInfo
	if logger == nil {
		logger = slog.Default()
	}
	if e != nil {
		if level = slog.LevelWarn; e.Category() == toolerr.Unexpected {
			level = slog.LevelError
		}
	}
	if !logger.Enabled(ctx, level) {
		return
	}
	now := time.Now()
	attrs := append(make([]slog.Attr, 0, 12),
		slog.String("tool", c.toolText(call.Tool)), slog.Duration("duration", now.Sub(start)), slog.Int("attempts", attempts))
	if call.ID != "" {
		attrs = append(attrs, slog.String("id", logText(call.ID)))
	}
	if c.args {
		attrs = append(attrs, slog.String("args", logText(argsText(call.Args), state.credentials()...)))
	}
	if e != nil {
		attrs = append(attrs, e.LogValue().Group()...)
		if h := historyOf(e); h.cause != nil {
			secrets := append(redact.Carried(e), state.credentials()...) // those that the call's requests carried
			if h.authored {
				secrets = append(secrets, redact.Carried(classify.Error(authorsCause(h.cause)))...)
			}
			cause := logText(fmt.Sprint(h.cause), secrets...)
			if e.Output() != "" { // the rest of the cause is that output
				cause, _, _ = strings.Cut(redact.Cut(cause, 512, ""), "\n")
			}
			attrs = append(attrs, slog.String("cause", cause))
		}
	}
	record := slog.NewRecord(now, level, "tool call", 0) // finding the caller, always this line, costs more than the rest
	record.AddAttrs(attrs...)
	_ = logger.Handler().Handle(ctx, record) // as slog does: a broken log does not fail the call
}

// toolText is logText for a tool's name, which a client may have made up. A name that the log already
// shows in full needs no second look.
func (c *logConfig) toolText(name string) string {
	slot := &c.plain[maphash.String(seed, name)%uint64(len(c.plain))]
	if seen := slot.Load(); seen != nil && *seen == name {
		return name
	}
	text := logText(name)
	if text == name {
		slot.Store(new(strings.Clone(name)))
	}
	return text
}

// logText redacts and bounds s, as is done to an error's text.
func logText(s string, known ...string) string {
	if s == "" {
		return s
	}
	return redact.Excerpt(s, 2048, known...)
}

func argsText(args any) string {
	if raw, ok := args.(json.RawMessage); ok {
		return string(raw)
	}
	text, err := json.Marshal(args)
	if err != nil {
		return fmt.Sprintf("(%T)", args)
	}
	return string(text)
}

// authorsCause returns what lies behind the ToolErrors in err's chain, where the classifier stops.
func authorsCause(err error) error {
	for e, ok := toolerr.As(err); ok && e.Unwrap() != nil; e, ok = toolerr.As(err) {
		err = e.Unwrap()
	}
	return err
}
