"""Data files to exact tables, and the encoders."""
