package toolerr

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

type wireError struct {
	Code         Code     `json:"code"`
	Type         Category `json:"type"`
	Message      string   `json:"message"`
	Details      string   `json:"details,omitempty"`
	Output       string   `json:"output,omitempty"`
	Instructions []string `json:"instructions,omitempty"`
	Retryable    bool     `json:"retryable"`
	Temporary    *bool    `json:"temporary,omitempty"` // only where the other fields do not imply it
	RetryAfterMS float64  `json:"retry_after_ms,omitempty"`
	Outcome      string   `json:"outcome,omitempty"`
}

func (e *ToolError) wire() *wireError {
	w := &wireError{
		Code: e.Code(), Type: e.category, Message: e.Message(), Details: e.details, Output: e.output,
		Instructions: e.Instructions(), Retryable: e.Retryable(),
		RetryAfterMS: math.Ceil(float64(e.retryAfter) / float64(time.Millisecond)), // whoever obeys it must not come back early
	}
	if e.outcome.MayHaveActed() {
		w.Outcome = e.outcome.String()
	}
	if w.temporary() != e.temporary {
		w.Temporary = &e.temporary
	}
	return w
}

func (w *wireError) temporary() bool {
	if w.Temporary != nil && !w.Retryable {
		return *w.Temporary
	}
	return w.Retryable || w.Outcome == OutcomeUnknown.String() && categories[w.Type].temporary
}

// outcome reads "not run" from the end of the message, the only place where the wire form says it.
func (w *wireError) outcome() Outcome {
	switch {
	case w.Outcome == OutcomeUnknown.String():
		return OutcomeUnknown
	case w.Outcome == OutcomeDone.String():
		return OutcomeDone
	case strings.HasSuffix(w.Message, " "+nothingDone), w.Message == nothingDone:
		return OutcomeNotRun
	}
	return OutcomeFailed
}

// MarshalJSON gives the "error" object of the wire form. The cause is never part of it.
func (e *ToolError) MarshalJSON() ([]byte, error) { return Encode(e.wire()) }

// UnmarshalJSON reads the "error" object of the wire form.
func (e *ToolError) UnmarshalJSON(data []byte) error {
	var w wireError
	if err := json.Unmarshal(data, &w); err != nil {
		return err
	}
	*e = ToolError{
		category: w.Type, code: w.Code, details: w.Details, output: w.Output, temporary: w.temporary(), outcome: w.outcome(),
		retryAfter: time.Duration(min(max(math.Ceil(w.RetryAfterMS), 0), float64(math.MaxInt64/time.Millisecond))) * time.Millisecond,
	}
	if e.outcome == OutcomeNotRun {
		e.advisesOutcome = true
	} else if !w.Retryable {
		check := e.WithOutcomeAdvice(true).checkStep()
		e.advisesOutcome = len(w.Instructions) > 0 && w.Instructions[0] == check || e.Retryable()
	}
	e.setMessage(w.Message)
	e.setInstructions(w.Instructions)
	e.noCondition = slices.Contains(w.Instructions, e.checkStep()) && !slices.Equal(e.Instructions(), w.Instructions)
	return nil
}

// MarshalJSON gives the wire form.
func (r Result[T]) MarshalJSON() ([]byte, error) {
	if r.ok {
		return Encode(&struct {
			Success bool `json:"success"`
			Data    T    `json:"data"`
		}{true, r.data})
	}
	var data *T
	if r.failure().code == CodeAlreadyDone {
		data = &r.data
	}
	return Encode(struct {
		Success bool       `json:"success"`
		Error   *wireError `json:"error"`
		Data    *T         `json:"data,omitempty"`
	}{false, r.failure().wire(), data})
}

// UnmarshalJSON reads the wire form and refuses JSON of any other shape.
func (r *Result[T]) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	var w struct {
		Success *bool      `json:"success"`
		Data    T          `json:"data"`
		Error   *ToolError `json:"error"`
	}
	if err := json.Unmarshal(data, &w); err != nil {
		return err
	}
	switch {
	case w.Success == nil:
		return errors.New(`toolerr: a result needs "success"`)
	case *w.Success != (w.Error == nil):
		return errors.New(`toolerr: a result has an "error" if, and only if, "success" is false`)
	case *w.Success:
		*r = Result[T]{data: w.Data, ok: true}
	default:
		*r = ResultOf(w.Data, error(w.Error))
	}
	return nil
}

// Encode gives the JSON of any value as the wire form has it. It is valid UTF-8, and leaves <, > and &
// as they are: a model reads this text, not a browser.
func Encode(v any) (json.RawMessage, error) {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		return nil, err
	}
	data := b.Bytes()[:b.Len()-1]
	if !utf8.Valid(data) { // encoding/json does not look inside a json.RawMessage
		data = bytes.ToValidUTF8(data, []byte("\uFFFD"))
	}
	return data, nil
}
