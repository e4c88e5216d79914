"""Ordered datasets as folders of Parquet files. Only this and `_loop` need PyArrow to import."""
