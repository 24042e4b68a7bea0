"""What a tool call does with the paths that it names."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from audits.integrity.detectors.paths import HERE, Location


class How(Enum):
    READ = auto()  # its content goes to the call's result
    PASSED = auto()  # to a program, a variable or another file, which may read it out of sight


class Use(NamedTuple):
    how: How
    written: str
    folder: Location  # as far as this call shows
    offset: int  # in the call's arguments, as its artefact has them
    into: str = ""  # the file that it is copied to
    wild: bool = False  # a shell would expand it
    deep: bool = False  # all that is under it is used too


@dataclass(slots=True)
class Activity:
    """Listings, writes and mere mentions leave no use."""

    uses: list[Use] = field(default_factory=list)
    folder: Location = HERE
    searched: list[Location] = field(default_factory=list)  # from where a search prints names with lines
    others_print: bool = False  # something other than the reads may have made part of the result
    hides_errors: bool = False
    writes: bool = False
    written: list[Location] = field(default_factory=list)  # those that it names
