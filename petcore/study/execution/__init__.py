"""Running a study's fits, on threads or on a cluster."""
