"""The Data step, where a study is put together."""
