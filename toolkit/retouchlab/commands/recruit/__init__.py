"""`retouchlab recruit`: offer the study on a platform, keep the two in step, and pay."""

import typer

from retouchlab.commands.recruit import ledger, links, offers, payments, sync

app = typer.Typer(
    name="recruit",
    no_args_is_help=True,
    help="Recruit and pay participants.\n\nThe usual order is quote, publish, sync, approve, top-up, stop. The "
    "platform and the pay are set under [recruiting] in study.toml.",
)
for part in (offers, links, sync, payments, ledger):
    app.add_typer(part.app)
