"""`StatefulLoop`: pipelines that resume."""
