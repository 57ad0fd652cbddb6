"""What a job may be given: paths, arrays, data frames, studies and earlier results."""
