"""The longer results, as the terminal shows them."""
