"""A `search` block to a task."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from qnnc import limits
from qnnc.diagnostics import Collector, Span, quoted
from qnnc.language import forms
from qnnc.language.datasets import Datasets
from qnnc.language.errors import MISSING_STATEMENT
from qnnc.language.fixing import apply_fixes
from qnnc.language.goals import check_goal, check_method
from qnnc.language.modules import Declaration, blamed_on
from qnnc.language.networks import ANY_SHAPE, Dense, build_network, check_layers
from qnnc.problem.method import Grover, Method
from qnnc.problem.problem import Problem
from qnnc.problem.task import Task
from qnnc.syntax.tree import Binary, Statement


@dataclass(frozen=True)
class Search:
    """A task, with the places that `check` and editors speak of."""

    task: Task
    declaration: Declaration
    goal_span: Span | None
    layers: tuple[Dense, ...]


def check_search(
    declaration: Declaration, sources: tuple[Path, ...], datasets: Datasets, method: Method | None = None
) -> Search:
    """`method` replaces the program's."""
    by_word, module, faults = defaultdict[str, list[Statement]](list), declaration.module, Collector()
    for statement in declaration.statements():
        by_word[statement.word].append(statement)
    if not by_word["train"]:
        message = f"search {quoted(declaration.name)} does not say what to train"
        raise MISSING_STATEMENT.error(message, "add `train NETWORK on DATASET`", declaration.span)
    pair, scope = forms.only_argument(by_word["train"][0]), module.scope
    if not isinstance(pair, Binary) or pair.operator != "on":
        raise forms.malformed(by_word["train"][0])

    data, shape = None, ANY_SHAPE
    with faults.step(), blamed_on(pair.right.span):
        dataset, dataset_scope = module.instantiate("dataset", pair.right, scope)
        data = datasets.read(dataset, dataset_scope)
        encoding = data.prepared.encoding
        shape = {"inputs": len(encoding.input_names), "outputs": len(encoding.output_names)}
    with faults.step(), blamed_on(pair.left.span):
        declared_network, network_scope = module.instantiate("network", pair.left, scope, shape)
        layers = check_layers(declared_network, network_scope)
        if data:
            network = build_network(layers, len(encoding.input_names), encoding.output_names)
            network = apply_fixes(network, [*by_word["fix"], *by_word["prune"]], scope, encoding)
            limits.WEIGHT_QUBITS.check(network.weight_qubits, declared_network.span)
    with faults.step():
        clauses = [clause for statement in by_word["goal"] for clause in statement.arguments]
        goal, goal_span = check_goal(clauses, scope, data.prepared.rows if data else None)
    with faults.step():
        stated = [check_method(forms.only_argument(statement), scope) for statement in by_word["method"]]
    faults.finish()

    assert data
    problem, prepared = Problem(network, data.prepared.rows, goal), data.prepared
    method = method or (stated[0] if stated else Grover())
    task = Task(declaration.name, problem, method, encoding, prepared.held_out, sources + data.paths, prepared.notes)
    return Search(task, declaration, goal_span, tuple(layers))
