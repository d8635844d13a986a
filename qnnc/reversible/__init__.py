"""Reversible steps on basis states, and their lowering to gates."""
