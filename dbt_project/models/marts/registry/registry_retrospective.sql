{{ registry_columns('later') }}
