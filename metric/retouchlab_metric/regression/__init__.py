"""From statistics to ratings: train, validate, store and apply the metric. Start at `training.train`."""
