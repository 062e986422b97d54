"""The clinic, as the report and the handout name it."""

from dataclasses import dataclass

from pairfit.arguments import argument, checked
from pairfit.errors import require

MAX_LINE_LENGTH = 120


@checked
@dataclass(frozen=True)
class Letterhead:
    name: str = ""
    address: str = ""
    contact: str = ""
    """A telephone number or an email address, for the client."""

    def __post_init__(self) -> None:
        for field, text in vars(self).items():
            vars(self)[field] = one_line(f"The clinic's {field}", text)

    @property
    def lines(self) -> list[str]:
        return [line for line in (self.name, self.address, self.contact) if line]


def one_line(what: str, text: str) -> str:
    """Text that was pasted in may hold line breaks and tabs."""
    line = " ".join(argument(what, text, str).split())
    require(len(line) <= MAX_LINE_LENGTH, f"{what} is longer than {MAX_LINE_LENGTH} characters.")
    return line


NO_CLINIC = Letterhead()
