{{ mortality_set('sepsis', 'died_28d') }}
