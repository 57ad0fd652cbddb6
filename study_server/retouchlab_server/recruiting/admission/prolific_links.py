"""The parts of the link by which Prolific sends people."""

import re

PARAMETERS = ("PROLIFIC_PID", "SESSION_ID", "STUDY_ID")
PROLIFIC_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")
SUBMISSION_ID = re.compile(r"[0-9a-f]{24}")  # Prolific's preview makes up a shorter one.
