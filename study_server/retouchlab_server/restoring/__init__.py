"""Putting a backup in the place of a study's database.

All the work is done on a draft, which takes the database's place in one step. What it replaces is kept first, so a
restore can be killed at any moment and repeated.
"""
