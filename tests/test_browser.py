"""The browser that the tests share."""

import asyncio

import pytest

from tests.support.browser import accessibility_faults, chromium_path, open_page


@pytest.mark.slow
def test_faults_are_found_under_a_strict_policy_and_the_loop_is_given_back(tmp_path):
    file = tmp_path / "page.html"
    file.write_text("""<meta http-equiv=Content-Security-Policy content="default-src 'none'"><img src=a.png>""")
    with open_page(file, 375) as page:
        assert page.evaluate("innerWidth") == 375
        assert accessibility_faults(page)["image-alt"] == ['<img src="a.png">']
    assert asyncio.run(asyncio.sleep(0, "free")) == "free"


def test_a_system_that_can_get_no_chromium_is_told_so(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(RuntimeError, match="need Chromium"):
        chromium_path(tmp_path)
