"""JSON that is read by attribute."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from .errors import BadInput


class Record(Mapping[str, Any]):
    """A JSON object or a table, read as `record.key` or `record["key"]`."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self._values = dict(values)

    def __getitem__(self, key: str) -> Any:  # noqa: ANN401
        return self._values[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __getattr__(self, key: str) -> Any:  # noqa: ANN401
        values = vars(self).get("_values", {})  # absent while being unpickled
        if key not in values:
            raise AttributeError(f"there is no {key!r} here, only {', '.join(values)}")
        return values[key]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._values]

    def __repr__(self) -> str:
        return repr(self._values)


class Answer(Record):
    """The JSON of a command that may end without a trustworthy answer."""

    @property
    def converged(self) -> bool:
        return self.get("status") == "converged"


def parse(text: str | bytes) -> Record:
    record: Record = json.loads(text, object_hook=Record)
    return record


def parse_file(file: Path, content: bytes) -> Record:
    try:
        return Record(parse(content))
    except (TypeError, ValueError) as error:
        raise BadInput(f"{file} is damaged: {error}") from None
