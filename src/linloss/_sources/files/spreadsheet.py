"""The steps that text files and workbooks share, from the header to the rows of data."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Generator, Iterator
from contextlib import closing
from itertools import chain, islice
from typing import Generic, TypeVar

from linloss._sources.files import body, decimal_mark
from linloss._sources.files.base import Part, Reader
from linloss._sources.files.body import Parsed
from linloss._sources.files.decimal_mark import Notation
from linloss._sources.files.header import Header
from linloss._sources.files.names import Wanted
from linloss._sources.files.prefetch import map_ahead
from linloss._sources.files.section import Kind, Section
from linloss._sources.files.totals_row import TotalsFinder

_MOST_THREADS = 6

FoundHeader = TypeVar("FoundHeader", bound=Header)


class SpreadsheetReader(Reader, Generic[FoundHeader]):
    """A table that a person may have laid out, in cells that may be text."""

    reads_text = True

    @abstractmethod
    def find_header(self, wanted: Wanted) -> FoundHeader:
        """Find the header that has these names."""

    @abstractmethod
    def sections(self, header: FoundHeader, whole: bool = False) -> Generator[Section, None, None]:
        """Yield the rows below that header. `whole` says that all their columns will be used."""

    def usual_decimal(self, header: FoundHeader) -> str | None:
        """Give the decimal mark that files of this form usually have."""
        return None

    def loads(self, wanted: Wanted, whole: bool) -> Iterator[Callable[[], Iterator[Part]]]:
        yield lambda: self._parts(wanted, whole)  # The parts are read as they are asked for.

    def settle_decimal(self, header: FoundHeader, needed: Collection[int]) -> Notation:
        with closing(self.sections(header)) as sections:
            return decimal_mark.settle(sections, header, self.usual_decimal(header), needed)

    def _parts(self, wanted: Wanted, whole: bool) -> Iterator[Part]:
        header, choice = self.find_header(wanted), self.options.totals_row
        finder = TotalsFinder(header, excludes=choice == "exclude")
        if choice == "exclude":  # Only the last row tells whether the first is the sum of the rest.
            for parsed, is_last in self._parsed(header, False):
                finder.look(parsed, is_last)
        with closing(self._parsed(header, whole)) as sections:
            for index, (parsed, is_last) in enumerate(sections):
                if choice is None:
                    finder.look(parsed, is_last)
                parsed.kinds[finder.found.get(index, [])] = Kind.NOT_DATA
                yield body.finish(parsed, header)

    def _parsed(
        self, header: FoundHeader, whole: bool
    ) -> Generator[tuple[Parsed, bool], None, None]:
        decimal = self.options.decimal
        notation = Notation(decimal, frozenset(() if decimal else header.positions))

        def attempt(section: Section) -> tuple[Section, Notation, Parsed | list[int]]:
            assumed = notation
            return section, assumed, body.parse(section, header, assumed, self.options)

        def settled(section: Section, assumed: Notation, outcome: Parsed | list[int]) -> Parsed:
            """Try again as long as more is known of the decimal mark than the attempt assumed."""
            nonlocal notation
            while assumed != notation or not isinstance(outcome, Parsed):
                if assumed == notation and isinstance(outcome, list):
                    needed = {*header.positions} - notation.in_doubt | {*outcome}
                    notation = self.settle_decimal(header, needed)
                _, assumed, outcome = attempt(section)
            return outcome

        # The first section is read alone: it usually settles the decimal mark, or ends the file.
        with (
            closing(self.sections(header, whole)) as sections,
            closing(map_ahead(attempt, sections, most_threads=_MOST_THREADS)) as later,
        ):
            attempts = chain(map(attempt, islice(sections, 1)), later)
            yield from body.without_top_and_notes((settled(*each) for each in attempts), header)
