"""A dbt-duckdb plugin, named in profiles.yml, that makes what plain dbt writes owner-only."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from dbt.adapters.duckdb.plugins import BasePlugin
from dbt.flags import get_flags


class Plugin(BasePlugin):
    def initialize(self, plugin_config: dict[str, Any]) -> None:
        usual = 0o666 & ~os.umask(0o077)
        # dbt opens its log before its plugins. The log quotes errors, and the rows of `dbt show`.
        log = Path(getattr(get_flags(), "LOG_PATH", "logs"), "dbt.log")
        with suppress(OSError):
            if log.stat().st_mode & 0o777 == usual:
                log.chmod(0o600)
