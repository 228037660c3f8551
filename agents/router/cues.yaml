# The reference router's patterns, matched without regard to case. They were tuned on tuned.jsonl alone.
# Tuning them on held_out.jsonl would spoil the only honest measure of their accuracy.
schema: 1

# Any of these keeps a task from going to a cheaper tier.
sensitive: >-
  \b(secrets?|credentials?|passwords?|passphrases?|(api|private|signing|access|master|ssh|encryption)[ _-]?keys?
  |(access|refresh|bearer|reset|session|auth|api|csrf)[ _-]?tokens?|\.env|vault|certificates?|encrypt\w*|decrypt\w*
  |auth(?!ors?\b)\w*|oauth\w*|oidc|saml|sso|jwt|mfa|2fa|log(ging)?[ -]?in|sign(ing)?[ -]?in|sessions?|permissions?|roles?|rbac|iam
  |impersonat\w*|signatures?|payments?|payouts?|billing|refunds?|charge[ds]?|chargebacks?|stripe|paypal|credit[ -]cards?|checkout
  |delet\w+|drop (table|database|column|schema)|truncate|purge|wipe|eras\w+|destroy\w*|permanently|rm -rf|force[ -]push\w*|reset --hard)\b
  |\bkey\b.*\benvironment variable

# Any of these means the frontier tier, unless the task opens as a small one, which is doubt.
complex: >-
  (^|[.!?] )(design |architect |plan how|propose|come up with|choose |untangle|rework|diagnose|investigate)
  |\b(root cause|race condition|deadlock|lock-free|memory ordering|interleav\w+|invariant|consensus|raft|partition|sharding|resharding
  |exactly-once|nondetermin\w+|segfault|unsafe code|type inference|write-ahead|crash safe|no downtime|zero[ -]downtime|wire format
  |algorithm|stability|intermittent\w*|occasionally|rarely|no repro|only on some|once in \d+|every few days|track it down|work out (why|how)
  |figure out|trace it|find (why|all the sources)|across (the entire|the whole|all|our)|the whole \w+ layer|all (our )?services|replicas?|p99|leak\w*)\b

# How a sentence opens, when it asks for looking, running or a mechanical edit.
small: >-
  (^|[.!?:] )(please |could you |can you )?(find (every|all|where|the)|search|grep|locate|list|count|show|tell me|read|open|summari[sz]e (the|this|what)
  |look through|go through|check (whether|if)|pull out|run|where (is|are|do)|which|who|what (version|is the)|how many|does
  |rename|replace|bump|sort the|copy|reformat|format|move the constants?|extract the constants?|document)\b
  |\b(typo|spelling|unused imports?|docstrings?|doc comments?|named constants?|gitignore|gofmt|prettier)\b

# How a sentence opens, when it asks for ordinary building or fixing.
mid: >-
  (^|[.!?:] )(please |could you |can you )?(add|write|implement|fix|make|handle|validate|port|split|convert|expose|stub|refactor|create|build|review|use|switch)\b
  |\b(with (a )?tests?|regression test|unit tests)\b
