"""Exact classical simulation: counting, sampling and checking."""
