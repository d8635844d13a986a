"""The codes of simulation."""

from qnnc.diagnostics import Code

WORK_LIMIT = Code("work-limit", "Counting the solutions would take more work than the limit allows.")
NO_SCHEDULER = Code("no-scheduler", "No Dask scheduler answers at the address given.")
