package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/hashicorp/go-retryablehttp"

	toolerr "github.com/toolpipe/toolpipe/errors"
)

const planted = "FAKE" // every credential in a sample contains it

// passPercent is the score that each group needs.
var passPercent = map[string]int{replies: 97, osascript: 97, programs: 97, texts: 95, runs: 95}

type tally struct{ right, all int }

func (t tally) add(right bool) tally {
	if right {
		t.right++
	}
	t.all++
	return t
}

func (t tally) String() string {
	return fmt.Sprintf("%4d/%-4d %5.1f%%", t.right, t.all, 100*float64(t.right)/float64(t.all))
}

// miss says what is wrong with e as the error for s, or returns "".
func (s sample) miss(e *toolerr.ToolError) string {
	got, want := verdict{e.Category(), e.Temporary(), e.Code(), e.RetryAfter().Milliseconds()}, *s.Want
	if want.Code == "" {
		want.Code = got.Code
	}
	if slices.Contains(s.Also, got.Category) {
		want.Category, want.Code = got.Category, got.Code
	}
	if got != want {
		return fmt.Sprintf("  got  %s\n  want %s\n", got, s.Want)
	}
	for _, part := range s.Keep {
		if !strings.Contains(e.Error(), part) {
			return fmt.Sprintf("  lost %q\n", part)
		}
	}
	return ""
}

// misleads reports whether e has a wrong category, which is worse than none.
func (s sample) misleads(e *toolerr.ToolError) bool {
	c := e.Category()
	return c != toolerr.Unknown && c != s.Want.Category && !slices.Contains(s.Also, c)
}

// score writes the report, and returns whether the classifier passed.
func score(w io.Writer, samples []sample) bool {
	var total, ours, peer, warned tally
	files, groups := map[string]tally{}, map[string]tally{}
	leaks, misled := 0, 0
	for _, s := range samples {
		right := true
		for _, err := range s.classify() {
			e, _ := toolerr.As(err)
			if miss := s.miss(e); miss != "" {
				right = false
				fmt.Fprintf(w, "miss %s\n%s", s.ID, miss)
			}
			if wire, _ := json.Marshal(e); strings.Contains(e.Error()+string(wire), planted) {
				leaks++
				fmt.Fprintf(w, "leak %s: %q\n", s.ID, e.Error())
			}
			if s.Written {
				if warned = warned.add(e.OutcomeUnknown()); !e.OutcomeUnknown() {
					fmt.Fprintf(w, "no warning %s\n", s.ID)
				}
			}
			if s.group() == texts && s.misleads(e) {
				misled++
			}
			if s.group() == replies {
				resp := &http.Response{StatusCode: s.Status, Header: s.header()}
				retry, _ := retryablehttp.DefaultRetryPolicy(context.Background(), resp, nil)
				ours, peer = ours.add(e.Temporary() == s.Want.Temporary), peer.add(retry == s.Want.Temporary)
			}
		}
		total, files[s.file], groups[s.group()] = total.add(right), files[s.file].add(right), groups[s.group()].add(right)
	}
	fmt.Fprintln(w, "Right on category, temporary, code and wait together:")
	for _, tallies := range []map[string]tally{files, groups, {"all": total}} {
		for _, name := range slices.Sorted(maps.Keys(tallies)) {
			fmt.Fprintf(w, "  %-16s %s\n", name, tallies[name])
		}
	}
	fmt.Fprintf(w, "Error texts given a wrong category other than unknown: %d of %d\n", misled, groups[texts].all)
	fmt.Fprintf(w, "Possible writes with no warning: %d of %d\n", warned.all-warned.right, warned.all)
	fmt.Fprintf(w, "Wrong retry decisions on %d HTTP replies: toolpipe %d, go-retryablehttp %d\n",
		ours.all, ours.all-ours.right, peer.all-peer.right)
	fmt.Fprintf(w, "Leaks: %d\n", leaks)
	passed := leaks == 0
	for name, t := range groups {
		passed = passed && 100*t.right >= passPercent[name]*t.all
	}
	return passed
}
