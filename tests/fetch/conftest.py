import asyncio

import pytest
import uvloop


@pytest.fixture(params=[asyncio.SelectorEventLoop, uvloop.new_event_loop], ids=["asyncio", "uvloop"])
def run(request):
    """Runs coroutines on one loop, of each kind in turn. An error that only reaches the loop's log fails the test."""
    logged = []
    with asyncio.Runner(loop_factory=request.param) as runner:
        runner.get_loop().set_exception_handler(lambda _, context: logged.append(context))
        yield lambda coroutine: runner.run(asyncio.wait_for(coroutine, 20))
    assert logged == []
