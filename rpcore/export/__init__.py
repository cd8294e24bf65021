"""What users take away: the model file, the report, tables and a script."""
