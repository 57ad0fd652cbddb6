"""The ν-SVR itself: one fit, and the exact updates from it that make nested validation fast."""
