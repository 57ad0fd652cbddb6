"""The command line, its reports and the demo."""

INTERRUPTED = 130  # The exit code after Ctrl-C.
