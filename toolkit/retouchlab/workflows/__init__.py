"""Each job from what the user names to a result, written once for both Python and the command line."""
