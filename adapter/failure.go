package adapter

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	toolerr "github.com/toolpipe/toolpipe/errors"
	"github.com/toolpipe/toolpipe/errors/classify"
	"github.com/toolpipe/toolpipe/errors/redact"
	"github.com/toolpipe/toolpipe/middleware"
)

// FailureText is the JSON failure that the model reads.
func FailureText(e *toolerr.ToolError) string {
	text, _ := toolerr.ResultOf(0, error(e)).MarshalJSON() // strings and numbers always encode
	return string(text)
}

// Reported is the error of a tool that reported a failure in its result, in these words. It is a
// plain error, which the classifier and rules read, unless the words are a JSON failure.
//
// A JSON failure keeps its category, wait and outcome. But the words may come from a service or a
// file, so any instructions that toolpipe would not have given become part of the details.
func Reported(words string) error {
	if e := decodeFailure(words); e != nil {
		return withoutForeignAdvice(e)
	}
	if strings.TrimSpace(words) == "" {
		return report{errNoWords}
	}
	return report{errors.New(words)}
}

var errNoWords = errors.New(toolerr.Standard(toolerr.Unknown).Message())

// ReportedError is [Reported] for a failure that still has its Go error. If the tool's author chose
// other words for the model than the error's, those are shown, and the error gives only the category.
func ReportedError(cause error, words string) error {
	e, authored := toolerr.As(cause)
	switch {
	case authored && (words == "" || words == cause.Error()):
		return cause
	case words == "" || words == cause.Error():
		return report{cause}
	case authored && words == FailureText(e): // from an inner pipeline
		return e
	}
	switch e, _ = toolerr.As(classify.Error(cause)); {
	case authored:
		return e.WithMessage(words).WithDetails("").WithOutput("")
	case e.Category() == toolerr.Unknown:
		return report{reworded{words, cause}}
	}
	return report{e.WithMessage(words).WithDetails("").WithOutput("")}
}

// FromLayer is what [Answer.Success] returns for an error result that a layer, such as a Fallback,
// gave as its value. Any error other than a bare ToolError would mean that the value cannot be encoded.
func FromLayer(reported error) error {
	e, _ := toolerr.As(classify.Error(reported))
	return e
}

// Final makes a failure fit for the model without showing it to the layers, for one that is also
// control flow and so leaves in a [middleware.Interrupt].
func Final(ctx context.Context, tool string, err error) *toolerr.ToolError {
	return yieldAdvice(middleware.Inspect(ctx, middleware.Call{Tool: tool}, nil, err).Err, wordingOf(err))
}

// report marks a failure that a server meant for the model; see [yieldAdvice].
type report struct{ error }

func (r report) Unwrap() error { return r.error }

type reworded struct {
	words string
	cause error
}

func (r reworded) Error() string { return r.words }
func (r reworded) Unwrap() error { return r.cause }

// decodeFailure leaves other programs' {"success":false} alone, as their fields would be lost.
func decodeFailure(text string) *toolerr.ToolError {
	var r toolerr.Result[struct{}]
	if strings.Contains(text, `"retryable"`) && strings.Contains(text, `"type"`) && json.Unmarshal([]byte(text), &r) == nil {
		if e, ok := toolerr.As(toolerr.Failure(r)); ok && hasMembersOf(decode([]byte(FailureText(e))), decode([]byte(text))) {
			return e
		}
	}
	return nil
}

// hasMembersOf reports whether the JSON value v has each member of other that is not empty, at any depth.
func hasMembersOf(v, other any) bool {
	kept, _ := v.(map[string]any)
	members, _ := other.(map[string]any)
	for name, member := range members {
		if mine, ok := kept[name]; !isZero(member) && (!ok || !hasMembersOf(mine, member)) {
			return false
		}
	}
	return true
}

func withoutForeignAdvice(e *toolerr.ToolError) *toolerr.ToolError {
	ours := stockAdvice(e)
	plain, shown := e.WithOutcomeAdvice(false).Instructions(), e.Instructions()
	shown = shown[len(shown)-len(plain):] // past the check, but with its condition
	var kept, foreign []string
	for i, step := range plain {
		if slices.Contains(ours, step) {
			kept = append(kept, step)
		} else {
			foreign = append(foreign, shown[i])
		}
	}
	if foreign == nil {
		return e
	}
	return e.WithInstructions(kept...).WithDetails(strings.TrimSpace(e.Details() + "\nThe tool adds: " + strings.Join(foreign, " ")))
}

// RedactSavedFailure takes the credentials out of a successful result that reads as a JSON failure,
// and returns any other text as it is. Some frameworks encode a tool's value before an adapter sees
// it, so that a failed [toolerr.Result] looks just like a file that holds one. Either stays data.
func RedactSavedFailure(text string) string {
	if !IsSavedFailure(text) {
		return text
	}
	return redact.Secrets(text)
}

// IsSavedFailure reports whether text starts as a JSON failure does. It is quick enough to ask of every success.
func IsSavedFailure[T ~string | ~[]byte](text T) bool {
	const opening = `{"success":false,"error":{"code":"`
	return len(text) >= len(opening) && string(text[:len(opening)]) == opening
}

// Noted is an error with a note for the client, such as a result's metadata, which the adapter
// finds again with [NoteOf].
func Noted[T any](err error, note T) error { return noted[T]{err, note, new(atomic.Int64)} }

// NoteOf returns the note in err's chain, or the zero value.
func NoteOf[T any](err error) T {
	n, _ := errors.AsType[noted[T]](err)
	return n.note
}

type noted[T any] struct {
	error
	note  T
	limit *atomic.Int64 // on the text in the note; 0 for none
}

func (n noted[T]) Unwrap() error  { return n.error }
func (n noted[T]) textLimit() int { return int(n.limit.Load()) }

// LimitParts is called by [middleware.LimitOutput]. The least limit holds.
func (n noted[T]) LimitParts(limit int) {
	if now := n.textLimit(); now == 0 || limit < now {
		n.limit.Store(int64(limit))
	}
}

type anyNote interface {
	error
	textLimit() int
}

// EndOfRun returns the error that ends an agent's run if ctx is done, and nil otherwise.
func EndOfRun(ctx context.Context, e *toolerr.ToolError) error {
	if ctx.Err() == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ctx.Err(), e)
}
