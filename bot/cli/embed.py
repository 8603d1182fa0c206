"""`embed`."""

import typer

from bot.cli.common import opened, show, warn

commands = typer.Typer()


@commands.command()
def embed() -> None:
    """Bring the index for recall by meaning up to date now. The service does this by itself."""
    from bot.errors import UserError
    from bot.meaning import indexing
    from bot.service.jobs import JobError

    count = 0
    with opened() as app:
        if indexing.index(app) is None:
            raise UserError("Set GUANJIA_EMBEDDING_MODEL or GUANJIA_LOCAL_EMBEDDING_MODEL first")
        indexing.sweep(app)
        try:
            for calls, size in enumerate(indexing.extend(app), 1):
                count += size
                if calls % 100 == 0:
                    warn(f"{count:,} texts…")
        except JobError as error:
            raise UserError(f"{error}. The {count:,} texts before it are kept") from None
    show(f"Embedded {count:,} new messages and passages.")
