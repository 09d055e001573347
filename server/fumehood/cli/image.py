import sys

import click


@click.group()
def image() -> None:
    """Make the image that the container sandboxes run."""


@image.command()
@click.option(
    "--base",
    metavar="IMAGE",
    help="A Debian-family image with Python 3.11 or later.  [default: python:3.N-slim, for this Python]",
)
@click.option("--network", metavar="NAME", help="The engine's network in which to download packages, such as host.")
def build(base: str | None, network: str | None) -> None:
    """Build the image from this installation. Do it again after an upgrade."""
    _build(base, network)


def _build(base: str | None = None, network: str | None = None) -> None:
    from fumehood.isolation.engine import default_image
    from fumehood.isolation.image import build_image

    for text in build_image(base, network):
        click.echo(text, nl=False, err=True)
    click.echo(f"Built {default_image()}. `fumehood doctor` tests it.", err=True)


def offer_to_build() -> bool:
    """Ask, if there is a person to ask. Tells whether the image is now built."""
    question = "The container sandbox needs its image built, which takes a few minutes and the network. Build it now?"
    if not (sys.stdin.isatty() and sys.stderr.isatty() and click.confirm(question, default=True, err=True)):
        return False
    _build()
    return True
