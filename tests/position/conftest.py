from tests.live.conftest import caller, no_ambient_model, server

__all__ = ["caller", "no_ambient_model", "server"]
