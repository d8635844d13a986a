"""The training methods, each written once against the backend protocol."""
