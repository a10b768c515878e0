"""All the SQL: the schema, its migrations and the queries."""
