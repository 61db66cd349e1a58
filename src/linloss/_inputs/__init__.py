"""Every rule and message about the arguments."""
