"""Trained networks: saving, predicting and exporting."""
