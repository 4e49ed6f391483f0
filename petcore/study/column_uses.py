"""What a table's columns could be used for in testing."""

from dataclasses import dataclass, field

import numpy as np

from petcore.data.cells import distinct
from petcore.data.dataset import Dataset
from petcore.importing.column_names import key_name, words_of
from petcore.importing.guessing.names import BIRTH, FAIRNESS, SCORE

_SAMPLE = 20_000
_MOST_SITES, _MOST_SUBGROUPS = 5000, 100


@dataclass(frozen=True)
class ColumnUses:
    """The columns that could take each role, with the likely ones first."""

    n_rows: int = 0
    features: frozenset[str] = frozenset()
    times: tuple[str, ...] = ()
    sites: tuple[str, ...] = ()
    scores: tuple[str, ...] = ()
    subgroups: tuple[str, ...] = ()
    likely: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by role
    n_sites: dict[str, int] = field(default_factory=dict)


def column_uses(data: Dataset) -> ColumnUses:
    keys = set(map(key_name, data.schema.recipe.roles))
    columns = {feature: data.values[:, index] for index, feature in enumerate(data.features)}
    columns |= {column.feature: column.values for column in data.set_aside if column.name not in keys}
    some = np.linspace(0, len(data) - 1, min(len(data), _SAMPLE)).astype(int)
    times, scores, subgroups, n_sites = [], [], [], {}
    for feature, values in columns.items():
        levels = distinct(values[some])
        is_share = feature.kind == "numeric" and len(levels) > 0 and levels[0] >= 0 and levels[-1] <= 1
        if is_share and (levels % 1).any():
            scores.append(feature.name)
        elif len(levels) > 1:
            times += [feature.name] if feature.kind != "nominal" else []
            subgroups += [feature.name] if feature.kind != "nominal" or len(levels) <= _MOST_SUBGROUPS else []
            if feature.kind != "date" and len(levels) <= min(_MOST_SITES, len(some) / 5) and not (levels % 1).any():
                n_sites[feature.name] = len(distinct(values))
    roles = data.schema.recipe.roles
    known = {*roles, *(feature.name for feature in data.features)}
    likely = {
        "time": [name for name in times if roles.get(name) == "time" and not BIRTH.fullmatch(words_of(name))],
        "site": [name for name in n_sites if roles.get(name) == "site"],
        # A test table's other columns have no roles, so there the name decides.
        "score": [n for n in scores if roles.get(n) == "score" or (n not in known and SCORE.fullmatch(words_of(n)))],
        "subgroup": [name for name in subgroups if FAIRNESS.fullmatch(words_of(name))],
    }
    return ColumnUses(
        n_rows=len(data),
        features=frozenset(feature.name for feature in data.features),
        times=tuple(dict.fromkeys([*likely["time"], *times])),
        sites=tuple(dict.fromkeys([*likely["site"], *n_sites])),
        scores=tuple(dict.fromkeys([*likely["score"], *scores])),
        subgroups=tuple(dict.fromkeys([*likely["subgroup"], *likely["site"], *subgroups])),
        likely={role: tuple(names) for role, names in likely.items()},
        n_sites=n_sites,
    )
