"""Where a search is measured: simulators and devices, behind one protocol."""
