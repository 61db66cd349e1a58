"""θ from a scikit-learn estimator: `read.py` folds its steps in, and has the result checked."""
