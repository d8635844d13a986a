"""Support for editors and notebooks."""
