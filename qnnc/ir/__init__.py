"""The graph of sums and thresholds, and the passes that shrink it."""
