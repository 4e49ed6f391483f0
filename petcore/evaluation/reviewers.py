"""The measures that reviewers of a risk model ask for."""

from petcore.evaluation.accuracy import BRIER, LOG_LOSS
from petcore.evaluation.calibration_curve import ICI
from petcore.evaluation.calibration_line import INTERCEPT, OBSERVED_EXPECTED, SLOPE
from petcore.evaluation.ranking import AUC, AVERAGE_PRECISION

CORE_MEASURES = (AUC, BRIER, LOG_LOSS, SLOPE, INTERCEPT, OBSERVED_EXPECTED)  # few enough for each subgroup's line
REVIEWERS_MEASURES = (*CORE_MEASURES, ICI, AVERAGE_PRECISION)
PAIRED_MEASURES = (AUC, BRIER, LOG_LOSS)
