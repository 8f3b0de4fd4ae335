"""List all that users' programs and files can depend on, one fact a line. A compatible change only adds lines."""

import asyncio
import dataclasses
import inspect
import typing
from contextlib import closing

import spacy
import typer
from spacy.tokens.underscore import Underscore

import spacy_disambig
from spacy_disambig import cli, types
from spacy_disambig.agents.mcp_server import make_server
from spacy_disambig.authoring.findings import TITLES
from spacy_disambig.batch.readers.layout import FORMATS
from spacy_disambig.batch.table import COLUMNS
from spacy_disambig.dialogue.context import CONTEXT_KEYS
from spacy_disambig.lang.keys import is_open
from spacy_disambig.lang.language import bundled, bundled_languages
from spacy_disambig.server.access import Access
from spacy_disambig.server.app import make_app
from spacy_disambig.service.pipe import OPERATIONS
from spacy_disambig.service.service import Service
from spacy_disambig.service.store import Store
from spacy_disambig.world.reading.fields import ENTITY_FIELDS


def parameters(name, function):
    """A positional one has its number, and an optional one ends in "=". No default is shown, as some are fitted."""
    given = [one for one in inspect.signature(function).parameters.values() if one.name not in ("self", "cls")]
    for number, one in enumerate(given, 1):
        if one.kind == one.VAR_KEYWORD:
            yield f"{name} **"
        else:
            place = "*" if one.kind == one.KEYWORD_ONLY else number
            yield f"{name} {place} {one.name}{'' if one.default is one.empty else '='}"


def python_names():
    for name in spacy_disambig.__all__:
        public = getattr(spacy_disambig, name)
        yield f"python {name}"
        if inspect.isfunction(public):
            yield from parameters(f"python {name}()", public)
            continue
        yield from (f"python {name} is a {base.__name__}" for base in public.__bases__ if base is not object)
        if "__init__" in vars(public):
            yield from parameters(f"python {name}()", public.__init__)
        fields = [field.name for field in dataclasses.fields(public)] if dataclasses.is_dataclass(public) else []
        for member in {*fields, *vars(public)}:
            if not member.startswith("_") or member in ("__call__", "__contains__", "__len__"):
                yield f"python {name}.{member}"
                if inspect.isroutine(function := getattr(public, member, None)):
                    yield from parameters(f"python {name}.{member}()", function)


def values():
    for name in ("Status", "Basis", "Policy", "Ambiguity", "Tier"):
        yield from (f"value {name} {value}" for value in typing.get_args(getattr(types, name)))
    yield from (f"context {key}" for key in CONTEXT_KEYS)
    yield from (f"csv column {number}: {name}" for number, name in enumerate(COLUMNS, 1))
    yield from (f"log format {name}" for name in FORMATS)
    yield from (f"world field {name}" for name in ENTITY_FIELDS)
    yield from (f"finding {kind}" for kind in TITLES)


def language_keys():
    """A user's language file may have any key of the bundled ones, and is refused for any other."""

    def keys_in(table, path):
        for key, value in () if is_open(path) else table.items():
            yield f"language key {'.'.join((*path, key))}"
            yield from keys_in(value, (*path, key)) if isinstance(value, dict) else ()

    for code in bundled_languages():
        yield from keys_in(bundled(code), ())


def spacy_names():
    nlp = spacy_disambig.build({})
    for name in nlp.pipe_names:
        yield from (f"spacy component {name}{key}" for key in ("", *(f" {key}" for key in nlp.get_pipe_config(name))))
    for holder, extensions in (("Doc", Underscore.doc_extensions), ("Span", Underscore.span_extensions)):
        for name, (_, _, getter, _) in extensions.items():
            if getter and getter.__module__.startswith("spacy_disambig."):
                yield f"spacy extension {holder}._.{name}"
    for registry in ("architectures", "misc", "readers"):
        for name, function in getattr(spacy.registry, registry).get_all().items():
            if name.startswith("spacy_disambig."):
                yield f"spacy {registry} {name}"
                yield from (f"spacy {registry} {name} {key}" for key in inspect.signature(function).parameters)


def commands():
    for name, command in typer.main.get_command(cli.app).commands.items():
        yield f"command {name}"
        arguments = [one for one in command.params if one.param_type_name == "argument"]
        yield from (f"command {name} argument {number}" for number, _ in enumerate(arguments, 1))
        for option in (one for one in command.params if one not in arguments):
            yield from (f"command {name} {flag}" for flag in (*option.opts, *option.secondary_opts))
        yield from (f"command {name} variable {one.envvar}" for one in command.params if one.envvar)


def served():
    nlp = spacy_disambig.build({})
    with closing(Store()) as store:
        document = make_app(Service(nlp, store), Access()).openapi()
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            route = f"http {method.upper()} {path}"
            yield f"{route} as {operation['operationId']}"
            yield from (f"{route} {one['in']} {one['name']}" for one in operation.get("parameters", ()))
    for name, schema in document["components"]["schemas"].items():
        for key, field in schema.get("properties", {}).items():
            yield f"http schema {name}.{key}"
            yield from (f"http schema {name}.{key} {value}" for value in field.get("enum", ()))
    for name, keys in OPERATIONS.items():
        yield from (f"pipe {name}{key}" for key in ("", *(f" {key}" for key in keys)))
    for tool in asyncio.run(make_server(nlp).list_tools()):
        yield from (f"mcp {tool.name} {key}" for key in tool.input_schema["properties"])


def public_surface():
    parts = [python_names, values, language_keys, spacy_names, commands, served]
    return sorted({line for part in parts for line in part()})
