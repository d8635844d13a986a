"""The compiled loop of bit-sliced simulation. Importing this module loads numba, so only large runs import it."""

from __future__ import annotations

from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from qnnc.simulate.arrays import Array
from qnnc.simulate.bitsliced.netlist import DISCARD, FIRST_INPUT, TOFFOLI
from qnnc.simulate.bitsliced.running import BLOCK_WORDS
from qnnc.simulate.jit import compiled

_INDEX = ir.IntType(32)
_BLOCK = ir.VectorType(_INDEX, 2 * BLOCK_WORDS)


def _gate_on_wires(typing: Any, wires: Any, gates: Any, number: Any) -> Any:
    """One gate on its wires' blocks, as LLVM vector instructions. A plain loop would test its arrays for overlap."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        memory = context.make_array(wires)(context, builder, arguments[0])
        blocks = builder.bitcast(memory.data, _BLOCK.as_pointer())
        words = builder.extract_value(memory.shape, 1)
        per_wire = builder.udiv(builder.trunc(words, _INDEX), _INDEX(BLOCK_WORDS))
        table = context.make_array(gates)(context, builder, arguments[1]).data
        gate = builder.gep(builder.bitcast(table, ir.ArrayType(_INDEX, 8).as_pointer()), [arguments[2]])
        fields = [builder.load(builder.gep(gate, [_INDEX(0), _INDEX(n)])) for n in range(8)]
        kind, *inputs, first, second, negate_a, negate_b = fields

        def negated(block: Any, flag: Any) -> Any:
            ones = builder.insert_element(_BLOCK(None), flag, _INDEX(0))
            return builder.xor(block, builder.shuffle_vector(ones, ones, _BLOCK(None)))

        with cgutils.for_range(builder, per_wire) as loop:

            def address(slot: Any) -> Any:
                return builder.gep(blocks, [builder.add(builder.mul(slot, per_wire), loop.index)])

            def store(slot: Any, block: Any) -> None:
                builder.store(block, address(slot), align=64)

            a, b, c = (builder.load(address(slot), align=64) for slot in inputs)
            a = negated(a, negate_a)
            with builder.if_else(builder.icmp_signed("==", kind, _INDEX(TOFFOLI))) as (toffoli, adder):
                with toffoli:
                    store(first, builder.xor(builder.and_(a, negated(b, negate_b)), c))
                with adder:
                    store(first, builder.xor(differ := builder.xor(a, b), c))
                    # Stores limit the speed, so it pays to skip a carry that nothing reads.
                    with builder.if_then(builder.icmp_signed("!=", second, _INDEX(DISCARD))):
                        store(second, builder.or_(builder.and_(a, b), builder.and_(differ, c)))

    return numba.void(wires, gates, number), generate


_gate: Any = intrinsic(_gate_on_wires)


def _run(gates: Array, outputs: Array, wires: Array, planes: Array, constants: Array, found: Array) -> None:
    """`wires` is slots x words, and the planes go through it that many words at a time."""
    width = wires.shape[1]
    for sweep in range(len(constants)):
        for row in range(constants.shape[1]):
            for word in range(width):
                wires[FIRST_INPUT + len(planes) + row, word] = constants[sweep, row]
        for start in range(0, planes.shape[1], width):
            words = min(width, planes.shape[1] - start)
            for row in range(len(planes)):
                for word in range(words):
                    wires[FIRST_INPUT + row, word] = planes[row, start + word]
            for number in range(len(gates)):
                _gate(wires, gates, number)
            for row in range(len(outputs)):
                for word in range(words):
                    found[sweep, row, start + word] = wires[outputs[row], word]


run_blocks = compiled(_run, nogil=True)
