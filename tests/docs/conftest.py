from tests.toolkit.conftest import quick_training

__all__ = ["quick_training"]
