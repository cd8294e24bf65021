"""What each data set is taken for, and Auto's error with and without `Normaliser`."""

from functools import partial
from pathlib import Path

from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline

from common import FIRST_SEED, arguments, load, print_table, resume
from rpcore import AutoRPClassifier, Normaliser, Preprocessor
from rpcore.data.kinds import measurement_kind


def errors(folder: Path, name: str, kind: str) -> dict[str, float]:
    found, folds = {}, RepeatedStratifiedKFold(n_repeats=3, random_state=FIRST_SEED)
    for title, choice in ("as given", "none"), ("normalised", kind):
        auto = AutoRPClassifier(random_state=FIRST_SEED)
        model = make_pipeline(Normaliser(choice), Preprocessor(), auto)
        found[title] = 100 - 100 * cross_val_score(model, *load(folder, name), cv=folds).mean()
    return found


def main(folder: Path, jobs: int) -> None:
    names = sorted(path.name.removesuffix(".csv.gz") for path in folder.glob("*.csv.gz"))
    kinds = {name: measurement_kind(load(folder, name)[0]) for name in names}
    print("Left as they are:", ", ".join(name for name in names if kinds[name] == "none"), "\n")
    tasks = [{"name": name, "kind": kind} for name, kind in kinds.items() if kind != "none"]
    print_table(resume("normalising", partial(errors, folder), tasks, jobs), 1)


if __name__ == "__main__":
    args = arguments(__doc__).parse_args()
    main(args.data, args.jobs)
