"""Running a study as a systemd service behind Caddy.

A deployment is a record, from which every file follows. A change is the list of steps from one record to another, so
removing a study and undoing a failed change are the same work as deploying it.
"""
