import tomllib
from collections import Counter
from importlib.resources import files

import pytest

from fumehood.analysis.source.languages import LANGUAGES, identify, may_be_source


def table(name):
    return tomllib.loads(files("fumehood.analysis.source").joinpath(name).read_text(encoding="utf-8"))


ROWS = [row for rows in table("languages.toml")["languages"].values() for row in rows.values()]


@pytest.mark.parametrize(
    ("name", "data", "expected"),
    [
        ("App.java", b"", "Java"),
        ("MAIN.C", b"", "C"),
        ("index.d.ts", b"", "TypeScript"),
        ("home.blade.php", b"", "Blade"),
        ("CMakeLists.txt", b"", "CMake"),
        ("Dockerfile.dev", b"", "Dockerfile"),
        ("dockerfile.go", b"", "Go"),
        (".bashrc", b"", "Shell"),
        ("BUILD", b"cc_library()", "Starlark"),
        ("build", b"#!/bin/sh\n", "Shell"),
        ("tool", b"#!/usr/bin/python3.11\r\n", "Python"),
        ("tool", b"\xef\xbb\xbf#! /usr/bin/env -S A=b node --flag\n", "JavaScript"),
        ("tool", b"#!/usr/bin/env\nperl", None),
        ("tool", b"\x7fELF", None),
        ("a.h", b"/* class A { */\nint f(void);\n", "C"),
        ("a.h", b"#pragma once\nnamespace a {\n", "C++"),
        ("a.h", b"@interface A\n", "Objective-C"),
        ("a.m", b"#import <A.h>\n", "Objective-C"),
        ("a.m", b"function y = f(x)\n", "MATLAB"),
        ("a.pl", b"use strict;\n%a = ();\n", "Perl"),
        ("a.pl", b"parent(X) :- child(X).\n", "Prolog"),
        ("a.v", b"module a;\n", "Verilog"),
        ("a.v", b"Require Import Arith.\n", "Rocq"),
        ("a.v", b"module main\nfn main() {}\n", "V"),
        ("zh.ts", b'<?xml version="1.0"?>\n', "XML"),
        ("a.d", b"a.o: a.c a.h\n", None),
    ],
)
def test_identify(name, data, expected):
    language = identify(name, data)
    assert (language and language.name) == expected
    assert may_be_source(name)


@pytest.mark.parametrize("name", ["logo.png", "app.jar", "a.tar.gz", "notes.unknown"])
def test_other_files_are_not_worth_opening(name):
    assert not may_be_source(name)


@pytest.mark.parametrize("column", ["extensions", "names", "interpreters"])
def test_no_two_languages_claim_the_same_word(column):
    claims = Counter(word for row in ROWS for word in row.get(column, "").lower().split())
    assert [word for word, count in claims.items() if count > 1] == []


def test_rows_have_only_known_columns_and_distinct_names():
    assert {column for row in ROWS for column in row} == {"extensions", "names", "interpreters", "syntax"}
    assert len(LANGUAGES) == len(ROWS) >= 250


def test_every_construct_and_group_is_used():
    syntax = table("syntax.toml")
    lists = [
        *(row.get("syntax", "") for row in ROWS),
        *(row.get("inside", "") for row in syntax["constructs"].values()),
        *syntax["groups"].values(),
    ]
    assert set(" ".join(lists).split()) == {*syntax["constructs"], *syntax["groups"]}
