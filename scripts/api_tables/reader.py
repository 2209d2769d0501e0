"""Asks Clang what a unit declares, and whether lines of code compile after its headers."""

import hashlib
import os
import pickle
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar, cast

from clang import cindex  # type: ignore

from .toolkits import UNITS, Toolkit, version_key

CLANG = "clang++-22"
# The interop headers take these from the graphics and OpenCL headers, which may not be installed.
FOREIGN_TYPES = """
#include <stdint.h>
#include <stdio.h>
typedef unsigned GLuint, GLenum, VdpDevice, VdpVideoSurface, VdpOutputSurface;
typedef int EGLint, VdpGetProcAddress();
typedef void *EGLImageKHR, *EGLStreamKHR, *EGLSyncKHR, *cl_device_id, *cl_context,
    *cl_command_queue, *cl_mem, *cl_sampler, *cl_program, *cl_event;
"""
FOREIGN_HEADERS = ("GL/gl.h", "EGL/egl.h", "EGL/eglext.h", "vdpau/vdpau.h", "CL/cl.h")
RECORDS = ("STRUCT_DECL", "UNION_DECL", "CLASS_DECL", "CLASS_TEMPLATE")
KINDS = {
    "FUNCTION_DECL": "function",
    "FUNCTION_TEMPLATE": "function",
    "VAR_DECL": "constant",
    "UNEXPOSED_DECL": "constant",  # a variable template
    "CONCEPT_DECL": "constant",
    "ENUM_DECL": "type",
    "TYPEDEF_DECL": "type",
    "TYPE_ALIAS_DECL": "type",
    "TYPE_ALIAS_TEMPLATE_DECL": "type",
    **dict.fromkeys(RECORDS, "type"),
}
Result = TypeVar("Result")


@dataclass(frozen=True)
class Parameter:
    shape: str
    written: str
    canonical: str
    optional: bool


@dataclass
class Declaration:
    """All that a unit declares under one name."""

    kind: str
    headers: list[str] = field(default_factory=list)
    host: bool = False  # some overload can be called on the host
    defined: bool = False  # more than a forward declaration
    parameters: tuple[Parameter, ...] | None = None  # of a C function
    alias: str | None = None  # what a macro or typedef stands for, if that is one name
    enumerator: tuple[str, int] | None = None  # the enum and the value
    empty: bool = False  # a macro with no body


Listing = dict[str, Declaration]


def shape_of(canonical: Any) -> str:
    def target(outer: Any) -> Any:
        if outer.kind.name.endswith("ARRAY"):
            return outer.element_type
        return outer.get_pointee() if outer.kind.name == "POINTER" else None

    if canonical.kind.name == "LVALUEREFERENCE":
        return shape_of(canonical.get_pointee())
    if target(canonical) is not None:
        return "pointer-pointer" if target(canonical).kind.name == "POINTER" else "pointer"
    if canonical.kind.name == "RECORD":
        return "record"
    return "float" if canonical.kind.name in ("FLOAT", "DOUBLE", "LONGDOUBLE") else "integer"


def parameter_of(cursor: Any) -> Parameter:
    canonical = cursor.type.get_canonical()
    # An array's size is an expression too.
    optional = not canonical.kind.name.endswith("ARRAY") and any(
        child.kind.is_expression() for child in cursor.get_children())
    return Parameter(shape_of(canonical), cursor.type.spelling, canonical.spelling, optional)


class Walker:
    def __init__(self, toolkit: Toolkit) -> None:
        self.toolkit = toolkit
        self.listing: Listing = {}

    def add(self, name: str, kind: str, header: str) -> Declaration:
        declaration = self.listing.setdefault(name, Declaration(kind))
        if header not in declaration.headers:
            declaration.headers.append(header)
        return declaration

    def walk(self, parent: Any, scope: str = "", in_c: bool = False) -> None:
        for cursor in parent.get_children():
            file = cursor.location.file
            header = file and self.toolkit.include_name(os.path.normpath(file.name))
            if not header:
                continue
            kind = cursor.kind.name
            if kind == "LINKAGE_SPEC":
                self.walk(cursor, scope, True)
            elif kind == "NAMESPACE":
                inline = cindex.conf.lib.clang_Cursor_isInlineNamespace(cursor)
                unseen = inline or re.fullmatch(r"|__v?\d+", cursor.spelling)
                self.walk(cursor, scope if unseen else f"{scope}{cursor.spelling}::")
            elif kind == "USING_DECLARATION":
                self.add_using(cursor, scope, header)
            elif kind in KINDS:
                self.add_declaration(cursor, scope, header, in_c)

    def add_using(self, cursor: Any, scope: str, header: str) -> None:
        target = cindex.conf.lib.clang_getOverloadedDecl(cursor.referenced, 0)
        if target is not None and not target.is_null() and target.kind.name in KINDS:
            declaration = self.add(scope + cursor.spelling, KINDS[target.kind.name], header)
            declaration.host = declaration.defined = True

    def add_declaration(self, cursor: Any, scope: str, header: str, in_c: bool) -> None:
        kind = cursor.kind.name
        if cursor.semantic_parent.kind.name.startswith(("CLASS", "STRUCT")):
            return  # a member defined outside its class
        if kind == "ENUM_DECL" and not cursor.is_scoped_enum():
            for child in cursor.get_children():
                if child.kind.name == "ENUM_CONSTANT_DECL":
                    constant = self.add(scope + child.spelling, "constant", header)
                    constant.enumerator = (cursor.get_usr(), child.enum_value)
                    constant.defined = True
        if not cursor.spelling.isidentifier():
            return
        declaration = self.add(scope + cursor.spelling, KINDS[kind], header)
        declaration.defined |= kind not in RECORDS or cursor.is_definition()
        if kind == "TYPEDEF_DECL":
            target = cursor.underlying_typedef_type
            if target.spelling.isidentifier() and target.spelling != cursor.spelling:
                declaration.alias = scope + target.spelling
        elif kind == "STRUCT_DECL" or kind == "UNION_DECL":
            if not scope:
                self.add_fields(cursor, cursor.spelling, header)
        elif KINDS[kind] == "function" and not scope:
            children = {child.kind.name for child in cursor.get_children()}
            declaration.host |= "CUDAHOST_ATTR" in children or "CUDADEVICE_ATTR" not in children
            if in_c and kind == "FUNCTION_DECL" and declaration.parameters is None:
                declaration.parameters = tuple(map(parameter_of, cursor.get_arguments()))

    def add_fields(self, record: Any, owner: str, header: str) -> None:
        for child in record.get_children():
            if child.kind.name == "FIELD_DECL" and child.spelling.isidentifier():
                if child.access_specifier.name == "PUBLIC":
                    self.add(f"{owner}::{child.spelling}", "field", header)
            elif cindex.conf.lib.clang_Cursor_isAnonymousRecordDecl(child):
                self.add_fields(child, owner, header)


class Reader:
    """Reads one unit of one toolkit. Results are kept in the cache folder."""

    def __init__(self, toolkit: Toolkit, unit: str, cache: Path) -> None:
        self.toolkit = toolkit
        self.unit = unit
        self.cache = cache
        self.language = UNITS[unit].language
        includes = toolkit.includes(UNITS[unit])
        self.source = FOREIGN_TYPES + "".join(f"#include <{name}>\n" for name in includes)

    def listing(self) -> Listing:
        return self.cached("", self.read_listing)

    def errors(self, lines: list[str]) -> list[str]:
        """For each line, its errors, or an empty string."""
        return self.cached("\n".join(lines), lambda: self.read_errors(lines)) if lines else []

    def cached(self, question: str, answer: Callable[[], Result]) -> Result:
        stamp = self.toolkit.include.stat().st_mtime_ns
        key = repr((Path(__file__).read_text(), self.toolkit, stamp, self.source, question))
        path = self.cache / hashlib.sha256(key.encode()).hexdigest()
        if not path.exists():
            self.cache.mkdir(exist_ok=True)
            path.with_suffix(".new").write_bytes(pickle.dumps(answer()))
            path.with_suffix(".new").rename(path)
        return cast(Result, pickle.loads(path.read_bytes()))

    def arguments(self, stand_ins: Path) -> list[str]:
        arguments = ["-std=c++17", "-w", "-ferror-limit=0", "-fno-spell-checking"]
        arguments += [f"-I{root}" for root in (*self.toolkit.roots, self.toolkit.runtime) if root]
        arguments.append(f"-I{stand_ins}")
        if self.language == "host":
            return ["-xc++", *arguments]
        arguments += ["-xcuda", "--cuda-host-only", "-nocudainc", "-nocudalib"]
        if self.language == "templates":
            return [*arguments, "-include", "__clang_cuda_runtime_wrapper.h"]
        # Clang's wrapper would put its own device functions in the place of NVIDIA's.
        major, minor = version_key(self.toolkit.version)
        return [*arguments, "-nobuiltininc", f"-idirafter{resource_folder()}/include",
                "-D__CUDACC__", f"-D__CUDACC_VER_MAJOR__={major}",
                f"-D__CUDACC_VER_MINOR__={minor}", "-D__CUDACC_RDC__"]

    def preprocess(self, stand_ins: Path, text: str, *options: str) -> str:
        command = [CLANG, *self.arguments(stand_ins), *options, "-"]
        # A header's #error gives a failure status, and the output is whole all the same.
        return subprocess.run(command, input=self.source + text, capture_output=True,
                              text=True, errors="replace").stdout

    def write_stand_ins(self, stand_ins: Path) -> None:
        """Writes empty headers for those that are missing, since Clang stops at the first."""
        def missing() -> list[str]:
            with tempfile.NamedTemporaryFile("r") as rule:
                self.preprocess(stand_ins, "", "-M", "-MG", "-MF", rule.name)
                return [name for name in rule.read().split()[1:] if name[0].isalpha()]

        for name in (*FOREIGN_HEADERS, *self.cached("missing", missing)):
            (stand_ins / name).parent.mkdir(parents=True, exist_ok=True)
            (stand_ins / name).touch()

    def parse(self, stand_ins: Path, text: str) -> Any:
        arguments = [*self.arguments(stand_ins), f"-resource-dir={resource_folder()}"]
        parsed = cindex.Index.create().parse(
            "unit", arguments, [("unit", self.source + text)],
            cindex.TranslationUnit.PARSE_SKIP_FUNCTION_BODIES)
        for diagnostic in parsed.diagnostics:
            if diagnostic.severity == cindex.Diagnostic.Fatal:
                raise RuntimeError(f"{self.toolkit.version}: {diagnostic}")
        return parsed

    def read_listing(self) -> Listing:
        walker = Walker(self.toolkit)
        with tempfile.TemporaryDirectory() as folder:
            self.write_stand_ins(Path(folder))
            parsed = self.parse(Path(folder), "")
            walker.walk(parsed.cursor)
            self.add_macros(Path(folder), walker.listing)
        errors = [str(diagnostic) for diagnostic in parsed.diagnostics]
        log = self.cache / f"{self.toolkit.version} {self.unit}.log".replace(" ", "-")
        log.write_text("".join(f"{error}\n" for error in errors))
        print(f"{self.toolkit.version}, {self.unit}: {len(walker.listing)} names, "
              f"{len(errors)} errors in {log}", file=sys.stderr)
        return walker.listing

    def add_macros(self, stand_ins: Path, listing: Listing) -> None:
        macros: Listing = {}
        plain = set()
        header = None
        for line in self.preprocess(stand_ins, "", "-E", "-dD").splitlines():
            if match := re.match(r'# \d+ "(.*)"', line):
                header = self.toolkit.include_name(os.path.normpath(match[1]))
            elif match := re.match(r"#undef (\w+)", line):
                macros.pop(match[1], None)
            elif header and (match := re.match(r"#define (\w+)(.*)", line)):
                macros[match[1]] = Declaration("macro", [header], empty=not match[2].strip())
                if self.language == "host" and re.fullmatch(r" \w+(\([\w, ]*\))?", match[2]):
                    plain.add(match[1])
        # Some names are pasted together, so the preprocessor has to expand them.
        questions = "".join(f'@ "{name}" {name}\n' for name in sorted(plain & macros.keys()))
        answers = self.preprocess(stand_ins, questions, "-E", "-P") if questions else ""
        for name, alias in re.findall(r'^@ "(\w+)" ([A-Za-z_]\w*) *$', answers, re.MULTILINE):
            macros[name].alias = alias
        for name, macro in macros.items():
            target = listing.get(macro.alias or "")
            if target and target.kind == "function":
                macro.kind, macro.parameters, macro.host = "function", target.parameters, True
            if name not in listing or macro.alias not in (None, name):
                listing[name] = macro

    def read_errors(self, lines: list[str]) -> list[str]:
        # The last line must fail, or else the parser was lost before it.
        lines = [*lines, "using probe_end = decltype(::probe_absent);"]
        with tempfile.TemporaryDirectory() as folder:
            self.write_stand_ins(Path(folder))
            parsed = self.parse(Path(folder), "\n".join(lines) + "\n")
        errors = [""] * len(lines)
        for diagnostic in parsed.diagnostics:
            index = diagnostic.location.line - self.source.count("\n") - 1
            if diagnostic.location.file and diagnostic.location.file.name == "unit" and index >= 0:
                errors[index] += diagnostic.spelling + "\n"
        if "probe_absent" not in errors.pop():
            raise RuntimeError(f"{self.toolkit.version}: the probe of {self.unit} did not finish")
        return errors


def resource_folder() -> str:
    return subprocess.check_output([CLANG, "-print-resource-dir"], text=True).strip()
