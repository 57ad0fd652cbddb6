"""The database: connections, migrations and copies."""
