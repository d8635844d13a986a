"""The charts of a report."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from qnnc.circuit.schedule import Schedule, optimal_iterations, success
from qnnc.costing.figures import Estimate
from qnnc.model.evaluation import Confusion
from qnnc.pictures.canvas import BLUE, GREY, INK, ORANGE, PALE, TINT, Picture, label
from qnnc.search.record import Epoch
from qnnc.tables import percent

POINTS = 240  # on the curve of success
MOST_BARS, MOST_LABELLED_CLASSES = 14, 12
LARGEST_PLAIN = 10**9  # past this, iterations are shown as multiples of the best number
_THOUSANDS = "{x:,.0f}"


def _axes(figure: Any, across: str, up: str, height: float = 2.7) -> Any:
    figure.set_size_inches(4.6, height)
    return figure.add_subplot(xlabel=across, ylabel=up)


def _count_along(axis: Any) -> None:
    axis.get_major_locator().set_params(integer=True, nbins=5)
    axis.set_major_formatter(_THOUSANDS)


def success_chart(solutions: int, space: int) -> Picture:
    def paint(figure: Any) -> None:
        best = optimal_iterations(solutions, space)
        last = max(6, 5 * best // 2)
        unit = best if best > LARGEST_PLAIN else 1
        iterations = sorted({last * at // POINTS for at in range(POINTS + 1)} | {best})
        chances = [success(Schedule(each), solutions, space) for each in iterations]
        axes = _axes(
            figure,
            "iterations" if unit == 1 else f"iterations, in units of the best number (about 10^{math.log10(best):.0f})",
            "chance of success",
        )
        axes.plot([each / unit for each in iterations], chances, "o-" if last < 40 else "-", color=BLUE, markersize=3)
        peak = chances[iterations.index(best)]
        axes.plot([best / unit] * 2, [0, peak], "o--", color=ORANGE, linewidth=1, markevery=[1])
        words = f"{percent(peak)} after {best:,}" if unit == 1 else percent(peak)
        side = "center" if best > 1 else "left"
        axes.annotate(words, (best / unit, peak), (0, 7), textcoords="offset points", color=ORANGE, ha=side)
        axes.set(ylim=(0, 1.14), yticks=np.linspace(0, 1, 5))
        axes.yaxis.set_major_formatter("{x:.0%}")
        if unit == 1:
            _count_along(axes.xaxis)

    return Picture("success against iterations", paint)


def training_chart(trace: Sequence[Epoch], unit: str, goal: int, choosing_epochs: int = 0) -> Picture:
    """The first `choosing_epochs` epochs, which compared the candidates, are shaded."""

    def paint(figure: Any) -> None:
        axes = _axes(figure, "epoch" if trace[-1].layer else "round", unit if unit == "points" else f"{unit} right")
        if choosing_epochs:
            axes.axvspan(0, choosing_epochs, color=TINT, linewidth=0)
        epochs, marker = [each.epoch for each in trace], "o" if len(trace) < 30 else ""
        if trace[0].layer:
            now = [each.score for each in trace]
            axes.step(epochs, now, where="post", color=PALE, linewidth=0.9, label="as it stands")
        best = [each.best for each in trace]
        axes.step(epochs, best, where="post", color=BLUE, marker=marker, markersize=3, label="best so far")
        axes.axhline(goal, color=ORANGE, linestyle="--", linewidth=1, label="goal")
        axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, borderaxespad=0)
        _count_along(axes.xaxis)
        _count_along(axes.yaxis)

    return Picture("the training curve", paint)


def confusion_chart(confusion: Confusion) -> Picture:
    def paint(figure: Any) -> None:
        predicted, matrix = confusion.matrix()
        counts = np.array(matrix)
        axes = _axes(figure, "predicted", f"true {label(confusion.target)}")
        figure.set_size_inches(min(4.6, 0.85 * counts.shape[1] + 0.6), min(4.2, 0.55 * len(counts) + 0.5))
        axes.imshow(counts, "Blues", vmin=0, vmax=1.15 * counts.max(), aspect="auto", interpolation="none")
        axes.spines[:].set(visible=True, color=PALE)
        axes.tick_params(length=0)
        if len(counts) > MOST_LABELLED_CLASSES:
            return
        names = [label(name, 18) for name in confusion.labels]
        slant = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"} if max(map(len, names)) > 8 else {}
        axes.set_xticks(range(counts.shape[1]), [label(name, 18) for name in predicted], **slant)
        axes.set_yticks(range(len(names)), names)
        for (row, column), count in np.ndenumerate(counts):
            colour = INK if count else GREY
            if count > 0.6 * counts.max():  # The cell is dark.
                colour = "white"
            axes.text(column, row, f"{count:,}", ha="center", va="center", color=colour)

    return Picture(f"the confusion matrix of {confusion.target}", paint)


def _gate_kind(estimate: Estimate) -> str:
    """The gate that the estimate's objective counts."""
    return "T" if estimate.optimize == "t" else "CX"


def gates_chart(estimate: Estimate) -> Picture:
    def paint(figure: Any) -> None:
        def cost(share: Any) -> int:
            return int(share.oracle.t if estimate.optimize == "t" else share.oracle.cx)

        bars = []
        for stage in filter(cost, estimate.stages):
            nodes = [node for node in estimate.nodes if node.stage == stage.stage and len(estimate.nodes) <= MOST_BARS]
            bars += [(node.label, cost(node)) for node in nodes]
            if rest := cost(stage) - sum(map(cost, nodes)):
                bars.append((f"{stage.label}, shared" if nodes else stage.label.strip("()"), rest))
        total = sum(size for _, size in bars)
        axes = _axes(figure, f"{_gate_kind(estimate)} gates in one oracle", "", max(2.7, 0.24 * len(bars)))
        drawn = axes.barh(range(len(bars)), [size for _, size in bars], 0.65, color=BLUE)
        axes.set_yticks(range(len(bars)), [label(name, 20) for name, _ in bars])
        axes.bar_label(drawn, [f"{size:,} ({size / max(total, 1):.0%})" for _, size in bars], padding=3, size=8)
        axes.invert_yaxis()
        axes.margins(x=0.3)
        _count_along(axes.xaxis)

    return Picture("where the gates go", paint)


def frontier_chart(estimate: Estimate) -> Picture:
    def paint(figure: Any) -> None:
        points = estimate.frontier or ()
        qubits, costs = [point.qubits for point in points], [point.cost for point in points]
        measure = "depth" if estimate.optimize == "depth" else _gate_kind(estimate)
        axes = _axes(
            figure, "qubits", "depth of one oracle" if measure == "depth" else f"{measure} gates of one oracle"
        )
        line = "o-" if len(qubits) <= 60 else "-"
        axes.step(qubits, costs, line, where="post", color=BLUE, markersize=3.5, label="the cheapest at each width")
        chosen = estimate.oracle.qubits, getattr(estimate.oracle, measure.lower())
        axes.plot(*chosen, "o", color=ORANGE, markersize=8, fillstyle="none", markeredgewidth=2, label="compiled here")
        axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, borderaxespad=0)
        for name, axis, values in (("x", axes.xaxis, qubits), ("y", axes.yaxis, costs)):
            _count_along(axis)
            if values and max(values) > 8 * min(values) > 0:
                axes.set(**{f"{name}scale": "log"})
                axis.get_major_locator().set_params(subs=(1, 2, 5) if max(values) < 100 * min(values) else (1,))
                axis.set_major_formatter(_THOUSANDS)
                axis.set_minor_formatter("")

    return Picture("qubits against gates", paint)
