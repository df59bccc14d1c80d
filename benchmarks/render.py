"""Pages a minute a core, and memory, of `netcensus render` on generated sites.

    python -m benchmarks.render [PAGES]

Each site has a home page of 600 words and 60 links, with a style sheet, a script and eight pictures. Every tenth is
an application. Time is the CPU time of the command with all its processes, and memory is their proportional set size.
"""

import contextlib
import ctypes
import os
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil

from tests.support import rendering
from tests.support.census import CensusRunner
from tests.support.web import ScriptedWeb, reply

SET_CHILD_SUBREAPER = 36  # Of Linux.
PARAGRAPHS = "".join(f"<p>{' '.join(f'palavra{n}' for n in range(30))}</p>" for _ in range(20))
LINKS = "".join(f'<li><a href="http://out.example/{number}">Ligação {number}</a>' for number in range(60))
PICTURES = "".join(f'<img src="/{number}.svg" alt="Foto">' for number in range(8))
CONTENT = f"<nav><ul>{LINKS}</ul></nav><main><h1>Título</h1>{PARAGRAPHS}{PICTURES}</main>"
HEAD = '<!DOCTYPE html><html lang="pt"><title>Sítio</title><link rel="stylesheet" href="/s.css">'


def site(is_application):
    picture = reply('<svg xmlns="http://www.w3.org/2000/svg" width="90" height="60"/>', mime="image/svg+xml")
    return {f"/{number}.svg": picture for number in range(8)} | {
        "/": reply(f'{HEAD}<div id="app">{"" if is_application else CONTENT}</div><script src="/s.js"></script>'),
        "/s.css": reply("body { font: 16px sans-serif }", mime="text/css"),
        "/s.js": rendering.script(f"app.innerHTML = `{CONTENT}`" if is_application else "document.cookie = 'a=1'"),
    }


def main(pages=500):
    ctypes.CDLL(None).prctl(SET_CHILD_SUBREAPER, 1)  # So that the time of a browser's orphans is counted too.
    with tempfile.TemporaryDirectory() as folder, ScriptedWeb() as web, CensusRunner(web, Path(folder)) as census:
        for number in range(pages):
            web.site(f"s{number}.pt", site(number % 10 == 0), f"127.1.0.{number % 50 + 1}")
        census.start([f"http://s{number}.pt/" for number in range(pages)], popen={}).finish()
        began, before, memory = time.monotonic(), cpu_of_children(), []
        command = rendering.start(census, "--site-budget", 0, popen={}, CENSUS_BROWSERS=None)
        while command.poll() is None:
            memory.append(0)
            for process in psutil.Process().children(recursive=True):
                with contextlib.suppress(psutil.Error):
                    memory[-1] += process.memory_full_info().pss
            time.sleep(3)
        command.finish()
        used = cpu_of_children() - before
        outcomes = Counter(row["outcome"] for row in rendering.table(census, "rendered_pages"))
    print(f"{dict(outcomes)} in {time.monotonic() - began:.0f} s, with {used:.0f} s of CPU")
    print(f"{pages / used * 60:.0f} pages a minute a core")
    fifths = [memory[len(memory) * part // 5 : len(memory) * (part + 1) // 5] for part in range(5)]
    print("Most memory in each fifth of the run, MB:", *(f"{max(fifth, default=0) / 1e6:,.0f}" for fifth in fifths))


def cpu_of_children():
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
    return os.times().children_user + os.times().children_system


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
