"""One module for each command or family of commands. They import their heavy parts late, so that help is quick."""

INTERRUPTED = 130  # The exit code after Ctrl-C.
