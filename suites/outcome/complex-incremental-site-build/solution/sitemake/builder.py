from copy import deepcopy

from .context import Context
from .model import BuildError, CycleError


class Builder:
    def __init__(self, files, rules, state=None):
        self.files = files
        self.rules = rules
        self._records = deepcopy(state or {})

    def state(self):
        return deepcopy(self._records)

    def build(self, *targets):
        outcomes, stack = {}, []

        def resolve(target):
            if target in stack:
                raise CycleError(stack[stack.index(target) :] + [target])
            if target not in outcomes:
                stack.append(target)
                try:
                    outcomes[target] = self._update(target, Context(self.files, resolve))
                except BuildError as error:
                    outcomes[target] = error
                finally:
                    stack.pop()
            if isinstance(outcomes[target], BuildError):
                raise outcomes[target]
            return outcomes[target]

        return {target: resolve(target) for target in targets}

    def _update(self, target, ctx):
        kind, _, argument = target.partition(":")
        try:
            rule, record = self.rules[kind], self._records.get(target)
            if record and record["version"] == rule.version and ctx.unchanged(record["asked"]):
                return record["result"]
            self._records.pop(target, None)
            result = rule.function(ctx, argument)
        except (BuildError, CycleError):
            raise
        except Exception as error:
            raise BuildError(target) from error
        self._records[target] = {"version": rule.version, "asked": ctx.asked, "result": result}
        return result
