"""Which observers enter an analysis. The server imports `thresholds`, so nothing heavy is imported here."""
