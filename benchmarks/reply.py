"""Reproduce Tables 18, 19 and 20 of Cannings and Samworth's reply to their discussants.

    python benchmarks/reply.py [--repeats 50] [--jobs 1]

Each repeat draws a training set and 1,000 test rows, with B1 = 500 and B2 = 50. The table goes to
results/reply.csv. An interrupted run resumes.

On model 3, QDA wins about 99% of Table 20's blocks, so both of its methods are in effect RP-QDA5,
for which the paper's Table 2 gives 4.2%. Table 20's lower figures are close to those of the
threshold that is best for the test rows.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from common import FIRST_SEED, print_table, resume
from rpcore import RPEnsembleClassifier, fresh_points, make_hennig_viroli, make_kent, simulate
from rpcore.data.discussion import ERRORS_PATH, KENT_CASES, discussion_errors

TEST_ROWS = 1000


def errors(table: int, setting: str, seed: int) -> dict[str, float]:
    d = 5
    if table == 18:
        p, correlation, d = KENT_CASES[setting]
        data = make_kent(200, p, correlation, seed)
    elif table == 19:
        data = make_hennig_viroli(50, 100, float(setting), seed)
    else:
        data = simulate(int(setting), 200, 100, random_state=seed)
    test = fresh_points(data, TEST_ROWS)
    X, new = (np.log(each.X) if table == 19 else each.X for each in (data, test))
    found = {}
    if table == 18:
        found["LDA"] = 1 - LinearDiscriminantAnalysis().fit(X, data.y).score(new, test.y)
    for method in ("gaussian", "axis") if table == 18 else discussion_errors(table, setting).index:
        choice = {"projection" if table == 18 else "base": method}
        model = RPEnsembleClassifier(n_components=d, random_state=seed, **choice).fit(X, data.y)
        found[method] = 1 - model.score(new, test.y)
        if table == 18:
            found[f"{method} winner"] = np.mean(model.individual_votes(new) != test.y[:, None])
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=50)
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()
    published = pd.read_csv(ERRORS_PATH).query("table >= 18").groupby(["table", "setting"])
    tasks = [
        {"table": int(table), "setting": setting, "seed": FIRST_SEED + repeat}
        for table, setting in published.groups
        for repeat in range(args.repeats)
    ]
    rows = []
    runs = resume("reply", errors, tasks, args.jobs)
    for (table, setting), part in runs.groupby(["table", "setting"], sort=False):
        for *_, method, paper, paper_error in published.get_group((table, setting)).to_numpy():
            ours, our_error = 100 * part[method].mean(), 100 * part[method].sem()
            gap = (ours - paper) / np.hypot(paper_error, our_error)
            rows.append(
                [table, setting, method, len(part), paper, paper_error, ours, our_error, gap]
            )
    figures = ["paper", "paper_se", "ours", "ours_se", "gap_in_se"]
    result = pd.DataFrame(rows, columns=["table", "setting", "method", "repeats", *figures])
    path = Path(__file__).parent / "results" / "reply.csv"
    path.parent.mkdir(exist_ok=True)
    result.round(2).to_csv(path, index=False)
    print_table(result)
    print(
        f"{(result['gap_in_se'].abs() <= 3).sum()} of {len(result)} are within 3 standard errors."
    )


if __name__ == "__main__":
    main()
