import pytest

from netcensus.analysis.language import Language

EN, PT = Language("en"), Language("pt")


def test_both_languages_have_every_text():
    assert EN.texts.keys() == PT.texts.keys()


@pytest.mark.parametrize(
    ("template", "value", "english", "portuguese"),
    [
        ("{:number}", 1234567, "1,234,567", "1\xa0234\xa0567"),
        ("{:number}", None, "unknown", "desconhecido"),
        ("{:percent}", 0.1234, "12.3%", "12,3%"),
        ("{:percent}", 0.00001, "<0.1%", "<0,1%"),
        ("{:percent}", 0.99999, ">99.9%", ">99,9%"),
        ("{:volume}", 1_234_000_000, "1.23\xa0GB", "1,23\xa0GB"),
        ("{:volume}", 999_999, "1\xa0MB", "1\xa0MB"),
        ("{:volume}", 0, "0\xa0B", "0\xa0B"),
        ("{:date}", 995191200, "15 July 2001", "15 de julho de 2001"),
        ("{:URL|URLs}", 1, "URL", "URL"),
        ("{:URL|URLs}", 0, "URLs", "URLs"),
    ],
)
def test_formats(template, value, english, portuguese):
    assert (EN.format(template, value), PT.format(template, value)) == (english, portuguese)
