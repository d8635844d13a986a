"""Train threshold networks by Grover search: `qnnc.run(qnnc.load("xor.qnn"))`.

Each name is imported when it is first used, so that a command loads only what it needs.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

__version__ = "0.1.0"

_HOMES = {
    "QnncError": "qnnc.diagnostics",
    "Task": "qnnc.problem.task",
    "load": "qnnc.language.loading",
    "loads": "qnnc.language.loading",
    "check": "qnnc.language.summary",
    "init": "qnnc.language.starter",
    "from_data": "qnnc.language.from_data",
    "lower": "qnnc.ir.lowering",
    "compile": "qnnc.compiler.compiling",
    "Compiled": "qnnc.compiler.compiled",
    "estimate": "qnnc.compiler.estimating",
    "verify": "qnnc.compiler.verifying",
    "choose_backend": "qnnc.backends.choosing",
    "Model": "qnnc.model.model",
    "around": "qnnc.model.start",
    "as_arrays": "qnnc.model.quantising",
    "count": "qnnc.search.counting",
    "run": "qnnc.search.running",
    "run_many": "qnnc.search.repeating",
    "Result": "qnnc.search.result",
    "decode": "qnnc.interop.decoding",
    "QNNClassifier": "qnnc.interop.classifier",
    "report": "qnnc.pictures.report",
    "draw": "qnnc.pictures.drawing",
    "load_ipython_extension": "qnnc.editor.magic",
}

if TYPE_CHECKING:
    from qnnc.backends.choosing import choose_backend as choose_backend
    from qnnc.compiler.compiled import Compiled as Compiled
    from qnnc.compiler.compiling import compile as compile
    from qnnc.compiler.estimating import estimate as estimate
    from qnnc.compiler.verifying import verify as verify
    from qnnc.diagnostics import QnncError as QnncError
    from qnnc.editor.magic import load_ipython_extension as load_ipython_extension
    from qnnc.interop.classifier import QNNClassifier as QNNClassifier
    from qnnc.interop.decoding import decode as decode
    from qnnc.ir.lowering import lower as lower
    from qnnc.language.from_data import from_data as from_data
    from qnnc.language.loading import load as load
    from qnnc.language.loading import loads as loads
    from qnnc.language.starter import init as init
    from qnnc.language.summary import check as check
    from qnnc.model.model import Model as Model
    from qnnc.model.quantising import as_arrays as as_arrays
    from qnnc.model.start import around as around
    from qnnc.pictures.drawing import draw as draw
    from qnnc.pictures.report import report as report
    from qnnc.problem.task import Task as Task
    from qnnc.search.counting import count as count
    from qnnc.search.repeating import run_many as run_many
    from qnnc.search.result import Result as Result
    from qnnc.search.running import run as run
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'qnnc' has no attribute {name!r}")
        return getattr(importlib.import_module(_HOMES[name]), name)

    def __dir__() -> list[str]:
        return [*_HOMES, "__version__"]
