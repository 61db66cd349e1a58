"""The peers of `summarize`, `fit` and `cross_validate`, apart from scikit-learn and polars_ds."""

import warnings
from functools import partial
from typing import Any

import numpy as np

from benchmarks import by_hand
from benchmarks.cases import Problem
from benchmarks.interfaces import Given
from benchmarks.race import Form, Forms, contender


@contender("Gram matrix")
def gram_matrix(problem: Problem, given: Given) -> Forms:
    arguments = problem.X, problem.y, None, problem.w, problem.b
    return {"": Form(partial(by_hand.VERBS["summarize"], *arguments))}


@contender("normal equations", "scipy")
def normal_equations(problem: Problem, given: Given) -> Forms:
    from scipy.linalg import cho_factor, cho_solve

    def cholesky() -> Any:
        gram = by_hand.gram_of(problem.X, problem.y, None)
        factor = cho_factor(gram[:-1, :-1], check_finite=False)
        return cho_solve(factor, gram[:-1, -1], check_finite=False)

    solve = partial(by_hand.VERBS["fit"], problem.X, problem.y, None, None, None)
    return {"solve": Form(solve), "Cholesky": Form(cholesky)}


@contender("lstsq")
def lstsq(problem: Problem, given: Given) -> Forms:
    design = np.asfortranarray(np.column_stack([problem.X, np.ones(len(problem.y))]))
    return {"": Form(lambda: np.linalg.lstsq(design, problem.y, rcond=None)[0])}


@contender("glum", "glum")
def glum(problem: Problem, given: Given) -> Forms:
    import tabmat
    from glum import GeneralizedLinearRegressor

    case, y = problem.case, problem.y
    frame = given.X[case.features + case.categories]

    def matrix() -> Any:
        levels = (
            tabmat.CategoricalMatrix(frame[name], drop_first=True) for name in case.categories
        )
        return tabmat.SplitMatrix([tabmat.DenseMatrix(problem.X), *levels])

    def fit(X: Any) -> Any:
        # One Newton step solves least squares, though glum warns that it has not seen it converge.
        model = GeneralizedLinearRegressor(alpha=0, drop_first=True, max_iter=1)
        with warnings.catch_warnings(action="ignore"):
            return model.fit(X, y).coef_[: case.d], model.intercept_

    return {"frame": Form(partial(fit, frame)), "tabmat": Form(lambda: fit(matrix()))}


@contender("pyfixest", "pyfixest")
def pyfixest(problem: Problem, given: Given) -> Forms:
    import pyfixest as pf

    case = problem.case
    formula = f"y ~ {' + '.join(case.features)} | {' + '.join(case.categories)}"
    lean = {"lean": True, "copy_data": False, "store_data": False, "fixef_rm": "none"}
    frame = given.X.assign(**problem.codes)  # It is quicker on whole numbers.
    feols = partial(pf.feols, formula, frame, "iid", **lean)
    return {
        label: Form(partial(feols, demeaner=demeaner), lambda model: model.coef())
        for label, demeaner in {"projections": pf.MapDemeaner(), "LSMR": pf.LsmrDemeaner()}.items()
    }


@contender("cvmatrix", "cvmatrix")
def cvmatrix(problem: Problem, given: Given) -> Forms:
    from cvmatrix.cvmatrix import CVMatrix

    case, X, y, fold_of_row = problem.case, problem.X, problem.y, problem.fold_of_row()
    folds = [np.flatnonzero(fold_of_row == fold) for fold in range(case.folds)]
    penalties = case.ridge_values[:, None, None] * np.eye(case.d)

    def call() -> Any:
        matrices, total = CVMatrix(scale_X=False, scale_Y=False, copy=False), 0
        matrices.fit(X, y)
        for rows in folds:
            (XTX, XTY), (x_mean, _, y_mean, _) = matrices.training_XTX_XTY(rows)
            W = np.linalg.solve(XTX + (len(y) - len(rows)) * penalties, XTY[None])[..., 0]
            b = y_mean.item() - W @ x_mean.ravel()
            # With many ridge values, the Gram matrix of the held-out rows is the quicker way.
            loss = by_hand.VERBS["summarize" if len(W) > case.d else "mean_loss"]
            total += len(rows) * loss(X.take(rows, axis=0), y.take(rows), None, W, b)
        return total.min() / len(y)

    return {"": Form(call)}
