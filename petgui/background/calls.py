"""What the window can ask of a child process, named so that the window itself need not import it."""

from petcore.lazy import LazyFunction

WARM_UP = LazyFunction("petcore.study.execution.warmup", "warm_up")
COMPILE_PART = LazyFunction("petcore.study.execution.warmup", "compile_part")
DESCRIBE = LazyFunction("petcore.report.characteristics", "overview")
LOOK = LazyFunction("petgui.content.views", "look")

GET_READY = LazyFunction("petgui.content.study", "get_ready")
TOPIC = LazyFunction("petgui.content.study", "topic")
OVERVIEW = LazyFunction("petgui.content.study", "overview")
SAVED_CHOICES = LazyFunction("petgui.content.study", "saved_choices")
SAVE_CHOICES = LazyFunction("petgui.content.study", "save_choices")
SAVE_LABELS = LazyFunction("petgui.content.study", "relabel")
RECENT = LazyFunction("petgui.content.study", "recent")

LEARNING_CURVES = LazyFunction("petgui.content.curves", "learning_curves")
CLASS_SHARES = LazyFunction("petgui.content.curves", "class_shares")
RELIABILITY = LazyFunction("petgui.content.curves", "reliability")

ANSWER = LazyFunction("petgui.content.compare", "headline")
LEADERBOARD = LazyFunction("petgui.content.compare", "leaderboard")
CLAIMS = LazyFunction("petgui.content.compare", "claims")

VERDICT = LazyFunction("petgui.content.validate", "headline")
MEASURES = LazyFunction("petgui.content.validate", "measures")
FLAGGED = LazyFunction("petgui.content.validate", "flagged")
FIGURE = LazyFunction("petgui.content.validate", "figure")

INSPECT_FILE = LazyFunction("petgui.content.tables", "look")
IMPORT_FILE = LazyFunction("petgui.content.tables", "dataset")
READ_TEST = LazyFunction("petgui.content.tables", "test_table")

OPEN_MODEL = LazyFunction("petgui.content.models", "open_model")
ABOUT_MODEL = LazyFunction("petgui.content.models", "about")
FORMULA = LazyFunction("petgui.content.models", "printed")
IMPORTANCE = LazyFunction("petgui.content.models", "importance")
EFFECT = LazyFunction("petgui.content.models", "effect")
WHY = LazyFunction("petgui.content.models", "why")
HELD_OUT_CASE = LazyFunction("petgui.content.models", "held_out_case")
SCORE = LazyFunction("petgui.content.models", "score")
VALIDATED = LazyFunction("petgui.content.models", "validated")
SAVE_MODEL = LazyFunction("petgui.content.models", "save_model")
HAND_OVER = LazyFunction("petgui.content.models", "hand_over")
SAVE_SCORED = LazyFunction("petgui.content.models", "save_scored")
SAVE_VALIDATION = LazyFunction("petgui.content.models", "save_validation")
SAVE_UPDATED = LazyFunction("petgui.content.models", "save_updated")

PREVIEW = LazyFunction("petgui.content.exports", "preview")
SAVE = LazyFunction("petgui.content.exports", "save")
SAVE_REPORT = LazyFunction("petgui.content.exports", "save_report")
EXPORT_ALL = LazyFunction("petgui.content.exports", "export_all")
