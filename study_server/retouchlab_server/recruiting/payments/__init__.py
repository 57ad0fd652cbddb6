"""Who is to be paid what, and sending it."""
