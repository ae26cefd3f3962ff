"""The subcommands, and the options that come before them."""

from typing import Annotated

import typer

from .commands import claims, count, data, sweep, symbolic

app = typer.Typer(
    help="Check the claims of texts on spiked matrices and tensors, or recover a spike from your own data.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(claims.verify)
app.command("list")(claims.list_claims)
app.command()(claims.reproduce)
app.command()(claims.certify)
app.command()(claims.errata)
app.command()(claims.fuzz)
app.command(epilog=symbolic.MODELS)(symbolic.shapes)
app.command(epilog=symbolic.MODELS)(symbolic.moments)
app.command(epilog=symbolic.MODELS)(symbolic.advantage)
app.command()(sweep.sweep)
app.command()(data.recover)
app.command()(data.detect)
app.command()(count.count)


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"spikecheck {version('spikecheck')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_version, help="Print the version.")] = False,
) -> None:
    pass
