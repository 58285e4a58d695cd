package toolerr

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// The sentences in this file are written from an error's outcome and wait each time that they are
// read, so they stay true when either changes.

const (
	nothingDone  = "Nothing was done."
	checkOutcome = "This call may have taken effect. Check whether it did before you repeat it."
	checkEarlier = "An earlier step of this call may have taken effect. Check that before you repeat the call."
	onlyIfNot    = "Only if it did not: "
)

// WithWaitAdvice returns a copy whose instructions say when to call again: "Wait 20 s, then call
// again." The time is [ToolError.RetryAfter], or "a little" if there is none.
func (e *ToolError) WithWaitAdvice() *ToolError {
	c := e.copy()
	c.advisesWait = true
	return c
}

// WithOutcomeAdvice returns a copy that does, or does not, tell the model what became of the work.
// The pipeline turns this on for a call that never ran, and for a write that did.
//
// With it, the message of a call that did not run ends with "Nothing was done." If the outcome is
// unknown or the failure is temporary, the first instruction is to check before calling again, and
// the error is not retryable.
func (e *ToolError) WithOutcomeAdvice(on bool) *ToolError {
	if on == e.advisesOutcome {
		return e
	}
	c := e.copy()
	c.advisesOutcome = on
	return c
}

// Message says what happened.
func (e *ToolError) Message() string {
	if !e.saysNothingDone() {
		return e.message
	}
	last, _ := utf8.DecodeLastRuneInString(e.message)
	switch {
	case e.message == "":
		return nothingDone
	case unicode.IsLetter(last), unicode.IsDigit(last):
		return e.message + ". " + nothingDone
	}
	return e.message + " " + nothingDone
}

// WithMessage returns a copy with another message.
func (e *ToolError) WithMessage(message string) *ToolError {
	c := e.rewritten()
	c.setMessage(message)
	return c
}

// Instructions say what to do next. They come from the tool's author or from toolpipe, never from a
// service. A check comes first, then a wait, then the rest. After a check, the first step that
// leads to another call starts with "Only if it did not", or it would read as an order to write twice.
func (e *ToolError) Instructions() []string {
	var steps []string
	check := e.checkStep()
	checks := check != "" && !slices.Contains(e.instructions, check)
	if checks {
		steps = append(steps, check)
	}
	if e.advisesWait {
		steps = append(steps, e.waitStep())
	}
	steps = append(steps, e.instructions...)
	if !e.noCondition && (checks || check != "" && e.advisesWait) {
		if i := slices.IndexFunc(steps, leadsToCall); i >= 0 {
			steps[i] = onlyIfNot + withFirst(unicode.ToLower, steps[i])
		}
	}
	return steps
}

// leadsToCall reports whether a step tells the model to make the call once more.
func leadsToCall(step string) bool {
	return strings.HasSuffix(step, ", then call again.") && !strings.HasPrefix(step, onlyIfNot) ||
		slices.ContainsFunc(categories[:], func(c traits) bool { return c.leadsToCall && c.instruction == step })
}

// withFirst changes the case of a sentence's first letter, unless it starts with a name such as GitHub or list_items.
func withFirst(toCase func(rune) rune, sentence string) string {
	word, _, _ := strings.Cut(sentence, " ")
	first, size := utf8.DecodeRuneInString(word)
	if word == "" || strings.ContainsFunc(word[size:], func(c rune) bool { return unicode.IsUpper(c) || c == '_' }) {
		return sentence
	}
	return string(toCase(first)) + sentence[size:]
}

// WithInstructions returns a copy with these instructions in place of the earlier ones. A check
// that the outcome calls for stays.
func (e *ToolError) WithInstructions(steps ...string) *ToolError {
	c := e.rewritten()
	c.setInstructions(steps)
	return c
}

// setMessage and setInstructions undo Message and Instructions. Text that is read from an error and
// put back, or sent as JSON and decoded, must not turn e's advice into fixed words.
func (e *ToolError) setMessage(message string) {
	if rest, ok := strings.CutSuffix(message, nothingDone); ok && e.saysNothingDone() {
		message = strings.TrimSuffix(rest, " ")
	}
	e.message = message
}

func (e *ToolError) setInstructions(steps []string) {
	steps, e.noCondition = slices.Clone(steps), false
	if check := e.checkStep(); check != "" {
		if len(steps) > 0 && steps[0] == check {
			steps = steps[1:]
		}
		for i, step := range steps {
			if rest, ok := strings.CutPrefix(step, onlyIfNot); ok {
				step = withFirst(unicode.ToUpper, rest)
			}
			if leadsToCall(step) {
				steps[i] = step
				break
			}
		}
	}
	if e.advisesWait = len(steps) > 0 && steps[0] == e.waitStep(); e.advisesWait {
		steps = steps[1:]
	}
	e.instructions = nil
	if len(steps) > 0 {
		e.instructions = steps
	}
}

func (e *ToolError) saysNothingDone() bool { return e.advisesOutcome && e.outcome == OutcomeNotRun }

// checkStep is the check that must come before a repeat, or "" if none is needed.
func (e *ToolError) checkStep() string {
	switch {
	case e.advisesOutcome && e.outcome == OutcomeUnknown:
		return checkOutcome
	case e.advisesOutcome && e.outcome == OutcomeFailed && e.temporary:
		return checkEarlier
	}
	return ""
}

func (e *ToolError) waitStep() string {
	wait := "a little"
	if e.retryAfter > 0 {
		wait = FormatWait(e.retryAfter)
	}
	return "Wait " + wait + ", then call again."
}

// FormatWait writes d as instructions do, such as "20 s" or "5 min". It rounds up, so that nobody
// comes back early.
func FormatWait(d time.Duration) string {
	switch {
	case d <= 2*time.Minute:
		return fmt.Sprintf("%.0f s", max(1, math.Ceil(d.Seconds())))
	case d <= 2*time.Hour:
		return fmt.Sprintf("%.0f min", math.Ceil(d.Minutes()))
	case d <= 48*time.Hour:
		return fmt.Sprintf("%.0f h", math.Ceil(d.Hours()))
	}
	return fmt.Sprintf("%.0f days", math.Ceil(d.Hours()/24))
}
