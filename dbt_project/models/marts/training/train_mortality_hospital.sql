{{ mortality_set('sepsis', 'died_hospital') }}
