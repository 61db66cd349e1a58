"""The whole course page, built from `explain`, `compare` and the figures."""
