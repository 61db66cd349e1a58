"""Files as tables. The readers, and the packages that they need, load when a file is opened."""
