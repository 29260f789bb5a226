"""Every setting is a flag and a FRAMEWIRE_* variable."""

import functools
from collections.abc import Callable
from typing import Any

import click
from pydantic import BaseModel, ValidationError

Command = Callable[..., Any]


def option(flag: str, *other_names: str, **details: Any) -> Callable[[Command], Command]:
    """A click option whose variable is named after its long flag."""
    variable = "FRAMEWIRE_" + flag.split("/")[0].removeprefix("--").replace("-", "_").upper()
    return click.option(flag, *other_names, envvar=variable, show_envvar=True, **details)


def settings_options(argument: str, model: type[BaseModel]) -> Callable[[Command], Command]:
    """Add a flag for each field of `model`, and hand the command the validated model as `argument`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_settings(**values: Any) -> Any:
            given = {name: value for name in model.model_fields if (value := values.pop(name)) is not None}
            try:
                settings = model(**given)
            except ValidationError as error:
                problem = error.errors()[0]
                raise click.UsageError(": ".join([*map(_flag, problem["loc"][:1]), problem["msg"]])) from None
            return command(**values, **{argument: settings})

        decorated: Command = with_settings
        for name, field in reversed(model.model_fields.items()):
            add = option(_flag(name), default=field.default, help=field.description, is_flag=field.annotation is bool)
            decorated = add(decorated)
        return decorated

    return decorate


def _flag(field_name: str | int) -> str:
    return "--" + str(field_name).replace("_", "-")
