"""The grammars, shipped as `qnnc.grammar`."""
