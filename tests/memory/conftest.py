import pytest

from ctxviz.chat import Message
from ctxviz.providers.table import counter_for


def _note_cost(model):
    counter = counter_for(model)
    return lambda text: counter.message(Message("system", text))


@pytest.fixture(scope="session")
def cost():
    return _note_cost("estimate")


@pytest.fixture(scope="session", params=["estimate", "gpt-4o"])
def any_cost(request):
    return _note_cost(request.param)
