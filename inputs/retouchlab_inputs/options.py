"""Refusing options that cannot apply, in the same words for every command and function."""

from retouchlab_inputs.errors import InputError


def refuse_options(reason: str, /, **options: object) -> None:
    """Refuse the options that were given, because of `reason`.

    An option that only sometimes applies has None as its default, or False if it is a flag. That tells an option that
    was left out from one that was given its usual value.
    """
    given = [f"--{name.replace('_', '-')}" for name, value in options.items() if not (value is None or value is False)]
    if given:
        them = "them" if len(given) > 1 else "it"
        raise InputError(f"{' and '.join(given)} cannot apply, because {reason}. Leave {them} out.")
