package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func loadLines(t *testing.T, lines string) ([]sample, error) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "a.jsonl"), []byte(lines), 0o600))
	return load(dir)
}

func TestScore(t *testing.T) {
	for _, tt := range []struct {
		line, shows string
		passes      bool
	}{
		{`{"status":402,"want":{"category":"rate-limit","code":"QUOTA_EXHAUSTED"}}`, "1/1", true},
		{`{"status":403,"body":"Rate limited","want":{"category":"rate-limit","temporary":true}}`, "toolpipe 0, go-retryablehttp 1", true},
		{`{"id":"a","status":429,"headers":{"retry-after":"1"},"want":{"category":"rate-limit","temporary":true}}`, "miss a", false},
		{`{"id":"b","program":"sh","exit":1,"stderr":"FAKE","want":{"category":"script_error"}}`, "leak b", false},
		{`{"text":"no such table: a","want":{"category":"not_found"},"also":["validation_error"]}`, "unknown: 0 of 1", true},
		{`{"text":"no such table: a","want":{"category":"auth"}}`, "unknown: 1 of 1", false},
		{`{"text":"HTTP 502","want":{"category":"http","temporary":true},"may_have_written":true}`, "no warning: 0 of 1", true},
		{`{"id":"c","text":"boom","want":{"category":"unknown"},"may_have_written":true}`, "no warning c", true},
		{`{"program":"go","exit":1,"stdout":"--- FAIL: TestA\n","stderr":"401 Unauthorized","keep":["TestA","401"]}`, "test runs", true},
		{`{"program":"go","exit":1,"stdout":"--- FAIL: TestA\n","keep":["TestB"]}`, `lost "TestB"`, false},
	} {
		samples, err := loadLines(t, tt.line+"\r\n\r\n")
		require.NoError(t, err)
		var out strings.Builder
		assert.Equal(t, tt.passes, score(&out, samples), tt.line)
		assert.Contains(t, out.String(), tt.shows)
	}
}

func TestBadInput(t *testing.T) {
	for lines, want := range map[string]string{"": "no .jsonl file", "\n{": "a.jsonl:2", `{"status":400}`: `needs "want"`} {
		_, err := loadLines(t, lines)
		assert.ErrorContains(t, err, want)
	}
}
