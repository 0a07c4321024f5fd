"""Makes a Hypothesis test try the same examples in every run, however busy the machine is."""

from hypothesis import HealthCheck, settings


def seeded(examples):
    return settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
    )
