{{ registry_columns('baseline') }}
