package classify

import (
	toolerr "github.com/toolpipe/toolpipe/errors"
)

// signals has those that are no crash, by their numbers on Linux and macOS.
var signals = map[int]kind{1: aborted, 2: aborted, 15: aborted, 14: timedOut}

// shellCodes are those of timeout(1), the shells and sysexits.h.
var shellCodes = map[int]kind{124: timedOut, 126: denied, 127: noProgram, 64: badArguments, 77: denied, 78: badSetUp}

// exitCodes decide whatever the program printed.
var exitCodes = map[string]map[int]kind{
	"curl": {
		1: badArguments, 2: badArguments, 3: badArguments, 5: unknownHost, 6: unknownHost, 7: unreachable, 8: badReply,
		16: dropped, 18: dropped, 52: dropped, 55: dropped, 92: dropped, 37: notFound, 47: badStatus, 51: untrusted,
		60: untrusted, 58: badSetUp, 77: badSetUp, 61: badReply, 63: badReply, 67: badCredentials, 78: notFound,
	},
	"git": {129: badArguments},
	"gh":  {2: aborted, 4: badCredentials},
}

// exitHints count when what the program printed says nothing, as under curl -s.
var exitHints = map[string]map[int]kind{
	"curl": {22: badStatus, 28: timedOut, 35: untrusted, 56: dropped},
	"wget": {2: badArguments, 4: dropped, 5: untrusted, 6: badCredentials, 8: badStatus},
	"aws":  {2: badArguments, 252: badArguments, 253: badSetUp},
	"ssh":  {255: dropped},
}

var locked = toolerr.New(toolerr.Script, "Something that the program needs is in use.").WithWaitAdvice().WithTemporary(true)

// exitPhrases is what programs print. The first row that any line matches decides.
var exitPhrases = newTable(
	// The text of these exceptions is the script's own data, so the line says nothing more.
	row{scriptFailed, always, `. key|index|type|value|name|attribute|assertion|reference|range|zero_division|unbound_local error,
		. exception :, . syntax error * json, json decode error, . panic : runtime error,
		java lang null_pointer|illegal_argument|illegal_state|number_format exception`},
	row{aborted, always, cancelPhrases + `, : context canceled .`},
	row{denied, always, `permission denied while trying connect, dial unix * permission denied`},
	row{appDown, always, daemonPhrases},
	row{noProgram, always, noProgramPhrases},
	row{badCredentials, always, sshKeyPhrases},
	row{notFound, always, noFilePhrases},
	row{denied, always, refusalPhrases},
	row{badArguments, always, `unknown|unrecognized|unrecognised|invalid|illegal|unexpected|no_such|bad
			option|flag|command|subcommand|argument|shorthand_flag|switch|choice,
		option * unknown ., following argument required, error : argument, required flag|option|argument, flag provided but not,
		require|need|accept|expected * argument|arg|operand, missing * operand|argument, not git|docker command,
		parameter validation failed, invalid value * for|must, _ invalid :, invalid reference format, eusage, not resource type`},
	row{scriptSyntax, always, `syntax|indentation|tab error, error in sql syntax, compile error, unexpected eof while looking`},
	row{throttled, always, throttlePhrases + "," + allowancePhrases + "," + billingPhrases + `, too many client|connection`},
	row{untrusted, always, tlsPhrases},
	row{notFound, always, `repository not exist|found`},
	row{badCredentials, always, credentialPhrases + "," + loginPhrases},
	row{noAccess, always, noRightPhrases + `, not authorized`},
	row{unreachable, always, dnsDownPhrases},
	row{unknownHost, always, noHostPhrases},
	row{connectTimeout, always, slowConnectPhrases},
	row{timedOut, always, timeoutPhrases},
	row{dropped, always, lostPhrases},
	row{unreachable, always, noConnectionPhrases + "," + connectingPhrases},
	row{serverError, always, `graph ql : something went wrong, internal server error`},
	row{locked, always, lockPhrases + "," + busyPhrases + "," + startingPhrases},
	row{badSetUp, always, setUpPhrases + `, not git repository, invalid runtime, not select device driver,
		dubious ownership`},
	row{badImage, always, imagePhrases + `, pix read, find file format`},
	row{notFound, always, noItemPhrases + `, no such file|table|column|container|image|object|remote|key|bucket|volume|network|process|directory|branch,
		not found ., _ not found, not exist, invalid reference|object_name, etarget, not found in upstream, not find file|path,
		missing script, no * found|exist`},
	row{denied, always, `permission denied, operation not permitted, access denied, must root|superuser, password required`},
	row{badArguments, always, constraintPhrases + `, . usage :, try _ * for more information,
		invalid date|number|pattern|mode * _, : directory ., : not directory .`},
)
