"""The same oracles, built with other tools, with constants folded and equal rows merged."""
