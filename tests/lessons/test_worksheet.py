"""The worksheet holds every lesson, and its key is that of the seed."""

import html
import re
from dataclasses import replace

import pytest

from rpcore.cli import main
from rpcore.lessons import LESSONS
from rpcore.lessons.lesson import Setting
from rpcore.lessons.measures import first_below

pytestmark = pytest.mark.xdist_group("worksheet")
SEED = 4


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    path = tmp_path_factory.mktemp("class") / "sheet.html"
    options = ["--output", str(path), "--seed", str(SEED), "--link", "http://127.0.0.1:9/"]
    assert main(["worksheet", *options]) == 0
    return html.unescape(path.read_text("utf-8")).split('id="key"')


def test_the_questions_come_without_their_answers(parts):
    questions, key = parts
    for number, lesson in LESSONS.items():
        assert all(text in questions for text in (lesson.question, lesson.guess, lesson.exercise))
        assert f"http://127.0.0.1:9/lessons?lesson={number}&seed={SEED}&" in questions
    takeaway = LESSONS[3].run(SEED, 1, "qda").takeaway
    assert takeaway in key
    assert takeaway not in questions
    assert len(re.findall(r"Exercise.</b> .*\d", key)) == len(LESSONS)
    assert not re.search(r"\bnan\b", key)


def test_the_keys_threshold_is_the_highest_that_finds_enough(parts):
    cut, error = re.search(
        r"A threshold of (\S+) or lower. There the error is (\S+),", parts[1]
    ).groups()
    analysis = replace(LESSONS[5].exercise_setting, seed=SEED).analysis()
    at, above = (
        analysis.with_choices(positive=1, threshold=float(cut) + more).evaluate()
        for more in (0, 0.01)
    )
    assert at.sensitivity >= 0.95 > above.sensitivity
    assert f"{at.error:.1%}" == error


def test_a_search_that_never_gets_there_says_so():
    setting = Setting(1, 20, 3).with_recipe(n_estimators=1)
    assert first_below(0, setting) == "at no B2 up to 1,000"
    assert first_below(1, setting).startswith("at B2 = 1 (")


def test_a_wrong_seed_is_refused(tmp_path, capsys):
    assert main(["worksheet", "--seed", "-1", "--output", str(tmp_path / "sheet.html")]) == 1
    assert "The seed must be" in capsys.readouterr().err
