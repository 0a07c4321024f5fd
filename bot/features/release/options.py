"""The options that say why a change should go into a release."""

import click

from bot.grammar.command import FreeText
from bot.versions.releases import CATEGORIES

category_option = click.option(
    "-c",
    "--classification",
    "category",
    type=click.Choice(CATEGORIES, case_sensitive=False),
    metavar="CLASS",
    help="Why the release needs it: regression, critical, fixnewfeature, security, docs or release.",
)
fixes_option = click.option("--fixes", metavar="ISSUE", help="The issue that it fixes, for a release.")
override_option = click.option(
    "--override",
    type=FreeText(),
    metavar="REASON",
    help="Go ahead against the release verdict, on the record.",
)
