"""Each line of a sample starts with what it must count as: C for code, M for comment, _ for blank."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fumehood.analysis.source.languages import LANGUAGES, Language, count_lines
from fumehood.analysis.source.scanner import MAX_DEPTH

SAMPLES = r"""
== Java: comments beside code, and empty lines
M /**
M
M  */
_
C int a; // b
C /* a */ int b;
M /* a */ /* b */
== Java: strings, characters and text blocks
C s = "/* \" /*" + '"' + "/*";
C t = TRIPLE
C   // text
C
C   \TRIPLE TRIPLE;
M // comment
== C: an open string ends with its line, unless that is continued
C #error don't
M // comment \
M    continued
C s = "a\
C // text";
== C++: raw strings and digit separators
C s = R"x( )"
C // text )x"; n = 1'000; /*
M */
== C#: verbatim and raw strings
C a = @"\""
C // text\";
M // comment
C b = "TRIPLE TRIPLE
C // text "TRIPLE;
M // comment
== Go: raw strings have no escapes
C s := `
C // text\`
M // comment
== Rust: lifetimes, raw strings and nested comments
C fn f<'a>(c: &'a str) { '"'; r"\"; }
M /* a /* b */
M c */
C r##" "#
C // text "##;
M // comment
== Swift: raw strings
C let a = #"\"# + "\(f("/*"))"
C let b = #TRIPLE
C // text TRIPLE
C TRIPLE#
M // comment
== Lua: long brackets
M --[==[ ]]
M ]==]
C s = [[
C -- text ]]
M -- comment
== TypeScript: nested templates
C s = `a ${ f({ b: `
C // text` },
M // comment
C ) }
C // text`
M // comment
== JavaScript: regular expressions and division
C a = /[/*`]/.test(b) || c.split(/`/)
C return /\/*/
C d = e / f /* starts
M ends */
== Python: documentation strings
M rTRIPLEModule.
M
M TRIPLE
C def f():  # a,
M     '''Function.'''
C     g(  # b
C         TRIPLE
C         # text
C         TRIPLE)
== Shell: a hash starts a comment only at the start of a word
C echo $# ${#a} a#b '
C # text'
M # don't
C echo "$(echo '"')" \' $'\''
M # comment
== Shell: heredocs, here-strings and shifts
C echo $((1 << 2)) <<< A
M # comment
C cat <<A <<-'B C'
C # it's text
C A
C # text
C   B C
M # comment
C 2
== Ruby: heredocs, percent literals and interpolation
C a = <<~SQL.strip
C   # text
C   SQL is not the end
C   #{b}
C SQL
C c = %w[' [d]] + "#{e('"')}" + $' + ?"
M =begin
M text
M =end
== Ruby: a heredoc that never ends was a shift
C a <<B
M # comment
== Perl: POD, heredocs and quote-like operators
C $n = $#a; s/'/"/g; q{"};
M # comment
C print <<"END";
C # text
C END
M =head1 NAME
M
M =cut
== PHP: tags, attributes and heredocs
C // text, isn't it
C <?php
C #[Attribute]
M # comment
C f(<<<EOT
C   // text
C   EOT);
C // comment ?>
C // text
== Terraform: heredocs
C a = <<-EOT
C   # text
C   EOT
C b = "${f("/*")}"
M # comment
== YAML: block scalars
C - run: |
C     # text
C
C     a
_
M   # comment
C   url: a#b
== HTML: scripts and styles
M <!-- <script>
M -->
C // text
C <script type="module">
M // comment
C s = "<!--" // </script>
C /* text */
C <STYLE>
M /* comment */
C </STYLE>
== Vue: styles may have line comments
C <style lang="scss">
M // comment
C </style>
== CSS: an unquoted address
C a { background: url(a/*.png) }
C b {}
== Haskell: pragmas and operators are code
C {-# LANGUAGE GADTs #-}
M {- a {- b -}
M -}
C --> a
M --- comment
== Fortran 77: the first column
M C comment
C       CALL F
== COBOL: the seventh column
M 000100* comment
M       * comment
C            * 2
== Batch: REM is a word
M @rem comment
C remove.exe
== Markdown: prose has no comments
C # Title
_
C <!-- text -->
""".replace("TRIPLE", '"""')


def samples():
    for sample in SAMPLES.split("\n== ")[1:]:
        title, *lines = sample.splitlines()
        yield pytest.param(LANGUAGES[title.partition(":")[0]], lines, id=title)


@pytest.mark.parametrize(("language", "lines"), list(samples()))
@pytest.mark.parametrize(
    ("start", "line_break", "end"),
    [("", "\n", "\n"), ("", "\r\n", "\r\n"), ("\ufeff", "\n", "\n"), ("", "\n", "")],
    ids=["clean", "CRLF", "BOM", "no last newline"],
)
def test_sample(language, lines, start, line_break, end):
    text = start + line_break.join(line[2:] for line in lines) + end
    marks = [line[0] for line in lines]
    assert count_lines(text.encode(), language) == (marks.count("C"), marks.count("M"), marks.count("_"))


def test_an_empty_file_has_no_lines():
    assert count_lines(b"", LANGUAGES["C"]) == (0, 0, 0)


def test_text_need_not_be_utf8():
    data = '// 注释\ns = "昞";\n// 注释\n'.encode("gbk")  # the second byte of 昞 is a backslash
    assert count_lines(data, LANGUAGES["Java"]) == (1, 2, 0)


def test_nesting_is_followed_only_to_a_limit():
    data = b"/* " * (2 * MAX_DEPTH) + b"*/ " * MAX_DEPTH + b"\ncode\n"
    assert count_lines(data, LANGUAGES["Rust"]) == (1, 1, 0)


def tokens_of(language: Language) -> list[bytes]:
    """Every opener and closer that the language can reach, and some filling."""
    tokens = {b"\n", b"\nA\n", b" ", b"A", b"r", b"R", b"(", b"=", b"[", b":", b"\xff", b"\0"}
    modes = [language.mode]
    for mode in modes:
        for rule in mode.rules:
            tokens |= {rule.opener, rule.closer}
            if rule.mode not in modes:
                modes.append(rule.mode)
    return sorted(tokens)


@pytest.mark.parametrize(
    "language", {each.mode: each for each in LANGUAGES.values()}.values(), ids=lambda each: each.name
)
@settings(derandomize=True, database=None, deadline=None, max_examples=10)
@given(seed=st.integers())
def test_any_text_counts_every_line_once_and_like_its_twins(language, seed):
    random = Random(seed)
    text = b"".join(random.choices(tokens_of(language), k=random.randrange(200))) + b"A"
    counts = count_lines(text + b"\n", language)
    assert sum(counts) == text.count(b"\n") + 1
    assert count_lines(text, language) == counts
    assert count_lines(b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n") + b"\r\n", language) == counts
