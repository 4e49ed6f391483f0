"""Exhibits of one model: its card, what matters to it, its formula, and the reasons for a row's probability."""

NOT_CAUSES = "All this describes the model, not causes: changing a value in real life need not change the risk."
