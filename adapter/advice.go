package adapter

import (
	"errors"
	"slices"
	"strings"

	toolerr "github.com/toolpipe/toolpipe/errors"
	"github.com/toolpipe/toolpipe/errors/classify"
)

// A tool that was not written for toolpipe often says itself what to do next. Its words stay in the
// message, and our stock advice gives way to them.

// wording is what is known of the words of an attempt's failure. The zero value is for no failure,
// and for a ToolError, whose instructions its author chose.
type wording struct {
	reported bool // they come from an error result; see [Reported]
	blank    bool // that result had no text
	advice   advice
}

func wordingOf(err error) wording {
	_, reported := errors.AsType[report](err)
	switch e, classified := toolerr.As(err); {
	case !classified:
		return wording{reported, errors.Is(err, errNoWords), adviceIn(err.Error())}
	case reported: // by ReportedError, which put the words in the message
		return wording{reported: true, advice: adviceIn(e.Message())}
	}
	return wording{}
}

// yieldAdvice takes out of e the stock advice that the tool's own words replace or contradict. The
// warning that a write may have happened stays, and so does whatever a rule of the author's added.
func yieldAdvice(e *toolerr.ToolError, w wording) *toolerr.ToolError {
	if w == (wording{}) || e.Verbatim() || e.Outcome() == toolerr.OutcomeNotRun {
		return e
	}
	stock := toolerr.Standard(e.Category())
	if !w.blank && onlyStock(e) { // a rule has hidden the words
		return e
	}
	switch {
	case w.advice&noRepeat != 0 && e.Temporary():
		return without(e, stockAdvice(e)).WithTemporary(false)
	case e.Temporary(), e.Code() == toolerr.CodeQuotaExhausted: // a service that says "try again" may not know better
	case w.advice&nextStep != 0:
		return without(e, stockAdvice(e))
	case w.advice != 0: // an instruction that forbids the call agrees with the tool
		return without(e, slices.DeleteFunc(stockAdvice(e), func(step string) bool { return strings.HasPrefix(step, "Do not ") }))
	}
	if w.reported && e.Category() == toolerr.Unknown {
		return without(e, stock.Instructions())
	}
	return e
}

// onlyStock reports whether e says no more than its category does.
func onlyStock(e *toolerr.ToolError) bool {
	return e.Message() == toolerr.Standard(e.Category()).Message() && e.Details() == "" && e.Output() == ""
}

// stockAdvice returns the instructions that toolpipe may have given e by itself, apart from the warning.
func stockAdvice(e *toolerr.ToolError) []string {
	plain := e.WithOutcomeAdvice(false)
	stock := append(toolerr.Standard(e.Category()).Instructions(), plain.WithInstructions().WithWaitAdvice().Instructions()...)
	if slices.ContainsFunc(plain.Instructions(), func(step string) bool { return !slices.Contains(stock, step) }) {
		// Only the classifier knows whether that step is its own or a rule's.
		if again, _ := toolerr.As(classify.Error(errors.New(plain.WithInstructions().Error()))); again.Category() == e.Category() {
			stock = append(stock, again.Instructions()...)
		}
	}
	return stock
}

func without(e *toolerr.ToolError, steps []string) *toolerr.ToolError {
	kept := slices.DeleteFunc(e.WithOutcomeAdvice(false).Instructions(), func(step string) bool { return slices.Contains(steps, step) })
	return e.WithInstructions(kept...).WithRedacted(e.Redacted())
}
