"""The lessons and their exercises on paper, with an answer key for one seed."""

from dataclasses import replace

from jinja2 import Environment, PackageLoader, StrictUndefined

from rpcore.lessons import LESSONS
from rpcore.lessons.lesson import Lesson
from rpcore.parallel import Progress, run_tasks

LOCAL_LINK = "http://localhost:8501"


def worksheet_html(seed: int = 0, link: str = LOCAL_LINK, progress: Progress | None = None) -> str:
    """The key begins on a page of its own. `link` is where the class finds the dashboard."""

    def answers(lesson: Lesson) -> tuple[str, str]:
        finding = lesson.run(seed, *(control.default for control in lesson.controls))
        return finding.takeaway, lesson.solve(replace(lesson.exercise_setting, seed=seed))

    key = dict(zip(LESSONS, run_tasks(answers, list(LESSONS.values()), 1, progress), strict=True))
    loader = PackageLoader("rpcore.export")
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    template = templates.get_template("worksheet.html")
    return template.render(lessons=LESSONS, key=key, seed=seed, link=link.rstrip("/"))
