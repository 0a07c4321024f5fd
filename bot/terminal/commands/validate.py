"""The `validate` command."""

from bot.config.document import ConfigDocument
from bot.config.loading import report
from bot.context import Context
from bot.core.errors import Invalid
from bot.core.markdown import code, count
from bot.core.model import Outcome, Status
from bot.dependencies.validation import mistakes_in
from bot.terminal.session import terminal_command


@terminal_command
def validate(ctx: Context) -> Outcome:
    """Check the configuration, and that every pin matches something."""
    config, (file, data) = ctx.config, ctx.config_file
    if data is None and not config.model_fields_set:
        raise Invalid(f"There is no {code(file)}. `relbot init` writes one.")
    document = ConfigDocument.read(data or b"")
    if mistakes := [
        document.mistake(*found) for found in mistakes_in(ctx, config, ctx.tip(ctx.current_branch))
    ]:
        raise Invalid(report(file, mistakes))
    pins = sum(
        len(variant.pins) for each in config.dependencies.values() for variant in each.all_variants.values()
    )
    counted = f"{count(len(config.dependencies), 'dependency', 'dependencies')}, {count(pins, 'pin')}"
    return Outcome(Status.DONE, f"{code(file)} is valid: {counted}.")
