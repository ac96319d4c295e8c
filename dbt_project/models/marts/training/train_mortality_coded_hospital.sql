{{ mortality_set('coded', 'died_hospital') }}
