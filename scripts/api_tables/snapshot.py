"""All that one version declares, over its units."""

import re
from pathlib import Path

from .public import library_if_public
from .reader import Declaration, Listing, Parameter, Reader
from .toolkits import UNITS, Toolkit

ABSENT = re.compile(r"no (member|type|template) named|undeclared identifier|incomplete type")


class Snapshot:
    def __init__(self, toolkit: Toolkit, cache: Path) -> None:
        self.toolkit = toolkit
        self.version = toolkit.version
        self.readers = {name: Reader(toolkit, name, cache)
                        for name, unit in UNITS.items() if toolkit.includes(unit)}
        self.listings = {name: reader.listing() for name, reader in self.readers.items()}
        self.declarations: Listing = {}
        self.public: dict[str, str] = dict(toolkit.headers)  # the library of each public name
        for header in toolkit.headers:
            self.declarations[header] = Declaration("header")
        for listing in self.listings.values():
            for name, declaration in listing.items():
                self.declarations.setdefault(name, declaration)
                if library := library_if_public(name, declaration):
                    self.public.setdefault(name, library)
        # NPP still declares many functions that it no longer defines.
        self.unlinked = {
            name for name, library in self.public.items()
            if library == "npp" and self.declarations[name].parameters is not None
            and toolkit.npp_exports and name not in toolkit.npp_exports}
        for name in self.unlinked:
            del self.public[name]

    def lacks(self, names: set[str]) -> set[str]:
        """Those of the names that the compiler finds in no unit, or that do not link.

        The listing alone misses members, and what a using-directive or an alias brings in.
        """
        left = sorted(names - self.declarations.keys())
        headers = {name for name in left if not re.fullmatch(r"[\w:]+", name)}
        left = [name for name in left if name not in headers]
        for reader in self.readers.values():
            lines = []
            for index, name in enumerate(left):
                # A macro is no scope, so a qualified name gets a test that always passes.
                guard = "#if 1" if "::" in name else f"#ifndef {name}"
                lines += [guard, f"using probe_{index} = decltype(::{name});", "#endif"]
            errors = reader.errors(lines)[1::3]
            left = [name for name, error in zip(left, errors) if ABSENT.search(error)]
        absent_headers = {name for name in headers if not self.has_file(name)}
        return absent_headers | set(left) | (names & self.unlinked)

    def has_file(self, header: str) -> bool:
        return any((root / header).is_file() for root in self.toolkit.roots)

    def signature(self, name: str) -> tuple[str, ...] | None:
        declaration = self.declarations.get(name)
        if not declaration or declaration.parameters is None:
            return None
        return tuple(parameter.canonical for parameter in declaration.parameters)

    def refuses(self, unit: str, pairs: set[tuple[str, str]]) -> set[tuple[str, str]]:
        """Those pairs of types whose first cannot be passed for the second."""
        ordered = sorted(pairs)
        lines = [f"__typeof__({old}) &probe_{index}(); void probe_take_{index}(__typeof__({new})); "
                 f"using probe_call_{index} = decltype(probe_take_{index}(probe_{index}()));"
                 for index, (old, new) in enumerate(ordered)]
        return {pair for pair, error in zip(ordered, self.readers[unit].errors(lines)) if error}


def shapes(parameters: tuple[Parameter, ...]) -> list[str]:
    return [parameter.shape + ("?" if parameter.optional else "") for parameter in parameters]
