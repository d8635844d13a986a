"""What can be wrong with a saved model, or with its use."""

from qnnc.diagnostics import Code

BAD_MODEL = Code("bad-model", "A model file is damaged, is not a qnnc model, or comes from a later release.")
MODEL_MISMATCH = Code("model-mismatch", "A starting network has another shape, or other columns, than the program's.")
EXPORT_DIFFERS = Code("export-differs", "The ONNX graph and the model disagree on a row of the checked file.", 1)
CANNOT_EXPORT = Code("cannot-export", "A model holds numbers that ONNX's 64-bit floats cannot stand for.")
