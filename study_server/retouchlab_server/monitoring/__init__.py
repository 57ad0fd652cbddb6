"""How far a study has got, and how good its ratings are so far."""
