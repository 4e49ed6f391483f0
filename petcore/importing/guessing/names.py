"""What the names of columns, and the labels of outcomes, usually mean. Patterns match the whole of `words_of`."""

import re

from petcore.importing.column_names import words_of
from petcore.importing.labels import MISSING_WORDS, fold, number_in, truth_in


def _within(words: str) -> re.Pattern[str]:
    return re.compile(rf"(.* )?({words})( .*)?")


_WHO = (
    "record|patient|pat|pt|subject|subj|sub|participant|person|individual|respondent|resp|customer|cust|client|member|"
    "user|case|study|nhs|child|mother|student|employee|account|family|fam|household|hh|animal|donor|pair|cluster"
)
PERSON = re.compile(
    rf"(unique )?({_WHO}) ?(id|ident|identifier|no|nr|nbr|num|number|code|ref|reference|key|name)"
    rf"|id ?({_WHO}|no|num|code)?"
    r"|pid|sid|uid|mrn|ssn|seqn|usubjid|medical record number|(full|last|sur) ?name|e ?mail( address)?"
)
# These are just as often a category or a count, so the values must bear them out.
MAYBE_PERSON = re.compile(
    "patient|subject|subj|participant|person|individual|respondent|name|customer|client|user|employee|"
    "family|household|animal|mouse|rat|litter|pair|cluster|case|stratum|matched set"
)
SITE = _within("site|hospital|hosp|cent(re|er)|clinic|practice|inst|country|region|branch|store|school|facility")
TIME = _within("year|yr|wave|period|cohort|timestamp")
BIRTH = _within("birth|born|dob|birthdate|dateofbirth|birthday")
FAIRNESS = _within("sex|gender|race|ethnicity")
COVARIATE = re.compile(r"(?i)smok\w*|married|expos\w*|senior\w*|student|diabet\w*|hypertens\w*|[a-z]? ?\d+|column \d+")
NO_OUTCOME = re.compile("sex|gender|male|female|race|trt|treat|treatment|arm|rx|remarks?|notes?|comments?|redcap .*")

_EVENT = (
    r"status|stat|[a-z]stat|fustat|event|events|death|dead|died|die|deceased|mortality|fail|failure|failed|cens|censor|"
    r"censored|delta|recur|recurred|recurrence|relapsed?|progressed|progression|surv|survival|os|pfs|dfs|rfs"
)
EVENT = re.compile(rf"(\w+ )?({_EVENT})\d?( \w+)?")
OTHER_EVENT = re.compile(rf"({_EVENT}|metastasis|rejection|transplant)\d?( (status|event|ind|flag))?")
_UNIT = r"(time|times|days?|weeks?|wks?|months?|mos?|years?|yrs?|duration|t)\d?"
SPEAKS_OF_TIME = re.compile(
    r"time|day|week|wk|month|\bmos?\b|year|yr|duration|\bt\d?\b|follow|lenfol|tte|start|stop|exit|surv"
)
FOLLOW_UP = re.compile(
    rf"(.* )?(follow ?up|fu|fup|obs|observation|surv|survival|censor|censoring|event|death|os|pfs|dfs|rfs)"
    rf" ?{_UNIT}( .*)?"
    rf"|(.* )?{_UNIT} ?(of |to |until |till )?(last )?(follow ?up|followed|fu|survived|at risk|{_EVENT})( .*)?"
    r"|(length of )?follow ?up|lenfol|tte|person ?(time|years)|pyears|t(start|stop)"
)
# These are follow-up only beside an outcome that is an event, or where the values bear it out.
DURATION = re.compile(
    rf"{_UNIT}( (in )?{_UNIT})?|start|stop|exit|surv|survival|{_UNIT} (to|until) .*"
    r"|(?!up)[a-z]{1,2} ?time"
)
END_DATE = _within("last|exit|end|follow ?up|fu|death|died|dod|censor|censoring|censored|event")

WEIGHT = re.compile(
    r"(sampling|sample|samp|survey|svy|design|case|person|household|hh|analysis|probability|population|pop|"
    r"frequency|freq|ip|ipt|ipc|p|f|s|w) ?(weights?|wts?|wgts?|wght)\w*"
    r"|(.* )?(ipw|iptw|pw)|wt(mec|int)\w+|perwt\w*|finalwg?t|weights"
)
MAYBE_WEIGHT = re.compile("weight|wt|wgt|w|wts")
COUNT = re.compile("freq|frequency|count|counts|n|cases|number")
SCORE = re.compile(r"p( .*)?|(.* )?(prob\w*|pred(?!n)\w*|risk\w*|propensity|[py] ?hat|score|fitted|pd)( .*)?")

_EVENT_LABELS = re.compile(
    r"\+|\+ve|pos|(tested )?positive|present|case|event|true|yes|die[ds]?|dead|deaths?|deceased|expired|fatal|killed|"
    r"malignant|cancer|tumou?r|diseased?|sick|ill|infected|abnormal|recurrence( events)?|recurred|relapsed?|"
    r"progression|readmitted|churn(ed)?|left|attrited( customer)?|default(ed)?|charged off|fraud(ulent)?|spam|bad|"
    r"fail(ed|ure)?"
)
_OTHER_LABELS = re.compile(
    r"-|-ve|neg|(tested )?negative|absent|control|false|no|none|alive|lived?|living|survived|survivor|censored|benign|"
    r"healthy|well|normal|retained|stayed|good|ham|legit(imate)?|(no|not|non|without|never) .*"
)
_UNKNOWN_LABELS = re.compile(
    r"unknown|unk|nk|dk|not (known|recorded|available|stated|assessed|reported|evaluable)|(do not|don t|dont) know|"
    r"(lost|loss)( to)? (follow ?up|fu)|ltfu|pending|refused|no (answer|data|response)|unsure|not sure|undetermined"
)
_UNKNOWN_CODES = (9, 99, 999, 9999, -9, -99, -999, 77, 88, 98)


def means_unknown(label: str) -> bool:
    """Of a label of the outcome. 'None' and '-' may well be classes."""
    is_word = fold(label) in MISSING_WORDS - {"none", "nil", "-"} or _UNKNOWN_LABELS.fullmatch(words_of(label))
    return bool(is_word) or number_in(label) in _UNKNOWN_CODES


def event_among(first: str, second: str, *, column: str = "") -> str | None:
    """The one of two labels that means the event, if their meaning tells.

    >>> [event_among(*pair) for pair in (("0", "1"), ("Dead", "alive"), ("notckd", "ckd"), ("1", "2"), ("a", "b"))]
    ['1', 'Dead', 'ckd', None, None]
    """
    if None not in (numbers := (number_in(first), number_in(second))):
        low, high = sorted((first, second), key=lambda label: number_in(label) or 0)
        return high if number_in(low) == 0 or set(numbers) == {-1, 1} else None

    def leaning(label: str, other: str) -> int:
        text = fold(label) if fold(label)[:1] in "+-" else re.sub(r"^\d+ ", "", words_of(label))
        negates = re.fullmatch(rf"(no|not|non|un) ?{re.escape(words_of(other))}", text)
        if negates or _OTHER_LABELS.fullmatch(text) or truth_in(label) is False:
            return -1
        return int(bool(_EVENT_LABELS.fullmatch(text) or truth_in(label)))

    lead = leaning(first, second) - leaning(second, first)
    if not lead and len(stem := fold(column)[:5]) == 5:  # as "admitted" is, in the column "admit"
        lead = fold(first).startswith(stem) - fold(second).startswith(stem)
    return None if not lead else first if lead > 0 else second
