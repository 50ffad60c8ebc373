import pytest

from descant.core.errors import option, options_as_flags


@pytest.mark.parametrize(
    ("arguments", "keyword", "flag"),
    [
        (("min_answers",), "`min_answers=`", "--min-answers"),
        (("min_answers", 0), "`min_answers=0`", "--min-answers 0"),
        (("model", "crowd"), '`model="crowd"`', "--model crowd"),
        (("stream", True), "`stream=True`", "--stream"),
        (("stream", False), "`stream=False`", "--no-stream"),
        (("answer", ["Q 1", "Q2"]), '`answer=["Q 1", "Q2"]`', "--answer 'Q 1' --answer Q2"),
    ],
)
def test_an_option_is_named_as_its_user_would_type_it(arguments, keyword, flag):
    with options_as_flags():
        assert option(*arguments) == flag
    assert option(*arguments) == keyword
