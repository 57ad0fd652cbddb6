"""The rating study: its folder, protocol, database, participant pages and dashboard."""
