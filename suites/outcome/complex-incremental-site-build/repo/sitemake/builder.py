from .context import Context
from .model import BuildError


class Builder:
    def __init__(self, files, rules):
        self.files = files
        self.rules = rules

    def build(self, *targets):
        return {target: self._resolve(target) for target in targets}

    def _resolve(self, target):
        kind, _, argument = target.partition(":")
        try:
            return self.rules[kind].function(Context(self.files, self._resolve), argument)
        except BuildError:
            raise
        except Exception as error:
            raise BuildError(target) from error
