"""Making withdrawals, erasures and the destruction of ids hold in every copy of a study's data.

What must be gone is first written to a record outside the database. A sweep then brings the database and each copy in
line with that record. Every step can be repeated, so whatever a failure or a restored backup leaves is mended the next
time that the study is opened.
"""
