"""Circuits to OpenQASM text and to other frameworks' objects."""
