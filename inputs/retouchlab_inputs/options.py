"""What every command and function does with its options in one way."""

from collections.abc import Callable
from inspect import signature
from typing import Any, TypeVar

from retouchlab_inputs.errors import InputError

Function = TypeVar("Function", bound=Callable[..., Any])


def refuse_options(reason: str, /, **options: object) -> None:
    """Refuse the options that were given, because of `reason`.

    An option that only sometimes applies has None as its default, or False if it is a flag. That tells an option that
    was left out from one that was given its usual value.
    """
    given = [f"--{name.replace('_', '-')}" for name, value in options.items() if not (value is None or value is False)]
    if given:
        them = "them" if len(given) > 1 else "it"
        raise InputError(f"{' and '.join(given)} cannot apply, because {reason}. Leave {them} out.")


def with_options_of(lender: Callable[..., Any], first: str, last: str) -> Callable[[Function], Function]:
    """Show the lender's options from `first` to `last` in place of a function's closing ``**keywords``."""
    lent = signature(lender).parameters
    names = list(lent)[list(lent).index(first) : list(lent).index(last) + 1]

    def decorate(function: Function) -> Function:
        own = signature(function)
        more = [lent[name].replace(kind=lent[name].KEYWORD_ONLY) for name in names]
        vars(function)["__signature__"] = own.replace(parameters=[*[*own.parameters.values()][:-1], *more])
        return function

    return decorate
