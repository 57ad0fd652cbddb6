"""Who gets which items, and in which order."""
