// Package toolerr defines the one error that a failing tool returns.
//
// A host sees that a call failed only if the handler returns an error: a result that merely says
// "error" counts as a success, and nothing retries, logs or flags it. So every failure goes through
// one typed error, [ToolError], which says what kind of failure it is, whether calling again is
// safe, and what the model should do next.
//
// The folder is errors and the package is toolerr, so that it never shadows the standard one.
package toolerr

import (
	"errors"
	"log/slog"
	"strconv"
	"strings"
	"time"
)

// ToolError is a categorized failure. It is immutable: each With method returns a copy, which
// [errors.Is] still matches with the error that it was copied from.
type ToolError struct {
	category       Category
	outcome        Outcome
	temporary      bool
	advisesWait    bool // see WithWaitAdvice
	advisesOutcome bool // see WithOutcomeAdvice
	noCondition    bool // it was stored with a check but no "Only if it did not", and is written back so
	redacted       bool
	verbatim       bool
	code           Code
	message        string
	details        string
	output         string
	instructions   []string // apart from the advice
	retryAfter     time.Duration
	cause          error
	copyOf         *ToolError
}

// New returns an error of category c. It keeps the message verbatim and adds no instructions.
//
// RateLimit, Network and Timeout start as temporary. Timeout, Aborted, Response and Unexpected
// start with their outcome unknown.
func New(c Category, message string) *ToolError {
	c = c.known()
	t := &categories[c]
	return &ToolError{category: c, message: message, temporary: t.temporary, outcome: t.outcome}
}

// Wrap is [New] with a cause, which [errors.Is] and [errors.As] reach and the model never sees.
// A Network error starts with its outcome unknown, since the cause may have come after sending.
func Wrap(cause error, c Category, message string) *ToolError {
	e := New(c, message)
	e.cause = cause
	if c == Network {
		e.outcome = OutcomeUnknown
	}
	return e
}

// As returns the first ToolError in err's chain.
func As(err error) (*ToolError, bool) {
	e, _ := errors.AsType[*ToolError](err)
	return e, e != nil
}

// CategoryOf returns the category of the first ToolError in err's chain, or Unknown.
func CategoryOf(err error) Category {
	if e, ok := As(err); ok {
		return e.category
	}
	return Unknown
}

// Error returns the message, the details, the output and the instructions, each on lines of its
// own, because many hosts show the model only this. It never includes the cause.
func (e *ToolError) Error() string {
	var b strings.Builder
	b.WriteString(e.Message())
	for _, text := range [...]string{e.details, e.output} {
		if text != "" {
			b.WriteByte('\n')
			b.WriteString(text)
		}
	}
	steps := e.Instructions()
	for i, step := range steps {
		b.WriteByte('\n')
		if len(steps) > 1 {
			b.WriteString(strconv.Itoa(i+1) + ". ")
		}
		b.WriteString(step)
	}
	return b.String()
}

// Unwrap returns the cause, if there is one.
func (e *ToolError) Unwrap() error {
	if e == nil {
		return nil
	}
	return e.cause
}

// Is reports whether e is a copy of target, so that a ToolError works as a sentinel.
func (e *ToolError) Is(target error) bool {
	for ; e != nil; e = e.copyOf {
		if target == error(e) {
			return true
		}
	}
	return false
}

// LogValue gives slog the error's fields as a group. It leaves out the cause, which may hold a
// secret, and the output, which is long.
func (e *ToolError) LogValue() slog.Value {
	attrs := []slog.Attr{
		slog.String("category", e.category.String()),
		slog.String("code", string(e.Code())),
		slog.String("message", e.Message()),
		slog.Bool("retryable", e.Retryable()),
	}
	if e.details != "" {
		attrs = append(attrs, slog.String("details", e.details))
	}
	if e.retryAfter > 0 {
		attrs = append(attrs, slog.Duration("retry_after", e.retryAfter))
	}
	if e.outcome.MayHaveActed() {
		attrs = append(attrs, slog.String("outcome", e.outcome.String()))
	}
	return slog.GroupValue(attrs...)
}

// Category returns the kind of failure.
func (e *ToolError) Category() Category { return e.category }

// Code returns the code that was set, or else the category's default.
func (e *ToolError) Code() Code {
	if e.code == "" {
		return categories[e.category].code
	}
	return e.code
}

// Details holds the evidence, such as a service's own words.
func (e *ToolError) Details() string { return e.details }

// Output holds the tool's or program's own report, when that is too long for the message and details.
func (e *ToolError) Output() string { return e.output }

// Temporary reports whether the same call may succeed later, untouched.
func (e *ToolError) Temporary() bool { return e.temporary }

// RetryAfter returns the wait that the service asked for, or 0.
func (e *ToolError) RetryAfter() time.Duration { return e.retryAfter }

// Redacted reports whether the error's text has been redacted and bounded, and has not changed since.
func (e *ToolError) Redacted() bool { return e.redacted }

// Verbatim reports whether the error's text is a report, whose stack traces are part of the answer.
func (e *ToolError) Verbatim() bool { return e.verbatim }

func (e *ToolError) copy() *ToolError {
	c := *e
	c.copyOf = e
	return &c
}

// rewritten is a copy whose text is about to change.
func (e *ToolError) rewritten() *ToolError {
	c := e.copy()
	c.redacted = false
	return c
}

// WithCategory returns a copy in another category, with that category's default code. Its outcome, and
// whether it is temporary, stay as they were.
func (e *ToolError) WithCategory(category Category) *ToolError {
	c := e.copy()
	c.category, c.code = category.known(), ""
	return c
}

// WithCode returns a copy with another code.
func (e *ToolError) WithCode(code Code) *ToolError {
	c := e.rewritten()
	c.code = code
	return c
}

// WithDetails returns a copy with other details.
func (e *ToolError) WithDetails(details string) *ToolError {
	c := e.rewritten()
	c.details = details
	return c
}

// WithOutput returns a copy with another output.
func (e *ToolError) WithOutput(output string) *ToolError {
	c := e.rewritten()
	c.output = output
	return c
}

// WithTemporary returns a copy that is, or is not, temporary.
func (e *ToolError) WithTemporary(temporary bool) *ToolError {
	c := e.copy()
	c.temporary = temporary
	return c
}

// WithRetryAfter returns a copy with the wait that the service asked for. A negative wait counts as none.
func (e *ToolError) WithRetryAfter(d time.Duration) *ToolError {
	c := e.copy()
	c.retryAfter = max(d, 0)
	return c
}

// WithCause returns a copy with another cause.
func (e *ToolError) WithCause(cause error) *ToolError {
	c := e.copy()
	c.cause = cause
	return c
}

// WithRedacted returns a copy that says whether its text is fit for the model. Package redact sets
// this, so that no layer does the work again; a change to any text clears it.
func (e *ToolError) WithRedacted(redacted bool) *ToolError {
	c := e.copy()
	c.redacted = redacted
	return c
}

// WithVerbatim returns a copy whose text is, or is not, a report such as a failing test's. Redaction
// takes the credentials out of a report, and leaves its stack traces.
func (e *ToolError) WithVerbatim(verbatim bool) *ToolError {
	c := e.copy()
	c.verbatim, c.redacted = verbatim, e.redacted && (verbatim || !e.verbatim)
	return c
}
