"""The compiled loop of the lanes. Importing this loads numba, so only large runs do."""

from __future__ import annotations

from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic

from qnnc.simulate.arrays import Array
from qnnc.simulate.lanes.running import BLOCK_WORDS

_BLOCK = ir.VectorType(ir.IntType(64), BLOCK_WORDS)


def _gate_on_block(_: Any, *types: Any) -> Any:
    """One gate of `netlist` on one block, as LLVM vectors. A plain loop would test its six arrays for overlap first."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        wires = builder.bitcast(context.make_array(types[0])(context, builder, arguments[0]).data, _BLOCK.as_pointer())
        *inputs, total, carry = (builder.gep(wires, [slot]) for slot in arguments[1:-1])
        a, b, c, d = (builder.load(pointer, align=64) for pointer in inputs)
        negate = builder.insert_element(_BLOCK(None), builder.sext(arguments[-1], _BLOCK.element), ir.IntType(32)(0))
        a = builder.xor(a, builder.shuffle_vector(negate, negate, ir.VectorType(ir.IntType(32), BLOCK_WORDS)(None)))
        half = builder.xor(b, c)
        builder.store(builder.xor(a, half), total, align=64)
        builder.store(builder.xor(builder.or_(builder.and_(b, c), builder.and_(a, half)), d), carry, align=64)

    return numba.void(*types), generate


@intrinsic
def _gate(typing, wires, a, b, c, d, total, carry, negate):
    return _gate_on_block(typing, wires, a, b, c, d, total, carry, negate)


def _run(gates: Array, outputs: Array, wires: Array, first: int, planes: Array, constants: Array, found: Array) -> None:
    for sweep in range(len(constants)):
        for row in range(constants.shape[1]):
            for word in range(BLOCK_WORDS):
                wires[first + len(planes) + row, word] = constants[sweep, row]
        for block in range(planes.shape[1]):
            for row in range(len(planes)):
                for word in range(BLOCK_WORDS):
                    wires[first + row, word] = planes[row, block, word]
            for n in range(len(gates)):
                _gate(wires, gates[n, 0], gates[n, 1], gates[n, 2], gates[n, 3], gates[n, 4], gates[n, 5], gates[n, 6])
            for row in range(len(outputs)):
                for word in range(BLOCK_WORDS):
                    found[sweep, row, block, word] = wires[outputs[row], word]


# Not cached on disk: it compiles in a moment, and so needs no folder that it may write to.
run_blocks = numba.njit(nogil=True)(_run)
