package classify

import (
	"cmp"
	"strings"
	"syscall"
)

// fromSQLState reads the five characters of a SQLSTATE, or else its first two, which are its class.
// It returns nil for a state that says too little, such as MySQL's HY000.
func fromSQLState(state string) kind {
	if k, listed := sqlStates[state]; listed || len(state) != 5 {
		return k
	}
	return sqlClasses[state[:2]]
}

var sqlClasses = map[string]kind{
	"08": dropped, "28": badCredentials, "3D": badSetUp, "F0": badSetUp, "23": brokenConstraint, "44": brokenConstraint,
	"0A": badStatement, "21": badStatement, "22": badStatement, "25": badStatement, "26": badStatement, "27": badStatement,
	"2B": badStatement, "2D": badStatement, "34": badStatement, "3B": badStatement, "3F": badStatement, "42": badStatement,
	"45": badStatement, "54": badStatement, "55": badStatement, "P0": badStatement,
	"40": lockWait, "53": overloaded, "57": dropped, "58": serverError, "XX": serverError,
}

var sqlStates = map[string]kind{
	"08001": unreachable,      // sqlclient_unable_to_establish_sqlconnection
	"08004": unreachable,      // sqlserver_rejected_establishment_of_sqlconnection
	"08P01": nil,              // protocol_violation, which PgBouncer sends for every failure of its own
	"25006": readOnly,         // read_only_sql_transaction
	"25P03": dropped,          // idle_in_transaction_session_timeout
	"25P04": timedOut,         // transaction_timeout
	"40002": brokenConstraint, // transaction_integrity_constraint_violation
	"40003": serverError,      // statement_completion_unknown
	"42501": noAccess,         // insufficient_privilege
	"53100": storageFull,      // disk_full
	"53400": tooLarge,         // configuration_limit_exceeded
	"55006": inUse,            // object_in_use
	"55P03": lockWait,         // lock_not_available
	"57014": timedOut,         // query_canceled
	"57P03": unavailable,      // cannot_connect_now
	"58P01": notFound,         // undefined_file
	"HYT00": timedOut,         // ODBC's timeout expired
	"IM002": noProgram,        // ODBC's data source not found and no default driver specified
	"P0002": notFound,         // no_data_found
	"XX001": damaged,          // data_corrupted
	"XX002": damaged,          // index_corrupted
}

// fromMySQL reads an error of MySQL or MariaDB. The number comes first, because one state, such as
// 42000, covers bad syntax, an unknown database and a missing right.
func fromMySQL(number int, state string) kind {
	return cmp.Or(mysqlNumbers[number], fromSQLState(state))
}

var mysqlNumbers = byCode(map[kind][]int{
	badCredentials: {1045, 1130, 1698, 1820, 1862, 3118, 4151},
	noAccess:       {1044, 1095, 1142, 1143, 1227, 1370, 1410},
	readOnly:       {1036, 1290, 1792, 1836},
	badSetUp:       {1046, 1049, 1129, 1251, 3159},
	overloaded:     {1037, 1040, 1041, 1135, 1203, 1226, 1461},
	lockWait:       {1020, 1205, 1213, 3572},
	inUse:          {1412, 1637},
	unavailable:    {1047},
	storageFull:    {1021, 1114},
	damaged:        {1034, 1194, 1195},
	tooLarge:       {1038, 1104, 1153, 2020},
	notFound:       {1094, 1329},
	timedOut:       {1159, 1161, 1969, 3024},
	aborted:        {1317},
	unreachable:    {2002, 2003},
	unknownHost:    {2005},
	dropped:        {1053, 1927, 2006, 2013, 4031},
	deviceFailed:   {1026},
	serverError:    {1030, 1180, 1196}, // the storage engine failed, during a commit too
	// These have the state HY000 or 01000, which says nothing.
	brokenConstraint: {1364, 3819},
	badStatement: {
		1005, 1007, 1008, 1093, 1096, 1111, 1116, 1175, 1191, 1193, 1210, 1215, 1221, 1238, 1243, 1265, 1267, 1273, 1288, 1298,
		1347, 1348, 1366, 1396, 1442, 1471, 1525, 1553, 1822, 1824, 3065, 3105, 3141, 3730, 3780,
	},
})

// fromSQLite reads a result code, whose low byte is the primary code if it is an extended one.
func fromSQLite(code int) kind { return sqliteCodes[code&0xff].kind }

// fromSQLiteName reads the name of a result code, such as SQLITE_BUSY or SQLITE_CONSTRAINT_UNIQUE.
func fromSQLiteName(name string) kind {
	name, ok := strings.CutPrefix(name, "SQLITE_")
	primary, _, _ := strings.Cut(name, "_")
	for _, c := range sqliteCodes {
		if ok && c.name == primary {
			return c.kind
		}
	}
	return nil
}

var sqliteCodes = map[int]struct {
	name string
	kind kind
}{
	1: {"ERROR", badStatement}, 3: {"PERM", denied}, 5: {"BUSY", lockWait}, 6: {"LOCKED", lockWait}, 8: {"READONLY", denied},
	9: {"INTERRUPT", aborted}, 10: {"IOERR", serverError}, 11: {"CORRUPT", damaged}, 13: {"FULL", storageFull},
	14: {"CANTOPEN", badSetUp}, 15: {"PROTOCOL", inUse}, 17: {"SCHEMA", inUse}, 18: {"TOOBIG", tooLarge},
	19: {"CONSTRAINT", brokenConstraint}, 20: {"MISMATCH", badStatement}, 21: {"MISUSE", bug}, 23: {"AUTH", noAccess},
	25: {"RANGE", badStatement}, 26: {"NOTADB", damaged},
}

// fromRedis reads an error reply, whose first word is its code. It returns nil for any other text.
func fromRedis(reply string) kind {
	code, rest, _ := strings.Cut(reply, " ")
	k := redisCodes[code]
	if code == "ERR" {
		if k := kindByStart(redisErrors, rest); k != nil {
			return k
		}
	}
	// Redis never rolls back, so a script keeps the writes that it made before it failed.
	if containsAny(reply, "user_script:", "user_function:") {
		if k == nil || code == "ERR" {
			return crashed
		}
		return mayHaveActed(k, true)
	}
	return k
}

var redisCodes = byCode(map[kind][]string{
	badCredentials: {"NOAUTH", "WRONGPASS"},
	noAccess:       {"NOPERM"},
	unavailable:    {"LOADING", "BUSY", "TRYAGAIN", "CLUSTERDOWN", "MASTERDOWN", "NOREPLICAS"},
	replica:        {"READONLY"},
	badSetUp:       {"MISCONF", "MOVED", "ASK", "DENIED", "NOPROTO"},
	storageFull:    {"OOM"},
	notFound:       {"NOSCRIPT", "NOGROUP"},
	badStatement:   {"ERR", "WRONGTYPE", "CROSSSLOT", "EXECABORT", "BUSYKEY", "BUSYGROUP", "NOTBUSY"},
})

// redisErrors are the replies with the catch-all code ERR that are no fault of the command.
var redisErrors = []byStart{
	{"max number of clients", overloaded}, {"no such key", notFound}, {"Error compiling", scriptSyntax},
	{"invalid password", badCredentials}, {"AUTH <password> called without", badSetUp}, {"DB index is out of range", badSetUp},
	// A proxy passes on what its own connection met, and a host has limits of its own.
	{"Connection refused", unreachable}, {"Connection reset", dropped}, {"Broken pipe", dropped}, {"Connection timed out", timedOut},
	{"Operation timed out", timedOut}, {"max daily request limit", quota}, {"max requests limit", quota},
}

// fromMongo reads the start of an error of MongoDB's driver for Go: "(BadValue) unknown operator". It
// returns nil for any other text.
func fromMongo(text string) kind {
	name, _, ok := strings.Cut(strings.TrimPrefix(text, "("), ") ")
	switch {
	case !ok || text[0] != '(':
		return nil
	case strings.HasPrefix(name, "Location") && len(name) > len("Location") && isDigit(name[len(name)-1]): // a code with no name
		return badStatement
	}
	return mongoCodes[name]
}

var mongoCodes = byCode(map[kind][]string{
	badCredentials: {"AuthenticationFailed"},
	noAccess:       {"Unauthorized"},
	notFound:       {"NamespaceNotFound", "IndexNotFound", "CursorNotFound"},
	lockWait:       {"WriteConflict", "LockTimeout"},
	timedOut:       {"MaxTimeMSExpired", "ExceededTimeLimit", "NetworkTimeout"},
	unavailable:    {"NotWritablePrimary", "NotPrimaryNoSecondaryOk", "NotPrimaryOrSecondary"},
	dropped: {
		"PrimarySteppedDown", "ShutdownInProgress", "InterruptedAtShutdown", "InterruptedDueToReplStateChange", "HostUnreachable",
		"SocketException",
	},
	badSetUp: {"UnsatisfiableWriteConcern", "UnknownReplWriteConcern"},
	tooLarge: {"BSONObjectTooLarge", "QueryExceededMemoryLimitNoDiskUseAllowed"},
	badStatement: {
		"BadValue", "FailedToParse", "TypeMismatch", "InvalidOptions", "InvalidNamespace", "InvalidPipelineOperator", "CommandNotFound",
		"ImmutableField", "ConflictingUpdateOperators", "DuplicateKey", "DocumentValidationFailure", "NamespaceExists",
		"IndexOptionsConflict", "IndexKeySpecsConflict", "CannotCreateIndex", "ConversionFailure",
	},
})

// fromSlack reads the "error" of a Slack reply, such as channel_not_found. It returns nil for a code
// that it does not know.
func fromSlack(code string) kind {
	switch k := slackCodes[code]; {
	case k != nil, strings.Contains(code, " "):
		return k
	case strings.HasSuffix(code, "_not_found"), strings.HasPrefix(code, "no_such_"):
		return notFound
	case hasAnyPrefix(code, "restricted_action", "paid_"), strings.HasSuffix(code, "_denied"):
		return noAccess
	case hasAnyPrefix(code, "invalid_", "already_", "cant_", "cannot_", "too_many_", "missing_", "bad_"),
		strings.HasSuffix(code, "_already_exists"),
		strings.HasSuffix(code, "too_long"), strings.HasSuffix(code, "too_large"), strings.Contains(code, "_not_supported"):
		return badArguments
	}
	return nil
}

var slackCodes = byCode(map[kind][]string{
	badCredentials: {
		"not_authed", "invalid_auth", "invalid_token", "invalid_auth_token", "account_inactive", "token_revoked", "token_expired",
		"two_factor_setup_required", "invalid_refresh_token", "invalid_client_id", "bad_client_secret",
	},
	noAccess: {
		"missing_scope", "no_permission", "access_denied", "accesslimited", "not_allowed_token_type", "ekm_access_denied",
		"team_access_not_granted", "enterprise_is_restricted", "not_in_channel", "not_authorized", "not_an_admin",
		"user_is_restricted", "user_is_bot", "cant_update_message", "cant_delete_message", "cant_delete_file", "permission_denied",
		"restricted_action", "plan_upgrade_required",
	},
	throttled:   {"ratelimited", "rate_limited", "too_many_requests"},
	quota:       {"message_limit_exceeded"},
	unavailable: {"service_unavailable", "org_login_required", "team_added_to_org", "request_timeout"},
	serverError: {"fatal_error", "internal_error"}, // Slack says that part of the operation may have succeeded
	badSetUp:    {"deprecated_endpoint", "method_deprecated", "unknown_method"},
	notFound: {
		"channel_not_found", "user_not_found", "users_not_found", "message_not_found", "thread_not_found", "file_not_found",
		"team_not_found", "file_deleted", "no_reaction", "no_pin",
	},
	badArguments: {
		"invalid_arguments", "invalid_blocks", "invalid_name", "msg_too_long", "already_in_channel", "already_reacted", "already_archived",
		"no_text", "no_query", "no_user", "no_channel", "last_member", "user_disabled",
		"no_item_specified", "is_archived", "not_archived", "name_taken", "edit_window_closed",
		"time_in_past", "time_too_far", "not_pinnable", "not_reactable", "not_starred", "not_pinned", "thread_locked",
	},
})

// fromOAuth reads the "error" of a token endpoint's reply (RFC 6749, section 5.2), or returns nil.
func fromOAuth(code string) kind { return oauthCodes[code] }

var oauthCodes = byCode(map[kind][]string{
	badCredentials: {"invalid_grant", "invalid_client", "unauthorized_client", "invalid_scope", "unsupported_grant_type"},
	unavailable:    {"temporarily_unavailable"},
	serverError:    {"server_error"},
	throttled:      {"too_many_requests", "slow_down"},
})

// awsCodes are those that the AWS SDKs take for throttles, and that mostly come with the status 400.
var awsCodes = byCode(map[kind][]string{throttled: {
	"Throttling", "ThrottlingException", "ThrottledException", "RequestThrottled", "RequestThrottledException",
	"EC2ThrottledException", "TooManyRequestsException", "ProvisionedThroughputExceededException", "SlowDown",
	"RequestLimitExceeded", "BandwidthLimitExceeded", "LimitExceededException", "PriorRequestNotComplete",
	"TransactionInProgressException",
}})

// graphQLCodes are the error types of GitHub, Apollo, Shopify and Linear, which come with the status 200 or 400.
var graphQLCodes = byCode(map[kind][]string{
	notFound:       {"NOT_FOUND"},
	badCredentials: {"UNAUTHENTICATED", "AUTHENTICATION_ERROR"},
	noAccess:       {"FORBIDDEN", "INSUFFICIENT_SCOPES", "ACCESS_DENIED"},
	throttled:      {"RATE_LIMIT", "RATE_LIMITED", "RATELIMITED", "THROTTLED", "graphql_rate_limit"},
	tooLarge:       {"MAX_NODE_LIMIT_EXCEEDED", "EXCESSIVE_PAGINATION", "RESOURCE_LIMITS_EXCEEDED", "MAX_COST_EXCEEDED"},
	serverError:    {"INTERNAL", "INTERNAL_SERVER_ERROR"},
	unavailable:    {"SERVICE_UNAVAILABLE"},
	badArguments: {
		"UNPROCESSABLE", "BAD_USER_INPUT", "GRAPHQL_PARSE_FAILED", "GRAPHQL_VALIDATION_FAILED", "MISSING_PAGINATION_BOUNDARIES",
		"undefinedField", "missingRequiredArguments", "argumentLiteralsIncompatible", "argumentNotAccepted", "variableMismatch",
	},
})

// errnos has the system's error numbers, with the names under which other languages print them.
var errnos = []struct {
	errno syscall.Errno
	name  string
	kind  kind
}{
	{syscall.ETIMEDOUT, "ETIMEDOUT", timedOut},
	{syscall.ECONNREFUSED, "ECONNREFUSED", unreachable},
	{syscall.EADDRNOTAVAIL, "EADDRNOTAVAIL", unreachable},
	{syscall.ENETDOWN, "ENETDOWN", dropped}, // this and the next two are also reported on a connection in use
	{syscall.ENETUNREACH, "ENETUNREACH", dropped},
	{syscall.EHOSTUNREACH, "EHOSTUNREACH", dropped},
	{syscall.ECONNRESET, "ECONNRESET", dropped},
	{syscall.ECONNABORTED, "ECONNABORTED", dropped},
	{syscall.EPIPE, "EPIPE", dropped},
	{syscall.ENOENT, "ENOENT", notFound},
	{syscall.ESRCH, "ESRCH", notFound},
	{syscall.EACCES, "EACCES", denied},
	{syscall.EPERM, "EPERM", denied},
	{syscall.EROFS, "EROFS", denied},
	{syscall.EEXIST, "EEXIST", exists},
	{syscall.ENOTEMPTY, "ENOTEMPTY", badArguments},
	{syscall.EISDIR, "EISDIR", badArguments},
	{syscall.ENOTDIR, "ENOTDIR", badArguments},
	{syscall.ENAMETOOLONG, "ENAMETOOLONG", badArguments},
	{syscall.ELOOP, "ELOOP", badArguments},
	{syscall.EXDEV, "EXDEV", badArguments},
	{syscall.EINVAL, "EINVAL", badArguments},
	{syscall.E2BIG, "E2BIG", tooLarge},
	{syscall.EFBIG, "EFBIG", grewTooLarge},
	{syscall.ENOSPC, "ENOSPC", filledUp},
	{syscall.EDQUOT, "EDQUOT", filledUp},
	{syscall.EIO, "EIO", deviceFailed},
	{syscall.EBUSY, "EBUSY", inUse},
	{syscall.ETXTBSY, "ETXTBSY", inUse},
	{syscall.EAGAIN, "EAGAIN", inUse},
	{syscall.EMFILE, "EMFILE", exhausted},
	{syscall.ENFILE, "ENFILE", exhausted},
	{syscall.ENOMEM, "ENOMEM", exhausted},
	{syscall.EADDRINUSE, "EADDRINUSE", badSetUp},
	{syscall.ENOEXEC, "ENOEXEC", badSetUp},
}

// byStart gives the kind of the texts that start one way.
type byStart struct {
	start string
	kind  kind
}

// kindByStart returns the kind of the first start that text has, or nil.
func kindByStart(starts []byStart, text string) kind {
	for _, e := range starts {
		if strings.HasPrefix(text, e.start) {
			return e.kind
		}
	}
	return nil
}

// byCode turns lists of codes into a table to look one up in.
func byCode[C comparable](lists map[kind][]C) map[C]kind {
	table := map[C]kind{}
	for k, codes := range lists {
		for _, code := range codes {
			table[code] = k
		}
	}
	return table
}
