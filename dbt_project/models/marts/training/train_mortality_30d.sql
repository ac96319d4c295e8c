{{ mortality_set('sepsis', 'died_30d') }}
