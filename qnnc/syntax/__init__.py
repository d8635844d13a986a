"""Program text to a tree with spans."""
