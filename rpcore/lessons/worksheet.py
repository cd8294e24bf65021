"""The lessons and their exercises on paper, with an answer key for one seed."""

from dataclasses import replace
from pathlib import Path

from jinja2 import StrictUndefined, Template

from rpcore.lessons import LESSONS, Lesson
from rpcore.parallel import Progress, run_tasks

LOCAL_LINK = "http://localhost:8501"


def worksheet_html(seed: int = 0, link: str = LOCAL_LINK, progress: Progress | None = None) -> str:
    """Return one page to print. `link` is where the class finds the dashboard."""

    def answers(lesson: Lesson) -> tuple[str, str]:
        finding = lesson.run(seed, *(control.default for control in lesson.controls))
        return finding.takeaway, lesson.solve(replace(lesson.exercise_setting, seed=seed))

    key = dict(zip(LESSONS, run_tasks(answers, list(LESSONS.values()), 1, progress), strict=True))
    source = Path(__file__).with_name("worksheet.html").read_text("utf-8")
    template = Template(source, autoescape=True, undefined=StrictUndefined)
    return template.render(lessons=LESSONS, key=key, seed=seed, link=link.rstrip("/"))
