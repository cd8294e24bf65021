"""Results in, Plotly figures out. Nothing here fits a model.

Example:
    >>> rpcore.figures.volcano_figure(analysis.variables()).show()
"""

from rpcore.figures.comparison import comparison_figure
from rpcore.figures.consensus import consensus_figure, eigenvalues_figure
from rpcore.figures.distances import distortion_figure
from rpcore.figures.ensemble_size import ensemble_size_figure, size_map_figure
from rpcore.figures.heat_map import heat_map_figure
from rpcore.figures.importance import (
    adds_figure,
    axis_figure,
    effects_figure,
    explanation_figure,
    groups_figure,
)
from rpcore.figures.lessons import lesson_figure
from rpcore.figures.panel import (
    added_value_figure,
    learning_curve_figure,
    panel_figure,
    panel_size_figure,
    replication_figure,
)
from rpcore.figures.performance import calibration_figure, confusion_figure, roc_figure
from rpcore.figures.projections import projections_figure
from rpcore.figures.samples import components_figure, levels_figure
from rpcore.figures.selection import build_up_figure, importance_figure, winners_figure
from rpcore.figures.threshold import threshold_figure
from rpcore.figures.variables import (
    distribution_figure,
    pair_figure,
    ranking_figure,
    volcano_figure,
)

__all__ = [
    "added_value_figure",
    "adds_figure",
    "axis_figure",
    "build_up_figure",
    "calibration_figure",
    "comparison_figure",
    "components_figure",
    "confusion_figure",
    "consensus_figure",
    "distortion_figure",
    "distribution_figure",
    "effects_figure",
    "eigenvalues_figure",
    "ensemble_size_figure",
    "explanation_figure",
    "groups_figure",
    "heat_map_figure",
    "importance_figure",
    "learning_curve_figure",
    "lesson_figure",
    "levels_figure",
    "pair_figure",
    "panel_figure",
    "panel_size_figure",
    "projections_figure",
    "ranking_figure",
    "replication_figure",
    "roc_figure",
    "size_map_figure",
    "threshold_figure",
    "volcano_figure",
    "winners_figure",
]
