"""Whether a provider still serves a model. A retired one can still be counted, priced and mocked."""

from datetime import UTC, date, datetime

from playground.core.model import Model
from playground.families.table import family_of


def today() -> date:
    return datetime.now(UTC).date()


def is_retired(model: Model) -> bool:
    return family_of(model).is_retired(today())


def retirement_notice(model: Model, within_days: int = 0) -> str:
    """Empty unless the model is retired, or will be within that many days."""
    day = family_of(model).retires
    if day is None or (day - today()).days > within_days:
        return ""
    if not is_retired(model):
        return f"{model} retires on {day}, when its provider stops serving it."
    return (
        f"{model} was retired on {day}, and its provider no longer serves it. "
        "It can still be counted, priced and mocked."
    )
