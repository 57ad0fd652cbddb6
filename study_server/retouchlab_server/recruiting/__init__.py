"""Recruiting and paying participants on Prolific, Mechanical Turk, or any platform by link."""
