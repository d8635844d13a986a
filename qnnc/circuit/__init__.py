"""Gates, their costs, and the circuits around an oracle."""
