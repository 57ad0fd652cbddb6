"""How many places are needed, and buying them."""
