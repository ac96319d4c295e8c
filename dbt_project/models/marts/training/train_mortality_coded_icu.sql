{{ mortality_set('coded', 'died_icu') }}
