"""The exit codes of a command that is cut short: those that a shell gives for SIGINT and SIGPIPE."""

STOPPED = 130
PIPE_CLOSED = 141
