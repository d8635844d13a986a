"""The checker: a syntax tree to a task."""
