"""The whole pipeline on photos that we retouch ourselves, rated by simulated observers."""
