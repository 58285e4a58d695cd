package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"

	toolerr "github.com/toolpipe/toolpipe/errors"
	"github.com/toolpipe/toolpipe/errors/classify"
	"github.com/toolpipe/toolpipe/executor/process"
)

// A sample is an HTTP reply, a program's exit, an error's text or a failed test run, with the
// verdict that it should get.
type sample struct {
	file    string
	ID      string
	Status  int
	Headers map[string]string
	Body    string
	Program string
	Exit    int
	Stdout  string
	Stderr  string
	Text    string
	Want    *verdict
	Also    []toolerr.Category // other categories that count as right
	Keep    []string           // what the model must get of a test run
	Written bool               `json:"may_have_written"` // the error must warn that a write may have happened
}

type verdict struct {
	Category  toolerr.Category
	Temporary bool
	Code      toolerr.Code // any code will do if this is empty
	WaitMS    int64        `json:"retry_after_ms"`
}

func (v verdict) String() string {
	return fmt.Sprintf("%s temporary=%t code=%s wait=%dms", v.Category, v.Temporary, v.Code, v.WaitMS)
}

func load(dir string) ([]sample, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var samples []sample
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".jsonl" {
			continue
		}
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		for i, line := range bytes.Split(bytes.TrimPrefix(data, []byte("\ufeff")), []byte("\n")) {
			if len(bytes.TrimSpace(line)) == 0 {
				continue
			}
			s := sample{file: entry.Name()}
			if err := json.Unmarshal(line, &s); err != nil {
				return nil, fmt.Errorf("%s:%d: %w", s.file, i+1, err)
			}
			if s.Want == nil && s.Keep != nil {
				s.Want = &verdict{Category: toolerr.Script}
			}
			if s.Want == nil || s.Status == 0 && s.Program == "" && s.Text == "" {
				return nil, fmt.Errorf(`%s:%d: a failure needs "want" or "keep", and "status", "program" or "text"`, s.file, i+1)
			}
			samples = append(samples, s)
		}
	}
	if len(samples) == 0 {
		return nil, fmt.Errorf("no .jsonl file in %s holds a failure", dir)
	}
	return samples, nil
}

// The groups that samples are scored in.
const (
	replies   = "HTTP"
	osascript = "osascript"
	programs  = "other programs"
	texts     = "error text"
	runs      = "test runs"
)

func (s sample) group() string {
	switch {
	case s.Status != 0:
		return replies
	case s.Text != "":
		return texts
	case s.Keep != nil:
		return runs
	case filepath.Base(s.Program) == "osascript":
		return osascript
	}
	return programs
}

// classify returns what the model gets. A test run gives two errors, which must both be right:
// that of a real process, and that of a tool which returns the output as its error's text.
func (s sample) classify() []error {
	switch s.group() {
	case replies:
		return []error{classify.HTTP(s.Status, s.header(), []byte(s.Body))}
	case texts:
		return []error{classify.Error(errors.New(s.Text))}
	case runs:
		return []error{classify.Error(s.replay()), classify.Error(errors.New(s.Stdout + s.Stderr))}
	}
	return []error{classify.Exit(s.Program, s.Exit, []byte(s.Stderr))}
}

// replay runs a script that has the program's name, output and exit code.
func (s sample) replay() error {
	dir, err := os.MkdirTemp("", "accuracy")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	script := filepath.Join(dir, filepath.Base(s.Program))
	if err := errors.Join(
		os.WriteFile(script, fmt.Appendf(nil, "#!/bin/sh\ncat \"$0.out\"\ncat \"$0.err\" >&2\nexit %d\n", s.Exit), 0o700),
		os.WriteFile(script+".out", []byte(s.Stdout), 0o600),
		os.WriteFile(script+".err", []byte(s.Stderr), 0o600),
	); err != nil {
		return err
	}
	_, err = process.Run(context.Background(), process.Command{Name: script})
	return cmp.Or(err, errors.New("the run did not fail"))
}

func (s sample) header() http.Header {
	h := http.Header{}
	for name, value := range s.Headers {
		h.Set(name, value)
	}
	return h
}
