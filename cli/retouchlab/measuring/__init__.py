"""What `retouchlab measure` prints and saves."""
