"""What columns and the outcome are called, where the user has changed that since a study was made."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from petcore.data.packing import Description
from petcore.data.schema import Feature, OutcomeNames
from petcore.errors import PetError, unknown
from petcore.importing.choices import DESCRIPTIONS, NAMES, Choices


@dataclass(frozen=True)
class Labels:
    columns: dict[str, tuple[str, str, tuple[str, ...]]] = field(default_factory=dict)  # label, unit and order
    outcome: dict[str, str] = field(default_factory=dict)  # fields of `OutcomeNames`

    @classmethod
    def of(cls, features: Iterable[Feature]) -> "Labels":
        return cls({each.name: (each.label, each.measured_in, each.order) for each in features})

    def applied(self, about: Description) -> Description:
        def shown(feature: Feature) -> Feature:
            if feature.name not in self.columns:
                return feature
            label, unit, order = self.columns[feature.name]
            return replace(feature, label=label, measured_in=unit, order=order)

        names = OutcomeNames(**{key: self.outcome.get(key, text) for key, text in asdict(about.schema.names).items()})
        schema = replace(about.schema, features=tuple(map(shown, about.schema.features)), names=names)
        return replace(about, schema=schema, extras=tuple((shown(feature), role) for feature, role in about.extras))

    def edited(self, tables: Collection[Description], keywords: Mapping[str, Any], n_datasets: int) -> "Labels":
        """With more of them, given as the keywords of `load_dataset`."""
        for key in set(keywords).difference(DESCRIPTIONS, NAMES):
            raise unknown("keyword", key, (*DESCRIPTIONS, *NAMES))
        features = {each.name: each for about in reversed(list(tables)) for each in about.columns}
        choices = Choices.of(keywords).with_exact_names(list(features))
        names = {key: text for key, text in asdict(choices.outcome_names).items() if text}
        if names and n_datasets > 1:
            raise PetError("The study has several data sets, so one name cannot serve for their outcomes.")
        changed = (new for each in features.values() if (new := choices.described(each)) is not each)
        return Labels(self.columns | Labels.of(changed).columns, self.outcome | names)
