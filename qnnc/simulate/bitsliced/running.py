"""Run a program: in numpy if the run is small, and else in the compiled loop.

A plane holds one wire's bit in every lane, packed into 64-bit words.
"""

from __future__ import annotations

import math

import numpy as np

from qnnc.simulate.arrays import Array, pack, slices
from qnnc.simulate.bitsliced.netlist import DISCARD, FIRST_INPUT, TOFFOLI, Bytecode
from qnnc.simulate.work import SECOND

BLOCK_WORDS = 32  # the words of a wire that the compiled loop holds in vector registers
# Each gate runs on several blocks, to spread the cost of decoding it, so long as all the wires stay in a fast cache.
BLOCKS_AT_ONCE, CACHE_BYTES = 8, 1 << 21
# See `work` on the constants of the work model.
GATE_LANES_PER_NANOSECOND = 300  # in the compiled loop
NUMPY_GATE_WORK, NUMPY_GATE_LANES_PER_NANOSECOND = 4000, 16  # the first is the cost of numpy's calls for one gate
LOADING_WORK = SECOND  # to import numba and compile the loop
NUMPY_BYTES = 1 << 26  # of all the wires together


def as_planes(bits: Array) -> Array:
    """Pack bits (inputs x lanes) into planes, padded with zeros to whole blocks."""
    return pack(np.pad(bits, ((0, 0), (0, -bits.shape[1] % (64 * BLOCK_WORDS)))))


def all_cases(inputs: int) -> Array:
    """Planes whose lanes hold every setting of the inputs. If those fill less than a block, they repeat."""
    words = max((1 << inputs) // 64, BLOCK_WORDS)
    planes = np.empty((inputs, words), np.uint64)
    for bit in range(inputs):
        if bit < 6:
            planes[bit] = sum(1 << lane for lane in range(64) if lane >> bit & 1)
        else:
            planes[bit] = -(np.arange(words, dtype=np.uint64) >> np.uint64(bit - 6) & np.uint64(1))
    return planes


def _numpy_work(program: Bytecode, lanes: int, runs: int) -> float:
    return len(program.gates) * (NUMPY_GATE_WORK * runs + lanes / NUMPY_GATE_LANES_PER_NANOSECOND)


def lanes_work(program: Bytecode, lanes: int, runs: int = 1) -> float:
    """The work of `runs` runs that have `lanes` lanes between them."""
    compiled = LOADING_WORK + (len(program.gates) + 4 * FIRST_INPUT) * lanes / GATE_LANES_PER_NANOSECOND
    return min(compiled, _numpy_work(program, lanes, runs))


def worth_compiling(program: Bytecode, lanes: int, runs: int = 1) -> bool:
    return _numpy_work(program, lanes, runs) > LOADING_WORK


def run(program: Bytecode, planes: Array, constants: Array | None = None, compiled: bool | None = None) -> Array:
    """The outputs, as sweeps x outputs x words.

    The first inputs are the `planes`. In each sweep, the remaining inputs take one row of `constants` in all lanes.
    """
    ones = np.zeros((1, 0), np.uint64) if constants is None else -constants.astype(np.uint64)
    found = np.empty((len(ones), len(program.outputs), planes.shape[1]), np.uint64)
    if compiled is None:
        compiled = worth_compiling(program, 64 * planes.shape[1] * len(ones), len(ones))
    (_run_compiled if compiled else _run_numpy)(program, planes, ones, found)
    found[:, program.outputs & 1 == 1] ^= ~np.uint64(0)
    return found


def _run_compiled(program: Bytecode, planes: Array, constants: Array, found: Array) -> None:
    from qnnc.simulate.bitsliced.kernel import run_blocks

    blocks = planes.shape[1] // BLOCK_WORDS
    most = max(1, min(BLOCKS_AT_ONCE, CACHE_BYTES // (8 * BLOCK_WORDS * program.slots)))
    passes = max(1, math.ceil(blocks / most))
    words = BLOCK_WORDS * max(1, math.ceil(blocks / passes))
    # The loop's vector instructions need the wires aligned to 64 bytes.
    memory = np.zeros(program.slots * words + 8, np.uint64)
    aligned = -memory.ctypes.data % 64 // 8
    wires = memory[aligned : aligned - 8].reshape(-1, words)
    run_blocks(program.gates, program.outputs >> 1, wires, planes, constants, found)


def _run_numpy(program: Bytecode, planes: Array, constants: Array, found: Array) -> None:
    gates = program.gates.tolist()
    for sweep, constant in enumerate(constants):
        for part in slices(planes.shape[1], NUMPY_BYTES / 8 / program.slots):
            zeros = np.zeros(part.stop - part.start, np.uint64)
            wires = [zeros] * program.slots
            wires[FIRST_INPUT : FIRST_INPUT + len(planes) + len(constant)] = [*planes[:, part], *constant]
            for kind, left, right, third, first, second, negate_a, negate_b in gates:
                a, b, c = ~wires[left] if negate_a else wires[left], wires[right], wires[third]
                if kind == TOFFOLI:
                    wires[first] = a & (~b if negate_b else b) ^ c
                else:
                    wires[first] = (differ := a ^ b) ^ c
                    wires[second] = zeros if second == DISCARD else a & b | differ & c
            for row, signal in enumerate(program.outputs.tolist()):
                found[sweep, row, part] = wires[signal >> 1]
