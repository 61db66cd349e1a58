"""What every layer may use: type names, errors, optional packages and output."""
