"""What can be wrong with a saved model, or with its use."""

from qnnc.diagnostics import Code

BAD_MODEL = Code("bad-model", "A model file is damaged, is not a qnnc model, or comes from a later release.")
MODEL_MISMATCH = Code("model-mismatch", "A starting network has another shape, or other columns, than the program's.")
CANNOT_EXPORT = Code("cannot-export", "A model holds numbers that ONNX's 64-bit floats cannot stand for.")
