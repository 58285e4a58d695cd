package executor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	toolerr "github.com/toolpipe/toolpipe/errors"
	"github.com/toolpipe/toolpipe/errors/classify"
	"github.com/toolpipe/toolpipe/executor/internal/arguments"
	"github.com/toolpipe/toolpipe/executor/internal/schema"
	"github.com/toolpipe/toolpipe/middleware"
)

// Tool describes a tool to [Register].
type Tool struct {
	// Name is 1 to 128 letters, digits, '_', '-' or '.', as in MCP. OpenAI and Anthropic refuse a dot;
	// every API takes a name that has none, starts with a letter, and is at most 64 long.
	Name, Description string
	Effect            middleware.Effect
	// OnlyAdds says that a write changes and removes nothing that was there. An MCP host may then ask its
	// user for less. It does not make the tool safe to repeat.
	OnlyAdds bool
	// Timeout, if set, replaces the pipeline's limit for this tool, longer or shorter.
	Timeout time.Duration
	// Layers are the tool's own. They go inside the pipeline.
	Layers middleware.Middleware
	// Refine edits the inferred input schema, once: enums, bounds, patterns, defaults and so on.
	// The arguments are held to the result, and the model is shown it in a form that its API takes.
	Refine func(*jsonschema.Schema)
}

// Definition is what a model needs to know about a tool. As JSON it has only name, description and
// input_schema, as Anthropic's API takes them.
type Definition struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// InputSchema suits OpenAI, Anthropic, Gemini and MCP as it is.
	InputSchema json.RawMessage `json:"input_schema"`
	// StrictSchema takes its place in OpenAI's strict mode: every field is required, and null leaves out
	// an optional one. It is nil if that mode cannot express the input, such as a map or an any.
	StrictSchema json.RawMessage `json:"-"`
	// OutputSchema is nil if the result's type does not tell its shape.
	OutputSchema json.RawMessage   `json:"-"`
	Effect       middleware.Effect `json:"-"`
	OnlyAdds     bool              `json:"-"`
}

type tool struct {
	Definition
	handler middleware.Handler
}

var toolName = regexp.MustCompile(`^[\w.-]{1,128}$`)

// Register adds fn as a tool. In is a struct or a map, and gives the schema: a field is named by
// its json tag, described by its jsonschema tag, and required unless it is omitempty or omitzero.
//
// A bad or duplicate name, and a type that JSON cannot express, are errors.
func Register[In, Out any](e *Executor, t Tool, fn func(context.Context, In) (Out, error)) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("executor: tool %q: %w", t.Name, err)
		}
	}()
	switch {
	case !toolName.MatchString(t.Name):
		return errors.New("a name is 1 to 128 letters, digits, '_', '-' or '.'")
	case fn == nil:
		return errors.New("the function is nil")
	case t.Timeout < 0:
		return errors.New("the timeout is negative")
	}
	def := Definition{Name: t.Name, Description: t.Description, Effect: t.Effect, OnlyAdds: t.OnlyAdds}
	input, err := def.describeInput(reflect.TypeFor[In](), t.Refine)
	if err != nil {
		return fmt.Errorf("input: %w", err)
	}
	if err := def.describeOutput(reflect.TypeFor[Out]()); err != nil {
		return fmt.Errorf("output: %w", err)
	}
	entry := middleware.Entry{Layers: e.layersOf(t), Handler: handler(input, fn), Encode: encodeResult}
	// The early look costs an encoding, and Default alone has no use for it.
	if (e.ownLayers || t.Layers != nil) && !schema.AlwaysEncodes(reflect.TypeFor[Out]()) {
		entry.Check = func(_ context.Context, v any) error { return checkResult(v) }
	}
	return e.add(&tool{def, entry.Build()})
}

// describeInput sets the input's schemas, and returns the decoder that holds arguments to them.
func (d *Definition) describeInput(t reflect.Type, refine func(*jsonschema.Schema)) (*arguments.Decoder, error) {
	s, err := schema.Input(t)
	if err != nil {
		return nil, err
	}
	if refine != nil {
		refine(s)
	}
	decoder, err := arguments.NewDecoder(t, s)
	if err != nil {
		return nil, err
	}
	if d.InputSchema, err = schema.Portable(s); err != nil {
		return nil, err
	}
	d.StrictSchema, err = schema.Strict(s)
	return decoder, err
}

func (d *Definition) describeOutput(t reflect.Type) error {
	for isResult(t) {
		t = reflect.Zero(schema.Pointee(t)).MethodByName("Get").Type().Out(0)
	}
	s, err := schema.Output(t)
	if s != nil {
		d.OutputSchema, err = toolerr.Encode(s)
	}
	return err
}

func (e *Executor) layersOf(t Tool) middleware.Middleware {
	m := e.pipeline
	if t.Timeout > 0 {
		m = middleware.OverrideTimeout(m, t.Timeout)
	}
	if t.Layers != nil {
		m = middleware.Chain(m, t.Layers)
	}
	return m
}

func (e *Executor) add(t *tool) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.tools[t.Name] != nil {
		return errors.New("the name is already registered")
	}
	e.tools[t.Name] = t
	return nil
}

// handler decodes inside the pipeline, so that layers see bad arguments and each attempt gets an
// input of its own.
func handler[In, Out any](input *arguments.Decoder, fn func(context.Context, In) (Out, error)) middleware.Handler {
	return func(ctx context.Context, call middleware.Call) (any, error) {
		args, err := call.JSONArgs()
		if err != nil {
			return nil, err
		}
		var in In
		if err := input.Decode(args, &in); err != nil {
			return nil, err
		}
		// Counting comes before the look at ctx, so a batch either sees this write or it never starts.
		if running := runningWrites(ctx, call); running != nil {
			running.Add(1)
			defer running.Add(-1)
		}
		if ctx.Err() != nil {
			return nil, middleware.Unsent(classify.Context(ctx))
		}
		return fn(ctx, in)
	}
}

// Definitions lists the tools by name. The order is stable, which a model API's prompt cache needs.
func (e *Executor) Definitions() []Definition {
	e.mu.RLock()
	defer e.mu.RUnlock()
	defs := make([]Definition, 0, len(e.tools))
	for _, t := range e.tools {
		def := t.Definition
		def.InputSchema, def.StrictSchema = slices.Clone(def.InputSchema), slices.Clone(def.StrictSchema)
		def.OutputSchema = slices.Clone(def.OutputSchema)
		defs = append(defs, def)
	}
	slices.SortFunc(defs, func(a, b Definition) int { return strings.Compare(a.Name, b.Name) })
	return defs
}
