"""A short Python script that gives the numbers on screen."""

from rpcore.evaluation.findings import Findings


def _estimator(findings: Findings) -> list[str]:
    recipe, seed = findings.settings.recipe, findings.settings.seed
    if recipe is None:
        return [f"model = rpcore.AutoRPClassifier(random_state={seed})"]
    return [
        "model = make_pipeline(",
        f"    rpcore.Preprocessor({recipe.preprocessing!r}),",
        "    rpcore.RPEnsembleClassifier(",
        f"        base={recipe.base!r},",
        f"        n_components={recipe.d},",
        f"        n_estimators={recipe.n_estimators},",
        f"        n_candidates={recipe.n_candidates},",
        f"        projection={recipe.projection!r},",
        f"        random_state={seed},",
        "    ),",
        ")",
    ]


def script(findings: Findings) -> str:
    origin, seed = findings.problem.origin, findings.settings.seed
    shared = f"data.X, data.y, data.groups, random_state={seed}, n_jobs=-1"
    lines = ["import rpcore"]
    if findings.settings.recipe:
        lines.append("from sklearn.pipeline import make_pipeline")
    lines += ["", f"data = {origin.code()}"]
    options = ""
    if origin.is_simulated:
        lines.append(f"fresh = {origin.fresh().code()}")
        options += ", test=(fresh.X, fresh.y)"
    if findings.evaluation.shuffled_errors is not None:
        options += f", n_shuffles={len(findings.evaluation.shuffled_errors)}"
    lines += [
        *_estimator(findings),
        f"result = rpcore.evaluate(model, {shared}{options})",
        "print(result.verdict)",
        "print(result.summary)",
    ]
    if findings.evaluation.shuffled_errors is not None:
        lines.append("print(result.shuffle_verdict)")
    if findings.tested:
        lines.append(f"print(rpcore.rank_variables({shared}).head(20).to_string())")
    return "\n".join(lines) + "\n"
