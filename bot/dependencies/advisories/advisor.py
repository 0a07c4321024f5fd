"""Asks the configured source which advisories affect some holdings."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from bot.config.advisories import AdvisoriesConfig, IgnoredAdvisory
from bot.context import Project
from bot.core.errors import Failed, Outage
from bot.dependencies.advisories.holdings import Holding
from bot.dependencies.advisories.messages import no_records
from bot.dependencies.advisories.subjects import NotCovered, subjects_of
from bot.osv.api import Api, cache_folder
from bot.osv.database import Database
from bot.osv.files import Files
from bot.osv.matching import Subject, affects
from bot.osv.records import Advisory, Package, joined
from bot.sources.catalogue import NotAsked

NOT_AGREED = (
    "That takes sending the dependency's name and versions to the advisory service, which I do only for "
    "`audit`, or once `advisories` is set. Set `advisories: true` and ask again, or let `audit --fix` "
    "propose the fix, which needs no setting."
)
_THREADS = 8
_PRIVATE = "It comes from an index of its own, so I send its name only with `advisories.send_private`."


@dataclass
class Assessment:
    """What is known of one holding. `unchecked` says why that is not everything, in Markdown."""

    holding: Holding
    subjects: Sequence[Subject] = ()
    advisories: list[Advisory] = field(default_factory=list)  # the ignored ones too
    unchecked: str | None = None
    is_outage: bool = False


class Advisor:
    """Its methods raise Failed when the source of advisories cannot be asked."""

    def __init__(self, project: Project) -> None:
        self._project = project
        # A repository that turns `advisories` off still audits with the operator's source.
        self._config = project.config.advisories or AdvisoriesConfig().run_by(project.operator.advisories)

    @property
    def is_agreed(self) -> bool:
        """Whether the source may be asked. One on disk always may, since nothing is sent."""
        return not self._is_remote or bool(
            self._project.config.advisories or self._project.sources.is_auditing
        )

    @property
    def _is_remote(self) -> bool:
        return self._config.source.startswith(("https://", "http://"))

    @property
    def database(self) -> Database:
        sources, source = self._project.sources, self._config.source
        if not self._is_remote:
            return self._files(Path(sources.located(source)))
        if sources.is_offline:
            raise NotAsked("`--offline` asks no source of advisories.")
        if self.is_agreed:
            return sources.once((Api, source), lambda: Api(source, sources.data_dir, sources.connections()))
        # Nobody has agreed to send anything, but an earlier audit's records still back its own PRs.
        if (cache := cache_folder(sources.data_dir, source)).is_dir():
            return self._files(cache)
        raise NotAsked(NOT_AGREED)

    def _files(self, path: Path) -> Files:
        return self._project.sources.once((Files, path), lambda: Files(path, self._project.sources.data_dir))

    def ignoring(self, advisory: Advisory) -> IgnoredAdvisory | None:
        """The entry of `advisories.ignore` that covers an advisory today."""
        today = self._project.now().date()
        named = (each for each in self._config.ignore if each.id.upper() in advisory.ids)
        return next((each for each in named if each.until is None or today <= each.until), None)

    def assess(self, holdings: Sequence[Holding]) -> list[Assessment]:
        """Looks all the holdings up at once."""
        database = self.database
        assessments = self._identified(holdings, lambda holding: self._subjects(holding, database))
        answers = database.ask({subject for each in assessments for subject in each.subjects})
        advisories = joined(record for answer in answers.values() for record in answer.records)
        for each in assessments:
            found: list[Advisory] = []
            for subject in each.subjects:
                for record in answers[subject].records:
                    try:
                        if answers[subject].are_matched or affects([record], subject):
                            found.append(advisories[record.id])
                    except Failed as failure:
                        each.unchecked, each.is_outage = str(failure), isinstance(failure, Outage)
            each.advisories = sorted(set(found), key=lambda advisory: advisory.id)
        return assessments

    def match(self, holdings: Sequence[Holding], advisories: Sequence[Advisory]) -> list[Assessment]:
        """Tells which of some known advisories affect each holding. Sends nothing to their source."""
        keys = {
            key for each in advisories for one in each.records for part in one.affected for key in part.keys
        }
        assessments = self._identified(
            holdings, lambda holding: subjects_of(self._project, holding, lambda each: each.key in keys)
        )
        for each in assessments:
            with suppress(Failed):
                each.advisories = [
                    one for one in advisories if any(affects(one.records, s) for s in each.subjects)
                ]
                continue
            each.unchecked = "Its upstream cannot be asked."
        return assessments

    def _subjects(self, holding: Holding, database: Database) -> list[Subject]:
        def matters(package: Package) -> bool:
            if not database.covers(package.ecosystem):
                raise NotCovered(no_records(package.ecosystem))
            return database.may_know(package)

        subjects = subjects_of(self._project, holding, matters)
        if database.is_remote and not self._config.send_private and holding.is_private():
            raise NotCovered(_PRIVATE)
        return subjects

    def _identified(
        self, holdings: Sequence[Holding], identify: Callable[[Holding], list[Subject]]
    ) -> list[Assessment]:
        def one(holding: Holding) -> Assessment:
            assessment = Assessment(holding)
            try:
                return replace(assessment, subjects=identify(holding))
            except NotCovered as reason:
                return replace(assessment, unchecked=str(reason))
            except Failed as failure:
                return replace(assessment, unchecked=str(failure), is_outage=isinstance(failure, Outage))

        with ThreadPoolExecutor(_THREADS) as pool:  # git upstreams may each be asked for their tags
            return list(pool.map(one, holdings))
