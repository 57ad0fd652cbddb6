"""What study.toml can say, and reading and writing it."""
