"""Train threshold networks by Grover search: `qnnc.run(qnnc.load("xor.qnn"))`.

Each name is imported when it is first used, so that a command loads only what it needs.
"""

from __future__ import annotations

import importlib

__version__ = "0.1.0"

_HOMES = {
    "QnncError": "qnnc.diagnostics",
    "Task": "qnnc.problem.task",
    "load": "qnnc.language.loading",
    "loads": "qnnc.language.loading",
    "check": "qnnc.language.summary",
    "init": "qnnc.language.starter",
    "from_data": "qnnc.language.from_data",
    "compile": "qnnc.compiler.compiling",
    "estimate": "qnnc.compiler.estimating",
    "count": "qnnc.search.counting",
    "verify": "qnnc.compiler.verifying",
    "run": "qnnc.search.running",
    "Model": "qnnc.model.model",
    "decode": "qnnc.interop.decoding",
    "QNNClassifier": "qnnc.interop.classifier",
    "report": "qnnc.pictures.report",
    "draw": "qnnc.pictures.drawing",
    "load_ipython_extension": "qnnc.editor.magic",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'qnnc' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)
