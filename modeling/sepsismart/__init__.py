"""A SQL-first sepsis feature store."""
