"""Once the first screen is drawn, compile the kernels that it did not need."""

import threading
from functools import cache

from rpcore.auto.classifier import AutoRPClassifier
from rpcore.data.example_study import example_study
from rpcore.data.reading import read_table
from rpcore.ensemble.warm_up import compile_kernels
from rpcore.variables.ranking import score_variables

DRAWING_SECONDS = 1.5  # the browser needs the cores first


def _compile() -> None:
    files = example_study()
    data = read_table(files.table, labels_from=files.labels)
    score_variables(data.X.iloc[:, :10], data.y, random_state=0)
    compile_kernels()
    AutoRPClassifier(random_state=0).fit(data.X.iloc[:, :3], data.y).predict(data.X.iloc[:, :3])


@cache
def start() -> None:
    timer = threading.Timer(DRAWING_SECONDS, _compile)
    timer.daemon = True
    timer.start()
