package classify

import (
	"regexp"
	"strconv"
	"strings"
)

// The functions in this file find, in an error's text, the failure of a program that the tool ran.

var appleNumber = regexp.MustCompile(`^\([-−]\d{2,5}\)\.?$`)

// fromScript reads a text that ends with an AppleScript error, or returns nil.
func fromScript(text string) kind {
	text = strings.TrimSpace(text)
	if !strings.HasSuffix(strings.TrimSuffix(text, "."), ")") || !appleNumber.MatchString(text[strings.LastIndexByte(text, ' ')+1:]) {
		return nil
	}
	for _, lead := range []string{"syntax error: ", "execution error: "} {
		if i := strings.Index(text, lead); i >= 0 {
			return fromOsascript(strings.TrimSuffix(text[i:], "."))
		}
	}
	if containsAny(text, "got an error", "AppleScript", "osascript") {
		return fromOsascript("execution error: " + strings.TrimSuffix(text, "."))
	}
	return nil
}

// windowsCrash is the lowest status with which Windows ends a program that has crashed.
const windowsCrash = 0xC0000000

var exitCode = regexp.MustCompile(`(?i)^(?:exit(?:ed)?(?: with)?(?: exit| non-zero)?[ _]?(?:code|status)|return ?code)"?[ :=]+(0x[\da-f]{8}|-?\d{1,10})\b`)

// exitCodeIn reports whether a text passes on the failure of a program that the tool ran.
func exitCodeIn(text string) (code int, ran bool) {
	for _, cue := range []string{"exit", "Exit", "returncode", "return code"} {
		rest := text
		for range 4 {
			i := indexOf(rest, cue)
			if i < 0 {
				break
			}
			if m := exitCode.FindStringSubmatch(rest[i:min(len(rest), i+48)]); m != nil {
				if code, _ := strconv.ParseInt(m[1], 0, 64); code != 0 && code < 256 {
					return int(max(code, -1)), true
				} else if code >= windowsCrash {
					return -1, true
				}
			}
			rest = rest[i+len(cue):]
		}
	}
	return 1, strings.Contains(text, "Command failed: ") || strings.Contains(text, "\n") && endedProgram(text)
}

// endedProgram reports whether a traceback is that of a whole program or a script, and so not the tool's own.
func endedProgram(text string) bool {
	return containsAny(text, "\nNode.js v", `Exception in thread "main"`, "\ngoroutine 1 [", "thread 'main' ", "<main>'") ||
		containsAny(text, `File "<string>"`, `File "<stdin>"`) || startsInModule(text) ||
		strings.Contains(text, `File "`) && containsAny(text, "\nSyntaxError: ", "\nIndentationError: ")
}

// startsInModule reports whether the outermost frame of a Python traceback is a program's top level.
func startsInModule(text string) bool {
	_, frames, _ := strings.Cut(text, "Traceback (most recent call last):")
	first, _, _ := strings.Cut(strings.TrimSpace(frames), "\n")
	return containsAny(first[:min(len(first), 400)], ", in <module>", ", in _run_module_as_main")
}
