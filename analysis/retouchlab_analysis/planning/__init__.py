"""Before a study: what it will take, and simulated ratings to try it on."""
