"""What can be computed from the moments of the data, without its rows."""
