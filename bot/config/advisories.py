"""The `advisories` section."""

from datetime import date
from typing import Annotated, Any

from bot.config.base import OneOrMany, shaped
from bot.config.section import Section
from bot.core.schemas import Before, Parsed

OPERATOR_KEYS = ("source", "send_private")
ADVISORY_ID = r"[A-Za-z][A-Za-z0-9]*-[\w:.-]{1,100}"


def _day(given: Any) -> date:
    try:
        return date.fromisoformat(str(given))
    except ValueError:
        raise ValueError("expected a date, such as `2027-01-15`") from None


class IgnoredAdvisory(Section):
    id: Annotated[str, shaped(ADVISORY_ID, "an advisory's id, such as `CVE-2021-25287`")]
    reason: Annotated[str, shaped(r"(?s)\s*\S.*", "a reason")]
    until: Annotated[date | None, Parsed(_day)] = None  # its last day, in UTC


class AdvisoriesConfig(Section):
    source: Annotated[
        str, shaped(r"https?://\S+|(?!\w+://)\S.*", "an http(s) URL, or the path of a folder or zip")
    ] = "https://api.osv.dev"
    send_private: bool = False
    ignore: OneOrMany[IgnoredAdvisory] = ()

    def run_by(self, operator: "AdvisoriesConfig | None") -> "AdvisoriesConfig":
        """A repository's section, with the keys that only the operator sets."""
        return self.model_copy(update={key: getattr(operator or self, key) for key in OPERATOR_KEYS})


def _switched(given: Any) -> Any:
    switches = dict.fromkeys(["true", "yes", "on"], AdvisoriesConfig()) | dict.fromkeys(
        ["false", "no", "off"]
    )
    return switches.get(str(given).lower(), given)


Advisories = Annotated[AdvisoriesConfig | None, Before(_switched)]
