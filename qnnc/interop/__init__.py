"""Ways in from other toolchains."""
