"""The model θ, its file, and the estimators that it can be taken from."""
