"""Text from a target stays text."""

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from fumehood.toolkit.document import Heading, Notice, Paragraph, Quote, Table, Verbatim
from fumehood.toolkit.markdown import write_markdown
from fumehood.writers.terminal import write_terminal

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"`*_[]()<>|\\#!~&-+=.1a ", "```", "<b>", "&amp;", "![x](y)", "http://x.example", "\n", "~~~"]
HOSTILE = st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join).filter(str.strip)


def rendered(block):
    """The kinds of block and inline element, and the text of each inline run."""
    tokens = PARSER.parse(write_markdown([block]))
    runs = [token.children for token in tokens if token.type == "inline"]
    kinds = {each.type.removesuffix("_open") for each in [*tokens, *(child for run in runs for child in run)]}
    return {kind for kind in kinds if not kind.endswith("_close")} - {"inline", "text"}, [
        "".join(child.content for child in run).strip() for run in runs
    ]


@given(HOSTILE)
def test_markdown_shows_what_it_was_given(text):
    flat = text.replace("\n", " ").strip()
    assert rendered(Paragraph(text)) == ({"paragraph"}, [flat])
    assert rendered(Notice(text)) == ({"blockquote", "paragraph"}, [flat])
    assert rendered(Heading(text)) == ({"heading"}, [flat])
    assert rendered(Paragraph(Verbatim(text))) == ({"paragraph", "code_inline"}, [flat])
    assert rendered(Table(["a", "b"], [[Verbatim(text), text]]))[1] == ["a", "b", flat, flat]
    (fence,) = PARSER.parse(write_markdown([Quote(text)]))
    assert fence.content == text.removesuffix("\n") + "\n"


def test_numbers_are_grouped_and_aligned():
    table = Table(["Name", "Lines"], [["snake_case", 12345]], ["Total", 0.25])
    assert write_markdown([table]) == "| Name | Lines |\n|---|--:|\n| snake_case | 12,345 |\n| Total | 0.2 |"


def test_the_terminal_gets_no_escape_sequence_or_markup(capsys):
    text = "[bold]:smile:\x1b]0;title\x07"
    write_terminal([Heading(text), Paragraph(text), Table([text], [[Verbatim(text)]]), Quote(text, 1)])
    assert capsys.readouterr().out.count("[bold]:smile:⟨U+001B⟩]0;title⟨U+0007⟩") == 5
