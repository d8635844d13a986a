"""Competing strategies from the graph to reversible steps, and the choice among them."""
