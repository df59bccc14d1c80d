"""Find what the extra `render` and the system must provide. This module works without them."""

import shutil
from importlib.util import find_spec
from pathlib import Path
from typing import Final

from netcensus.config import Config
from netcensus.errors import UsageError

_MODULES: Final = ("playwright", "axe_playwright_python", "psutil")
_PROGRAMS: Final = ("chromium", "chromium-browser", "google-chrome")


def find_chromium(config: Config, task: str = "load pages in a browser", modules: tuple[str, ...] = ()) -> str:
    """The browser's path, if all is there that the task needs."""
    programs = [str(Path(config.chromium).expanduser())] if config.chromium else _PROGRAMS
    path = next(filter(None, map(shutil.which, programs)), None)
    if config.chromium and not path:
        raise UsageError(f"CENSUS_CHROMIUM names {config.chromium}, which is no program. Give the path of Chromium.")
    lacking = [] if all(map(find_spec, modules or _MODULES)) else ["its extra (pip install 'netcensus[render]')"]
    if not path:
        lacking.append("Chromium (apt install chromium, or give its path in CENSUS_CHROMIUM)")
    if lacking or not path:
        raise UsageError(f"To {task}, install {' and '.join(lacking)}.")
    return path
