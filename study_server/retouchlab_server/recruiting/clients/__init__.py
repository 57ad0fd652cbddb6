"""HTTP clients for the platforms, and what a failed call may have done."""
