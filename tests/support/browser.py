"""A real, headless browser. Selenium is given every path, so it downloads nothing."""

import os
import shutil

from selenium import webdriver

from tests.support.programs import find_program


def open_browser():
    os.environ.update(SE_OFFLINE="true", SE_AVOID_STATS="true")
    if (chromium := shutil.which("chromium")) and (driver := shutil.which("chromedriver")):
        options = webdriver.ChromeOptions()
        options.binary_location = chromium
        for flag in ("--headless", "--disable-background-networking", "--disable-component-update"):
            options.add_argument(flag)
        options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        return webdriver.Chrome(options, webdriver.ChromeService(driver))
    options = webdriver.FirefoxOptions()
    firefox, driver = (find_program(name, "geckodriver", "firefox") for name in ("firefox", "geckodriver"))
    # conda-forge's `firefox` is a launcher, and geckodriver wants the program itself.
    real = firefox.parent / "FirefoxApp" / "firefox"
    options.binary_location = str(real if real.exists() else firefox)
    options.add_argument("-headless")
    options.set_preference("network.dns.disabled", True)
    options.set_preference("network.proxy.type", 0)
    return webdriver.Firefox(options, webdriver.FirefoxService(str(driver)))
