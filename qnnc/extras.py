"""Late imports of optional dependencies."""

import importlib
from types import ModuleType

from qnnc.errors import MISSING_EXTRA


def require(module: str, extra: str) -> ModuleType:
    """Import `module`, or name the extra that brings it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as fault:
        raise MISSING_EXTRA.error(
            f"this needs {module}, which is not installed", f"in qnnc's folder, run: pip install '.[{extra}]'"
        ) from fault
