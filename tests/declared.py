"""The codes and the limits that the package declares, wherever it declares them."""

import importlib
import re
from pathlib import Path

import qnnc


def declared(kind):
    """Every module-level instance of `kind`. Only modules that make one are imported, so no extra is needed."""
    found = {}
    for path in sorted(Path(qnnc.__file__).parent.rglob("*.py")):
        if re.search(rf"= {kind.__name__}\(", path.read_text("utf-8")):
            name = ".".join(path.relative_to(Path(qnnc.__file__).parents[1]).with_suffix("").parts)
            values = vars(importlib.import_module(name)).values()
            found.update(dict.fromkeys(value for value in values if isinstance(value, kind)))
    return list(found)
