"""The standard modules and their data, shipped as `qnnc.stdlib`."""
