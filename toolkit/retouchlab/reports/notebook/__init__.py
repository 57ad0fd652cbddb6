"""Results as a notebook shows them. The tables take the notebook's own look, so no style reaches other cells."""
