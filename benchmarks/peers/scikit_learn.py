"""scikit-learn, with the checks that it lets a user turn off turned off."""

from collections.abc import Callable
from typing import Any

import numpy as np

from benchmarks import by_hand
from benchmarks.cases import Problem
from benchmarks.interfaces import Given
from benchmarks.race import Form, Forms, contender

Calls = dict[str, Callable[[], Any]]


@contender("scikit-learn", "sklearn")
def scikit_learn(problem: Problem, given: Given) -> Forms:
    from sklearn import config_context

    unchecked = config_context(assume_finite=True, skip_parameter_validation=True)
    calls = _VERBS[problem.case.verb](problem, given)
    return {label: Form(unchecked(call)) for label, call in calls.items()}


def _model(w: Any, b: Any) -> Any:
    from sklearn.linear_model import LinearRegression

    model = LinearRegression()
    model.coef_, model.intercept_ = w, b
    return model


def _score(problem: Problem, given: Given) -> Calls:
    from sklearn import metrics

    X, y, model = problem.X, problem.y, _model(problem.w, problem.b)

    def score() -> Any:
        y_hat = model.predict(X)
        loss, mae = metrics.mean_squared_error(y, y_hat), metrics.mean_absolute_error(y, y_hat)
        worst, r2 = metrics.max_error(y, y_hat), metrics.r2_score(y, y_hat)
        return loss, loss**0.5, mae, y_hat.mean() - y.mean(), worst, r2

    return {"": score}


def _compare(problem: Problem, given: Given) -> Calls:
    from sklearn.metrics import mean_squared_error

    X, y, models = problem.X, problem.y, list(map(_model, problem.w, problem.b))

    def compare() -> Any:
        y_hats = np.array([model.predict(X) for model in models])
        means = np.array([mean_squared_error(y, y_hat) for y_hat in y_hats])
        return means, by_hand.gap_standard_errors((y_hats - y) ** 2, means, None)

    return {"": compare}


def _fit(problem: Problem, given: Given) -> Calls:
    from sklearn.linear_model import LinearRegression, Ridge

    def fit(model: Any) -> Callable[[], Any]:
        return lambda: [*model.fit(problem.X, problem.y).coef_, model.intercept_]

    return {"LinearRegression": fit(LinearRegression()), "Ridge": fit(Ridge(0, solver="cholesky"))}


def _predict(problem: Problem, given: Given) -> Calls:
    from sklearn.compose import make_column_transformer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder

    case = problem.case
    w = np.concatenate([*problem.level_weights.values(), problem.w])

    def predict(frame: Any) -> Callable[[], Any]:
        steps = (OneHotEncoder(), case.categories), ("passthrough", case.features)
        columns = make_column_transformer(*steps, sparse_threshold=1).fit(frame)
        pipeline = make_pipeline(columns, _model(w, problem.b))
        return lambda: pipeline.predict(frame)

    # Its encoder is quicker on whole numbers than on a categorical column.
    return {"pipeline": predict(given.X.assign(**problem.codes))}


def _cross_validate(problem: Problem, given: Given) -> Calls:
    from sklearn.linear_model import Ridge, RidgeCV

    case, X, y, ridges = problem.case, problem.X, problem.y, problem.case.ridge_values
    if case.folds == "loo":
        return {"RidgeCV": lambda: -RidgeCV(ridges * (len(y) - 1)).fit(X, y).best_score_}
    masks = [problem.fold_of_row() == fold for fold in range(case.folds)]
    splits = [(np.flatnonzero(~mask), np.flatnonzero(mask)) for mask in masks]

    def by_fold() -> Any:
        # One copy of y for each ridge value lets them share a fit, as `GridSearchCV` would not.
        total = 0
        for training, held_out in splits:
            Y = np.broadcast_to(y.take(training)[:, None], (len(training), len(ridges)))
            model = Ridge(ridges * len(training), solver="cholesky", copy_X=False)
            y_hat = model.fit(X.take(training, axis=0), Y).predict(X.take(held_out, axis=0))
            errors = y_hat.reshape(len(held_out), -1) - y.take(held_out)[:, None]
            total += np.einsum("nk,nk->k", errors, errors)
        return total.min() / len(y)

    return {"Ridge": by_fold}


_VERBS = {
    "score": _score,
    "compare": _compare,
    "fit": _fit,
    "predict": _predict,
    "cross_validate": _cross_validate,
}
