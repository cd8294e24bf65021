"""The samples before any model: their principal components, overall signal, and outliers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.preprocessing import OneHotEncoder

from rpcore.data.covariates import Covariates
from rpcore.data.dataset import Dataset
from rpcore.data.labelled import Labelled
from rpcore.data.words import counted, listing, quoted
from rpcore.importance.sentences import first_few
from rpcore.preparation.encoding import is_category, numbers_of
from rpcore.preparation.normalising import AS_MEASURED, Normaliser
from rpcore.preparation.scaling import Preprocessor
from rpcore.roles.leaks import LEAKS

OUTLYING_SPREADS = 4  # robust standard deviations beyond the typical sample's distance
OUTLYING_FACTOR = 1.5  # and this many times that distance, where all samples are much alike
FAILED_RUN = 1 / 3  # of the values that a typical sample of the class has
SIGNIFICANCE_LEVEL = 0.01
MOST_CATEGORIES = 50  # of a column that is tested against the class
MOST_OUTLIERS = 5
FEWEST_QCS = 3
FEWEST_TO_FAIL = 10  # variables, for many missing values to mean a failed run
ACCEPTABLE_QC_SPREAD = 0.2  # the usual limit in metabolomics (Broadhurst et al., 2018)


@dataclass(frozen=True, eq=False)
class SampleCheck:
    """What `Analysis.check` returns.

    Attributes:
        table: for each sample and QC pool: "class", "QC", any "batch", "PC1", "PC2", "distance"
            (from the centre, in typical distances), "outlying" and, where size factors are
            removed, "mean log2 as read" and "mean log2 normalised".
        explained: the two components' shares of the variance.
        preparation: sentences on what is done to the values before any model.
        going_with_class: the columns of `Dataset.samples` that differ between the classes.
        adjusted_for: the batches and covariates.
        leaks: the columns that are left out because they would give the label away.
    """

    table: pd.DataFrame
    explained: tuple[float, float]
    preparation: list[str]
    going_with_class: list[str]
    adjusted_for: list[str]
    leaks: list[str]

    @property
    def outliers(self) -> list[str]:
        """The outlying samples' names, the farthest first."""
        odd = self.table[self.table["outlying"]]
        return odd.sort_values("distance", ascending=False).index.tolist()

    @property
    def answer(self) -> str:
        names = self.outliers
        if not names:
            return "No sample is flagged as an outlier."
        count = "One sample lies" if len(names) == 1 else f"{len(names):,} samples lie"
        return f"{count} far from the others: {first_few(names)}."

    @property
    def remarks(self) -> list[str]:
        """Sentences on what is done to the values, and on what the model does not see."""
        remarks = list(self.preparation)
        if self.adjusted_for:
            remarks.append(f"The results are adjusted for {quoted(self.adjusted_for)}.")
        if self.leaks:
            remarks.append(f"Left out for giving the label away: {listing(self.leaks)}.")
        if others := [name for name in self.going_with_class if name not in self.adjusted_for]:
            remarks.append(
                f"The classes also differ in {quoted(others)}, which the model does not see. "
                "Adjust for any that could cause a difference by itself, but not for one that "
                "follows from the class."
            )
        return remarks


def _goes_with_class(column: pd.Series, y: np.ndarray) -> bool:
    """Test a column against the class: by Kruskal–Wallis for numbers, and otherwise by χ²."""
    column, y = column[column.notna()], y[column.notna().to_numpy()]
    if column.nunique() < 2 or len(np.unique(y)) < 2:
        return False
    if pd.api.types.is_numeric_dtype(column):
        p_value = stats.kruskal(*(column[y == r].astype(float) for r in np.unique(y))).pvalue
    elif column.nunique() <= min(MOST_CATEGORIES, len(column) // 2):
        p_value = stats.chi2_contingency(pd.crosstab(column.to_numpy(), y)).pvalue
    else:
        return False
    return bool(p_value <= SIGNIFICANCE_LEVEL)


def _outlying(distances: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Find the samples that lie far from the centre, unless their whole class does."""
    logs = np.log(distances.clip(1e-12))
    upper_spread = (np.quantile(logs, 0.75) - np.median(logs)) / stats.norm.ppf(0.75)
    reach = max(OUTLYING_SPREADS * upper_spread, np.log(OUTLYING_FACTOR))
    typical = np.maximum(pd.Series(logs).groupby(y).transform("median"), np.median(logs))
    return (logs > typical + reach).to_numpy()


def _mostly_empty(data: Labelled, is_logged: bool) -> np.ndarray:
    """Find failed runs. Their missing values are filled alike, so distance does not show them."""
    seen = pd.Series((~np.isnan(data.X) & ((data.X != 0) | (not is_logged))).sum(axis=1))
    return (seen < FAILED_RUN * seen.groupby(data.y).transform("median")).to_numpy()


def technical_spread(dataset: Dataset) -> pd.Series | None:
    """Return each variable's coefficient of variation in the QC pools, if there are enough."""
    pools = dataset.quality_controls
    pools = None if pools is None else pools.select_dtypes("number")
    if pools is None or len(pools) < FEWEST_QCS or (pools < 0).mean(axis=None) > 0.05:
        return None
    pools = pools.where(pools != 0)
    return (pools.std() / pools.mean().abs()).where(pools.count() >= FEWEST_QCS)


def technical_finding(ranking: pd.DataFrame) -> str | None:
    """Say how many of the listed variables are measured badly."""
    if "qc_spread" not in ranking or not ranking["selected"].any():
        return None
    spreads = ranking["qc_spread"][ranking["selected"]]
    count = (spreads > ACCEPTABLE_QC_SPREAD).sum()
    return (
        f"In the QC pools, {count:,} of the {counted(len(spreads), 'listed variable')} "
        f"{'varies' if count == 1 else 'vary'} by over {ACCEPTABLE_QC_SPREAD:.0%}."
    )


def check_samples(
    dataset: Dataset, data: Labelled, covariates: Covariates, measurement: str
) -> SampleCheck:
    """Look at the samples without a model. QC pools are placed, but shape nothing."""
    n, pools, codes = len(data.y), dataset.quality_controls, data.X[:, is_category(data)]
    encoder = OneHotEncoder(max_categories=6, sparse_output=False, dtype=bool)
    indicators = encoder.fit_transform(codes) if codes.size and pools is None else None
    data = numbers_of(data)
    if not data.X.size:  # a table of categories alone
        data, pools = data._replace(X=np.zeros((n, 1))), None
    raw = data.X if pools is None else np.r_[data.X, pools[data.variables].to_numpy(float)]
    names = data.samples if pools is None else data.samples.append(pools.index)
    table = pd.DataFrame({"class": [*data.classes[data.y], *[None] * (len(raw) - n)]})
    table["QC"] = np.arange(len(raw)) >= n
    if covariates.batch_names:
        batches = covariates.table[list(covariates.batch_names)].astype(object).fillna("unknown")
        table["batch"] = pd.Series([", ".join(map(str, row)) for row in batches.to_numpy()])

    normaliser = Normaliser(measurement).fit(data.X)
    values, is_logged = normaliser.transform(raw), measurement not in AS_MEASURED
    # On a log scale the variables share a unit already.
    Z = Preprocessor("none" if is_logged else "standardise").fit(values[:n]).transform(values)
    # Categories shape the picture, but a rare one makes no sample an outlier.
    drawn = Z if indicators is None else np.c_[Z, np.sqrt(2) * indicators]
    components = PCA(min(2, drawn.shape[1]), random_state=0)
    with np.errstate(invalid="ignore"):  # nothing varies
        components.fit(drawn[:n])
    table[["PC1", "PC2"]] = np.c_[components.transform(drawn), np.zeros(len(Z))][:, :2]
    first, second = np.r_[np.nan_to_num(components.explained_variance_ratio_), 0][:2]
    distances = np.linalg.norm(Z - np.median(Z[:n], axis=0), axis=1)
    table["distance"] = distances / (np.median(distances[:n]) or 1)
    # A sample that is far in one or two variables, or one of very many, is merely in a tail.
    is_odd = _outlying(distances[:n], data.y) & (is_logged | ((np.abs(Z[:n]) > 2).sum(axis=1) > 2))
    is_odd &= is_odd.sum() <= max(MOST_OUTLIERS, n / 50)
    is_odd |= _mostly_empty(data, is_logged) & (data.X.shape[1] >= FEWEST_TO_FAIL)
    table["outlying"] = np.r_[is_odd, np.zeros(len(raw) - n, bool)]
    if is_logged:
        is_detected = np.nan_to_num(raw) != 0
        after = (np.where(is_detected, Z, 0).sum(axis=1)) / is_detected.sum(axis=1).clip(1)
        table["mean log2 as read"] = after + normaliser.size_factors(raw)
        table["mean log2 normalised"] = after

    firsts = np.unique(data.subjects * len(data.classes) + data.y, return_index=True)[1]
    reasons = {leak.reason for leak in LEAKS}
    derived = [name for name, why in dataset.left_out.items() if why in reasons]
    skipped = [dataset.subject, dataset.label, *derived]
    known = dataset.samples.drop(columns=skipped, errors="ignore").iloc[firsts]
    going = [name for name, column in known.items() if _goes_with_class(column, data.y[firsts])]
    return SampleCheck(
        table.set_axis(names.rename("sample")),
        (float(first), float(second)),
        [normaliser.describe()] * (measurement != "none"),
        going,
        covariates.names,
        derived,
    )
