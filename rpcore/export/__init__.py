"""What users take away: the report, tables and a script."""
