"""Run a visitor's SQL within limits, in a process that can be killed."""

import json
import subprocess
import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from threading import BoundedSemaphore
from typing import Any, Final, NamedTuple

from .refusal import Refusal

PROGRAM: Final = Path(__file__).with_name("query_process.py")


@dataclass(frozen=True)
class Limits:
    seconds: float = 10
    memory: int = 500_000_000
    rows: int = 10_000
    size: int = 10_000_000  # Characters in the result.
    length: int = 10_000  # Characters in the query.
    at_once: int = 2


class QueryResult(NamedTuple):
    columns: list[str]
    rows: list[list[Any]]
    cut: bool


class Sandbox:
    def __init__(self, database: Path, limits: Limits, definitions: dict[str, str] | None = None) -> None:
        """`definitions` has the statement that makes each table or macro which the file lacks."""
        self._definitions = definitions or {}
        self.limits = limits
        self._database = database
        self._turns = BoundedSemaphore(limits.at_once)

    def run(self, sql: str) -> QueryResult:
        limits = asdict(self.limits)
        if len(sql) > self.limits.length:
            raise Refusal(400, "length", **limits)
        if not self._turns.acquire(blocking=False):
            raise Refusal(429, "busy")
        request = {"database": str(self._database), "definitions": self._definitions, "sql": sql, **limits}
        try:
            process = subprocess.run(
                [sys.executable, "-P", PROGRAM],
                input=json.dumps(request).encode(),
                capture_output=True,
                timeout=self.limits.seconds,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise Refusal(400, "time", **limits) from None
        finally:
            self._turns.release()
        if process.returncode:
            raise Refusal(400, "stopped", **limits)
        reply = json.loads(process.stdout)
        if "refusal" in reply:
            raise Refusal(400, reply["refusal"], detail=reply.get("detail"), **limits)
        return QueryResult(**reply)
