"""The library behind the Stallwise dbt project."""
