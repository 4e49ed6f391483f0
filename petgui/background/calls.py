"""What the window can ask of a child process, named so that the window itself need not import it."""

from petcore.lazy import LazyFunction

WARM_UP = LazyFunction("petcore.study.execution.warmup", "warm_up")
GET_READY = LazyFunction("petgui.background.study_calls", "get_ready")
LOOK = LazyFunction("petgui.background.study_calls", "look")
PREVIEW = LazyFunction("petgui.background.study_calls", "preview")
SAVE = LazyFunction("petgui.background.study_calls", "save")
DESCRIBE = LazyFunction("petgui.background.study_calls", "describe")
SAVED_CHOICES = LazyFunction("petgui.background.study_calls", "saved_choices")
SAVE_CHOICES = LazyFunction("petgui.background.study_calls", "save_choices")
GET_READY_TO_EXPORT = LazyFunction("petgui.background.study_calls", "get_ready_to_export")
SAVE_REPORT = LazyFunction("petgui.background.study_calls", "save_report")
EXPORT_ALL = LazyFunction("petgui.background.study_calls", "export_all")
SCORE_ROWS = LazyFunction("petgui.background.study_calls", "score_rows")
RECORDS = LazyFunction("petgui.background.study_calls", "records")
INSPECT_FILE = LazyFunction("petgui.background.import_calls", "look")
IMPORT_FILE = LazyFunction("petgui.background.import_calls", "dataset")
READ_TEST = LazyFunction("petcore.importing.external", "read_external")
