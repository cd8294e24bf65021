"""Each function here takes a result and returns a Plotly figure. None of them fits a model.

Example:
    >>> rpcore.figures.volcano_figure(analysis.variables()).show()
"""

# ruff: noqa: F401
from rpcore.figures.heat_map import heat_map_figure
from rpcore.figures.importance import adds_figure, axis_figure, effects_figure, groups_figure
from rpcore.figures.lessons import lesson_figure
from rpcore.figures.next_study import added_value_figure, learning_curve_figure, replication_figure
from rpcore.figures.panel import panel_figure, panel_size_figure
from rpcore.figures.performance import (
    calibration_figure,
    comparison_figure,
    confusion_figure,
    roc_figure,
)
from rpcore.figures.planes import projections_figure, winners_figure
from rpcore.figures.projections import consensus_figure, distortion_figure, eigenvalues_figure
from rpcore.figures.rankings import build_up_figure, explanation_figure, importance_figure
from rpcore.figures.samples import components_figure, size_factors_figure
from rpcore.figures.variables import distribution_figure, pair_figure, volcano_figure
from rpcore.figures.voting import ensemble_size_figure, size_map_figure, threshold_figure
