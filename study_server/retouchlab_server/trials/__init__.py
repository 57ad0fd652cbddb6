"""A trial is a display and its responses. Each is a plugin: a Python module with a script of the same name."""
