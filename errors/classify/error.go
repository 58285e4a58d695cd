// Package classify turns Go errors, error text, HTTP replies and process exits into a ToolError.
//
// Evidence counts in this order: types and sentinels, machine-readable codes, then the status or
// exit code refined by known phrases. Text that quotes the user's data decides nothing. Whatever
// the package builds is redacted and bounded.
package classify

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"reflect"
	"strings"
	"time"

	toolerr "github.com/toolpipe/toolpipe/errors"
	"github.com/toolpipe/toolpipe/errors/redact"
)

// Rule is a tool's own way to classify an error. A nil result means "not mine".
type Rule func(error) *toolerr.ToolError

// Error returns nil for nil, and otherwise a *ToolError through which [errors.Is] and [errors.As]
// reach err.
//
// A ToolError is returned as it is, and the outermost one in a chain keeps its category, and
// gains the words around it as details. An error of no known type is judged by its text, which stays as the message; if in doubt it is Unknown.
// A typed nil, or an error whose methods panic, is Unexpected.
func Error(err error) error {
	if err == nil {
		return nil
	}
	return toolError(err)
}

// HideUnknown is a [Rule] for tools whose errors may hold private data. It puts a fixed message in
// place of an error's text if nothing but that text tells what went wrong, and drops any output
// and the details of a database or an unreadable reply. The verdict stays, and so does a message that a
// tool's author wrote. List it last.
func HideUnknown(err error) *toolerr.ToolError {
	if err == nil {
		return nil
	}
	e := toolError(err)
	if own, ok := toolerr.As(e.Unwrap()); ok && e.Is(own) && wordsAround(err) != "" {
		return cmp.Or(HideUnknown(own), own).WithOutcome(e.Outcome()).WithCause(e.Unwrap())
	}
	switch {
	case keepsErrorText(e) && e.Code() == toolerr.CodeQuotaExhausted:
		e = e.WithMessage(quota.Message()).WithDetails("")
	case keepsErrorText(e):
		e = e.WithMessage(toolerr.Standard(e.Category()).Message()).WithDetails("")
	case e.Details() != "" && (e.Is(badReply) || fromDatabase(e.Unwrap())):
		e = e.WithDetails("")
	case e.Output() == "":
		return nil
	}
	return e.WithOutput("")
}

// fromDatabase reports whether a database's error is among the causes of a ToolError.
func fromDatabase(cause error) (found bool) {
	defer func() { found = recover() != nil || found }()
	for range maxTexts {
		var c chain
		if c.read(cause, 0); c.own == nil || c.private {
			return c.private
		}
		cause = c.own.Unwrap()
	}
	return true
}

func toolError(err error) (e *toolerr.ToolError) {
	if e, _ = err.(*toolerr.ToolError); e != nil { //nolint:errorlint // only a bare one passes unchanged
		return e
	}
	defer func() {
		if recover() != nil {
			e = bug.WithCause(faulty{err})
		}
	}()
	var c chain
	e = c.read(err, 0)
	switch {
	case c.endless:
		return bug
	case c.typedNil && c.own == nil:
		return bug.WithCause(faulty{err})
	case c.typedNil:
		return redact.Error(c.own.WithCause(faulty{err}))
	case c.own != nil:
		e = mayHaveActed(c.own, c.acted)
		if words := wordsAround(err); words != "" {
			e = mayHaveActed(e, tellsOfEarlierStep(words)).WithDetails(strings.TrimSuffix(words+"\n"+e.Details(), "\n"))
		}
	default:
		e = mayHaveActed(describe(e, err), c.acted)
		if c.notes != "" {
			e = e.WithDetails(strings.TrimPrefix(e.Details()+c.notes, "\n"))
		}
	}
	if e.Temporary() && c.wait > e.RetryAfter() {
		e = withWait(e, c.wait)
	}
	return forModel(e.WithCause(redact.Carry(err, c.secrets)), c.secrets)
}

// describe completes the verdict that types gave, which may be none, with the error's text.
func describe(k kind, err error) kind {
	text := err.Error()
	if k != nil && k.Is(bug) {
		return k
	}
	if report := fromReport(text); report != nil && (k == nil || !isReport(k)) {
		if _, ran := errors.AsType[*exec.ExitError](err); k == nil || keepsErrorText(k) || ran && k.Category() != toolerr.Aborted {
			return mayHaveActed(withVerdict(certainFromText, report, text), k != nil && k.OutcomeUnknown())
		}
		k = k.WithVerbatim(true) // such as a deadline, with what the tests had printed by then
	}
	return mayHaveActed(withExactAdvice(withText(k, err, text), text), tellsOfEarlierStep(text))
}

// withText is [describe] for a text that is no test's report.
func withText(k kind, err error, text string) kind {
	switch {
	case k == nil:
		return textError(text)
	case (k == unparsed || k == badReply) && namesReply(k, err, text):
		return mayHaveActed(textError(text), true)
	case keepsErrorText(k): // that of a joined member
		return k.WithMessage(text)
	case k.Details() != "":
		return withWrapper(k, err, text)
	case k.Retryable(): // a wrapper may tell of an earlier attempt that got further
		earlier := fromGoText(text)
		k = mayHaveActed(k, earlier != nil && earlier.OutcomeUnknown() || strings.Contains(text, "giving up after "))
	}
	return k.WithDetails(text)
}

// namesReply reports whether the words before a parser's error say more than its type: that it was
// reading a reply, or with which status that came. The words after it may quote the reply.
func namesReply(k kind, err error, text string) bool {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	before, _, _ := strings.Cut(text, err.Error())
	w := wordingOf(before)
	return statusIn(w.stated) != 0 || k == unparsed && (w.byGo == unreadResult || w.byPhrase == badReply || failedScan(before))
}

// withWrapper adds the words that [fmt.Errorf] put around an error to what its type gave.
func withWrapper(k kind, err error, text string) kind {
	for reflect.TypeOf(err) == wrapError || addsNoWords(err) {
		err = errors.Unwrap(err)
	}
	if err == nil {
		return k
	}
	inner := err.Error()
	before, after, found := strings.Cut(text, inner)
	if !found || len(inner) == len(text) || k.Details() == text {
		return k
	}
	exit, ok := err.(*exec.ExitError) //nolint:errorlint // unwrapped above
	if !ok {
		return k.WithMessage(before + k.Message() + after) // the details stay the service's own words
	}
	if strings.Contains(after, trimLines(string(exit.Stderr))) {
		k = fromRun("", ExitCode(exit), "", strings.TrimLeft(after, ":, ")) // the author has added the program's output
		after = ""
	}
	return k.WithDetails(before + k.Details() + after)
}

// wordsAround returns the words that [fmt.Errorf] put around a ToolError, with "…" in its place:
// "order 42 was created, but the mail failed: …".
func wordsAround(err error) string {
	var outermost error
	for ; err != nil; err = errors.Unwrap(err) {
		if own, ok := err.(*toolerr.ToolError); ok { //nolint:errorlint // this is the walk
			if outermost == nil {
				break
			}
			if before, after, found := strings.Cut(outermost.Error(), own.Error()); found && before+after != "" {
				return before + "…" + after
			}
			break
		}
		if outermost == nil && reflect.TypeOf(err) == wrapError {
			outermost = err
		}
	}
	return ""
}

// addsNoWords reports whether err only marks an error that [fmt.Errorf] made, as an adapter's note does.
func addsNoWords(err error) bool {
	inner := errors.Unwrap(err)
	return (reflect.TypeOf(inner) == wrapError || inner != nil && addsNoWords(inner)) && inner.Error() == err.Error()
}

var wrapError = reflect.TypeOf(fmt.Errorf("%w", errors.ErrUnsupported))

// forModel redacts and bounds e.
func forModel(e kind, known []string) kind {
	if isReport(e) && !e.Redacted() {
		e = e.WithMessage(failingParts(e.WithOutcomeAdvice(false).Message(), known)).WithDetails(failingParts(e.Details(), known))
	}
	return redact.Error(e, known...)
}

const (
	maxDepth = 10_000 // stops the walk of a chain that leads back to itself
	maxTexts = 32     // joined errors beyond these are judged by their types alone
)

// chain collects what a walk over an error and its causes finds.
type chain struct {
	own       *toolerr.ToolError // the outermost ToolError
	acted     bool               // some member's work may have been done
	wait      time.Duration      // the longest that a member was told
	secrets   []string           // credentials of the requests behind the errors
	notes     string             // lines that the errors hold but leave out of their text
	private   bool               // a database's words, which may quote its rows, gave the verdict
	textsRead int
	typedNil  bool
	endless   bool
}

// read returns the kind of err by its type and the types of its causes, or nil.
func (c *chain) read(err error, depth int) kind {
	c.endless = c.endless || depth > maxDepth
	if err == nil || c.endless {
		return nil
	}
	if isNil(err) {
		c.typedNil = true
		return nil
	}
	var inner kind
	actedBefore := c.acted
	switch e := err.(type) { //nolint:errorlint // this is the walk
	case *toolerr.ToolError:
		if c.own == nil {
			c.own = e
		}
		return e
	case interface{ Unwrap() error }:
		inner = c.read(e.Unwrap(), depth+1)
	case interface{ Unwrap() []error }:
		inner = c.readJoined(e.Unwrap(), depth+1)
	}
	if c.own != nil || c.typedNil {
		return inner
	}
	if neverSent(err) {
		c.acted = actedBefore
		return notConnected(err, inner)
	}
	return c.fromType(err, inner)
}

// readJoined returns the kind of the first member that has one, and prefers a type to mere words. Any
// member can make the outcome unknown, and so can one that nothing recognises, if the verdict would
// invite a retry.
func (c *chain) readJoined(members []error, depth int) (first kind) {
	doubt := false
	for _, m := range members {
		k := c.read(m, depth)
		if k == nil && m != nil && !c.endless && !c.typedNil {
			if c.textsRead++; c.textsRead <= maxTexts {
				k = c.readMember(m.Error())
			}
			doubt = doubt || k == nil || !k.Temporary()
		}
		if first == nil || k != nil && byWords(first) && !byWords(k) {
			first = k
		}
		if k != nil {
			c.acted, c.wait = c.acted || k.Outcome().MayHaveActed(), max(c.wait, k.RetryAfter())
		}
	}
	c.acted = c.acted || doubt && c.own == nil && first != nil && first.Temporary()
	return first
}

// readMember returns the kind of a joined error that has only its text, or nil. A test's report is
// not read for phrases; [describe] finds it in the text of the whole.
func (c *chain) readMember(text string) kind {
	if fromReport(text) == nil {
		k := textError(text)
		if k.Category() != toolerr.Unknown {
			return k
		}
		c.acted = c.acted || k.OutcomeUnknown()
	}
	return nil
}

func isNil(err error) bool {
	switch v := reflect.ValueOf(err); v.Kind() {
	case reflect.Pointer, reflect.Map, reflect.Slice, reflect.Func, reflect.Chan:
		return v.IsNil()
	default:
		return false
	}
}

// faulty keeps an error whose methods may panic within reach of errors.Is and errors.As, without
// passing the panic on to whoever calls them.
type faulty struct{ err error }

func (faulty) Error() string { return "a nil error value, or one whose methods panic" }

func (f faulty) Is(target error) bool {
	defer func() { _ = recover() }()
	return errors.Is(f.err, target)
}

func (f faulty) As(target any) bool {
	defer func() { _ = recover() }()
	return errors.As(f.err, target)
}
