"""The codes of reading a program's text."""

from qnnc.diagnostics import Code

SYNTAX = Code("syntax", "The text does not follow the grammar.")
UNCLOSED = Code("unclosed", "A bracket, a block or a string is never closed.")
