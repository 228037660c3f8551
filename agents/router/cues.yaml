# The reference router's cues. They were tuned on tuned.jsonl alone.
# Tuning them on held_out.jsonl would spoil the only honest measure of their accuracy.
#
# A pattern is a regular expression that matches whole words of the lower-cased text. A line break may only come
# before a `|`. Repeat nothing without a bound but the characters of one word, so that matching stays linear.
schema: 1

# A frontier score from here up shows `complex`, and rules out the lower tiers.
complex_from: 4
# The lead over the other tiers that a guess needs. Less is doubt. A guess that is too high only costs money.
margin: {small: 2, mid: 2, frontier: 1}
# Hard work is asked for in the words of ordinary work, and ordinary work in those of a look-up. So a lower tier's
# score counts against a guess only by this share, and a higher tier's in full.
lower_tier_share: 0.5
# How many different matches of one pattern count, so that length alone decides nothing.
most_matches: {small: 4, mid: 4, frontier: 3}

# Shorthands, used below as <name>.
terms:
  # Where a verb is a request: at the start of a clause, or after "please", "I need you to" and the like.
  ask: >-
    (?:^|(?<=[.!?:;,*)-] )|(?:please(?: to)?|pls|kindly|you|you can|can we|could we|possible to|you to|is to|needs? to|wants? to|like to|have to|must|let's
    |help me|and|then|just|also|now|first|quickly|simply|so|only) )
  gap: (?:\S{1,40} ){0,4}
  data: >-
    (?:data|databases?|db|tables?|columns?|rows?|records?|entries|schemas?|collections?|indices|buckets?|volumes?
    |disks?|drives?|partitions?|backups?|snapshots?|archives?|files|folders?|director(?:y|ies)|branch(?:es)?|tags
    |history|accounts?|users?|customers?|tenants?|uploads|objects|logs|queues?|topics?|clusters?|namespaces?
    |instances?|servers?|stacks?|resources|images|releases|repos?|repository|environments?|everything|prod
    |production|staging|s3|redis)
  clutter: >-
    (?:\S{1,40} ){0,3}(?:imports?|commented-out|dead code|(?:blank|empty|duplicate) lines?|whitespace|console\.logs?
    |unused (?:variable|function|helper|method|parameter|css)s?|(?:debug|print|log) (?:statement|line|call)s?
    |(?:todo|stale|outdated) comments?)

# Before the tiers are scored, each of these is replaced by its name, in this order. `sensitive` reads everything.
masks:
  QUOTE: >-
    "[^"]{1,80}"|“[^”]{1,80}”|(?<!`)`[^`]{1,80}`|(?<!\w)'[^']{1,60}'(?!\w)
  PATH: (?<!\S)(?=\S*(?:\.[a-z]|[a-z]_[a-z]|/\S*/|[a-z]/(?!\w)))\S*[\w/]
  NOEDIT: >-
    \b(?:(?:do not|don't|no need to|without) (?:modify|change|changing|edit|editing|fix|touch|write|make)
    |never edit) (?:any\w*|code|files|changes)|\bread-only\b|\bno (?:code changes|edits|changes|analysis)\b
  CHAT: \b(?:what's (?:up|new)|who are you|any (?:news|ideas?|thoughts))(?=[?.!]|$)|^\w+ (?:it|this|that)[.!]?$
  CAVEAT: \b(?:do not|don't|no need to|i'll|i will|i've already|i have already) [^.;:,!?]{1,80}
  SIGNOFF: >-
    \b(?:report back|(?:when|once) (?:you(?:'re| are) )?(?:done|finished),?|in your (?:final )?(?:report|reply))[^.!?]{0,120}

# Any match keeps a task from going to a cheaper tier. Identifiers are also read split into their words.
sensitive:
  secrets: >-
    secrets?|cred(?:ential)?s?|pass ?(?:word|phrase|code|key|wd)s?|pwd|htpasswd|\.?env(?= file)|\.env|dotenv|vault
    |kms|hsm|key ?(?:store|chain|ring|pair|vault)s?|key (?:management|rotation|exchange|material|derivation)
    |(?:api|private|public|signing|access|master|ssh|deploy|licen[cs]e|service|account|app|client|host|root|shared
    |admin|aws|gcp|azure|openai|sendgrid|twilio|mailgun|maps|new|old|prod\w*|test|live|sentry|google)[ -]?keys?|id rsa|kubeconfig|netrc|npmrc|pem|pfx|p12
    |(?:rotat|leak|hard-?cod|expos|commit)\w* <gap>(?:key|token)s?|keys? <gap>(?:env\w*|rotat\w+|leaked|committed)
    |connection strings?|dsn|database url|cert(?:ificate)?s?|certbot|m?tls|ssl|x509|(?:en|de)crypt\w*|crypto\w*
    |ciphers?|[bs]crypt|argon2\w*|pbkdf2|hmac|aes|rsa|gpg|pgp|nonces?|salt(?:ed|ing)?|(?:seed|recovery) phrases?
    |(?:access|refresh|bearer|reset|api|id|bot|github|npm|personal)[ -]?tokens?|(?:code|release|request)[ -]signing
  auth: >-
    (?:un|re|o|pre)?-?auth(?!ors?\b|ored|oring|orship|oritative)\w*|oidc|openid|saml|sso|ldap|kerberos|scim|okta
    |keycloak|cognito|active directory|identity|idp|entitlements?|jw[tk]s?|mfa|2fa|t?otp|(?:two|multi|second)[ -]factor
    |webauthn|biometric\w*|face id|magic links?|(?:verification|recovery|one-time|backup) codes?|captcha
    |log(?:ged|ging|s)?[ -]?(?:in|out|on)s?(?! (?:the|a)\b)|sign(?:ed|ing|s)?[ -]?(?:in|out|on|up)s?
    |pin (?:code|attempt|entry|number)s?|lock(?:ed)?[ -]?outs?|sessions?|cookies?|permissions?|privileg\w+|[ra]bac
    |acls?|iam|access (?:control|check|right|level|polic|rule)\w*|(?:grant|gain|deny|restrict)\w* <gap>access
    |grants?|revo[kc]\w+|impersonat\w+|sudo\w*|superusers?|(?<!non-)root (?:user|access)|admins|admin[ -]only|is admin
    |service accounts?|row[ -]level security|(?:user|admin|member|editor) roles?|passport|devise gem
    |(?:another|other|someone) (?:user|tenant|customer|people|else)(?:'s|s')|chmod|chown
  security: >-
    security|vulnerab\w+|exploit\w*|cve|threat model\w*|attack\w*|breach\w*|[cx]srf|ssrf|xss|cors|csp|firewall\w*
    |(?:sql|command|shell|prompt) injection|path traversal|brute[ -]force|(?:allow|white)list\w*|signed urls?
    |compromis\w+|intru\w+|malicious|malware|hack(?:ed|ers?)|got a shell|sandbox escape|pen ?test\w*|idor|patients?
    |presigned|pii|gdpr|hipaa|pci|ssns?|personal (?:data|information)|anonymi[sz]\w+|redact\w*
  payments: >-
    pay(?:s|ing|ment|ments|out|outs|roll|wall|slips?|pal|able)?|paid|bill(?:s|ed|ing)?|invoic\w+|refund\w*
    |(?:over|sur|re)?charg(?:e|es|ed|ing|ebacks?)|checkout|purchas\w+|subscriptions?|renewals?|dunning|prorat\w+
    |stripe|braintree|adyen|klarna|paddle|plaid|razorpay|chargebee|storekit|(?:credit|debit|gift|saved)[ -]cards?
    |card (?:number|detail|data|holder)s?|cvv|iban|sepa|ach|bank\w*|wallets?|ledgers?|settlements?|funds|money
    |(?:account|customer|user) balances?|withdraw\w*|deposits?|wire transfers?|prices?|pricing|fees?|tax(?:es)?
    |vat|coupons?|discounts?|promo codes?|salar(?:y|ies)|smart contracts?|merchants?|card ?holders?|owe[sd]?|credit(?:s|ed)?|debit\w*
    |cents?|currenc(?:y|ies)|financ\w+|accounting|revenue|loan interest|receipts?|top-?ups?|free trial|cancel\w* <gap>plans?
  destruction: >-
    purg\w+|wip(?:e|es|ed|ing)|eras\w+|destr(?:oy\w*|uctive)|shred\w*|nuk(?:e|ing)|blow away|permanently
    |irreversibl\w+|unrecoverabl\w+|decommission\w*|deprovision\w*|t(?:ear|orn)\w* <gap>down|(?:hard|soft)-delet\w+
    |(?:drop|clear|prun|flush|reset|overwrit|discard|kill|terminat|expir)(?:e|es|s|ed|ing|ped|ping)? <gap><data>
    |(?:empty (?:the|out|all)|throw away) <gap><data>|<data> <gap>(?:removed|dropped|cleared|pruned|emptied|overwritten)
    |no undo|cannot be undone|for good|retention|rm|rmdir|rmtree|mkfs|dd if|flush(?:all|db)|dropdb|db:(?:drop|reset)|prune|factory reset
    |force[ -]?push\w*|push <gap>(?:-f|--force)|reset --hard|git clean|branch -d|filter-(?:repo|branch)
    |rewrit\w+ <gap>history|history rewrite|helm uninstall|unpublish\w*|restor\w+ <gap>over

# Sensitive too, unless the text also shows the ordinary sense.
ambiguous:
  tokens?: >-
    lex(?:er|ers|ing|ical)|tokeni[sz]\w+|grammar|syntax|ast|llm|vocab\w*|token (?:count|stream|kind)s?
    |(?:design|colou?r|theme|spacing|max|input|output|unexpected) tokens?
  delet\w+: delet\w+ <clutter>
  (?:remov\w+|clean\w*|get rid of) <gap><data>: (?:remov\w+|clean\w*|get rid of) <clutter>
  keys?: >-
    (?:primary|foreign|sort|cache|unique|composite|partition|translation|missing|duplicate|same|arrow|enter|escape|tab) keys?
    |key[ -](?:error|value|press|binding|point|file|function|finding|class|component)\w*|json|ya?ml|dict\w*|locales?|keyboard|b-tree
  truncat\w+: ellipsis|characters|chars|(?:text|title|label|string|name)s? <gap>truncated|truncate long
  signatures?: (?:function|method|type|call|current|their) signatures?|signature of|functions|methods
  roles?: aria|ansible|your role

# Each different match adds its weight to the tier's score. Weight 1 is the vocabulary of a kind of work: no one word
# decides, but a few together do.
tiers:
  # Looking something up, running something, or an edit that is spelled out.
  small:
    3: >-
      <ask>(?:grep|locate|count (?:the|how|all|lines|every|up)|enumerate|tally|paste|look (?:up|for)|skim|survey|cat|wc|ls
      |list (?:the|all|every|each|which|what|any|them|out|files)|search (?:the|for|through|all|in|PATH)|rename(?! is)
      |bump|reformat|re-?indent|uncomment|comment out|alphabeti[sz]e|(?:make|compile) a list|write down
      |(?:check|see|say|confirm|verify|find out) (?:whether|if|which)|find (?:every|all|where|which|any))
      |typos?|misspel\w+|spell(?:ing|ed)|unused (?:import|variable)s?|whitespace|trailing (?:newline|comma|space)s?|copyright|licen[cs]e header
      |alphabetical\w*|(?:which|what) (?:files?|version|port|line|folder|director(?:y|ies))s?|where(?:'s| is| are| do| does)
      |line numbers?|file:line|verbatim|yes or no|(?:paths?|names?) only|NOEDIT|be (?:listed|renamed|bumped|counted)
      |(?:say|says|read|reads) QUOTE|QUOTE (?:to|with|instead of|rather than|not|->|→) QUOTE|docstrings?|tl;dr
    2: >-
      <ask>(?:(?:re-?)?run|execute|kick off|read|open|scan|collect|gather|fetch|grab|copy|confirm|show me|give me|get me
      |sort the|format|strip|translate|append|find(?! a way| out| and| the (?:bug|root|cause))|pull (?:out|up)|extract (?:all|every|the)
      |look (?:in|through|at)|(?:go|dig) through|set(?! up)|(?:double-)?check|explore|change(?! it)|tail|dump|describe|explain what
      |summari[sz]e|print|report|note|mark|pin(?! down)|increase|decrease|raise|lower|map out|inspect|identify (?:all|which|every)
      |npm|yarn|give an? (?:brief|short|quick)|(?:fix|correct|update) the (?:link|comment|date|heading|url|version)|cargo|pytest|git|kubectl|docker|delete|diff|compare PATH)
      |<ask>(?:which|who|what(?! (?:would|could|should|is happening|do we)|'s going)|when (?:was|did)|is there|are there|any|do we
      |does|(?:is|are) (?:QUOTE|PATH|the))
      |how (?:many|much|long|big|large|old)|(?:tell|remind) (?:to )?me(?! how| why)|(?:want|need)(?: to)? know|quick look
      |(?:list|inventory|summary|overview|description|counts?|names?|paths?|contents?|output|value|size|number) of|usages?|occurrences?
      |callers? of|call sites of|references to|git (?:log|blame|status|diff|show|grep|history)|gofmt|rustfmt|prettier
      |cargo fmt|clang-format|--fix|gitignore|changelog|readme|wording|one-line(?! summary)|nothing else|that's all
      |from \d\S{0,12} to \d\S{0,12}(?<![x%])|to v?\d[\d.]{0,12}(?= in|\.|$)|should be \d+|leftover|commented-out|one per line
      |your part|all i need|just (?:the|which|names|paths|list|report)|(?:add|append) <gap>to (?:the )?(?:PATH|\S+ file)
      |an empty (?:PATH|file)|file paths|doc comments?|named constants?|no commentary|be changed|mechanical|trivial
      |(?:biggest|largest|newest|oldest|last|first|top) (?:\d+|five|ten|twenty)|same (?:keys|content)
    1: >-
      QUOTE|(?:in|to|under|from|at|of) PATH|<ask>(?:update|replace|remove|move|put|return|explain)|let me know
      |comments?|headings?|links?|versions?|names|paths|counts|lines?|list|defined|declared|mention\w*|referenced|used
      |anywhere|anything|pinned|configured|label|todos?|lint\w*|warnings|bullets?|sentences?|constant|files|folders?
      |director(?:y|ies)|repo|docs|markdown|licen[cs]e|commits?|sorted|exact|short|briefly|each|letter|word|exists?|contains?
  # Ordinary building and fixing, where the way is known.
  mid:
    2: >-
      <ask>(?:add|write(?! down)|implement|fix|make(?! a list| sure)|handle|validate|port|split|convert|expose|stub
      |mock|refactor|create|build(?! the docs)|review|switch|swap|turn|wire|hook|set up|extend|support|allow|let(?! me)
      |generate|upgrade|migrate|patch|correct|cache|integrate|introduce|enable|render|display|show an?|plot|cover|resolve
      |debug|rewrite|improve|prevent|simplify|consolidate|dedupe|configure|scaffold|finish|emit|post|hide|bring|fill in
      |have the|give (?:the|each|users)|schedule an?|use|look over|adapt|parse|teach|put together|break (?:out|up)|send(?! me)
      |store|persist|wrap|repair|speed up|automate|download|ensure|develop|(?!summari|alphabeti)\w{4,}i[sz]e
      |sort (?:it|that|this) out|(?:can|could) the)
      |(?:with|plus|and|add|write|some|include|update) (?:an? |the |some )?(?:tests?|specs?)|coverage|edge cases
      |(?:unit|regression|integration|e2e|end-to-end|failing|playwright|cypress|\w+-(?:driven|based|path)) tests?
      |(?:tests?|it|them|they) (?:green|pass|passing)|shouldn't|(?:is|are) (?:needed|wanted)|be able to|i want(?! (?:to )?know)
      |(?:should|ought to|meant to|supposed to)(?! (?:say|read|we|i|be \d+|be in)\b)|would (?:like|be nice)
      |needs? (?:an?(?! (?:list|inventory|count|summary))|\w+ing)|we (?:need|want)(?! (?:to know|an? (?:list|inventory|count|summary)))
      |in place of|at the moment|right now|users (?:have )?(?:asked|want|can)|acceptance criteria|expected:|steps:|story
      |traceback|\w+(?:error|exception)|error\[\w+\]|compiling|probably|most likely|crash(?:es)?|throws|returns? (?:a )?[45]\d\d
      |ignores|broke|is broken|wrong|off-by-one|(?:script|command|function|tool|task|job|helper|hook) (?:that|which|to)
      |(?:doesn't|does not|isn't|aren't|won't|not) (?:work|appl|updat|load|render|show|sav|clos|compil|handl|reset|chang)\w*
      |new (?:\S{1,30} )?(?:endpoint|field|page|command|option|screen|component|method|route|model)
    1: >-
      endpoints?|components?|buttons?|forms?|modal|dialog|dropdown|toggle|picker|tooltip|toast|banner|spinner|screens?
      |page|view|widget|layout|responsive|css|tab|menu|sidebar|navbar|footer|cards?|chart|dashboard|icon|checkbox|hover
      |click\w*|press\w*|scroll\w*|drag\w*|keyboard|shortcuts?|placeholder|progress bar|animat\w+|highlight\w*|mobile
      |flag|param(?:eter)?s?|arguments?|subcommand|cli|command line|handlers?|middleware|serializer|controller|helpers?
      |hooks?|field|column|migration|validation|paginat\w+|filter\w*|sortable|debounce|retry|backoff|export\w*|importer
      |upload\w*|download|notifications?|emails?|message|webhook|workflow|dockerfile|script|cron|query|n\+1|feature|url
      |tests?|bugs?|routes?|api|http|json|csv|pars(?:er|ing)|logging|types|class|functions?|methods?|app|input|user
      |empty|null|nil|undefined|missing|invalid|duplicate|errors?|fails|shows|shown|returns|accepts?|skip\w*|disappears
      |existing|reus\w+|following|similar to|along the lines|same way|instead|rather than|currently|configurable|optional
      |when|behaviou?r|must|keep(?:ing)?|graceful\w*|react|vue|django|flask|rails|express|fastapi|swiftui
  # Open design, faults with no known cause, and changes where much can go wrong.
  frontier:
    4: >-
      <ask>(?:(?:re-?)?design(?![ -](?:system|token|tweak|change))|(?:re-?)?architect|plan|propose|devise|come up with|rethink
      |untangle|rework|overhaul|derive|prove|formulate|critique|reverse[ -]engineer|reconstruct|weigh|think (?:through|about)
      |reason about|formally|model the|invent|lay out (?:a|an|the)|find a way)
      |root[ -]cause|race conditions?|data races?|deadlock\w*|livelock\w*|(?:lock|wait)-free|memory (?:order|model)\w*
      |split[ -]brain|exactly[ -]once|lineari[sz]ab\w+|seriali[sz]ability|write skew|non-?determinis\w+|heisenbug|tla\+?
      |(?:no|zero|without|minimal)[ -](?:any )?downtime|trade-?offs?|threat model\w*|failure modes|active-active
      |(?:can't|cannot|can not|unable to|hard to|no|never) (?:\w+ )?repro\w*|get to the bottom|track (?:it|this) down
      |(?:nobody|no one) (?:\w+ ){0,4}(?:knows?|explain|find|found|understands?|figured?)|should we(?= \w+)|how (?:do|can|would) we
      |(?:best|right) (?:approach|way|strategy|design)|what would it take|design (?:doc|document|proposal)|crdts?|byzantine
    3: >-
      <ask>(?:diagnose|evaluate|assess|choose|decide|recommend|correlate|pin down|establish|study|dig in(?:to)?)
      |intermittent\w*|sporadic\w*|occasional\w*|rarely|every so often|now and then|from time to time
      |(?:once|one|1) (?:\w+ )?in (?:every |a )?(?:\d\w*|ten|fifty|hundred|thousand)|every few (?:hours|days|weeks)
      |times a (?:day|week|month)|(?:after|for) (?:some |several |a few |many )?(?:hours|days|weeks|months|years)|under (?:\w+ )?load
      |only (?:in|on|under|for|with) (?:prod\w*|release|some|certain|one|ci)|corrupt\w*|segfault\w*|sig(?:segv|bus|abrt)|core dumps?
      |use-after-free|undefined behaviou?r|miscompil\w+|kernel panic|memory leak|desync\w*|diverg\w+|starvation|contention
      |priority inversion|metastab\w+|interleav\w+|invariants?|consensus|raft|paxos|quorum|leader election|failover
      |(?:re)?shard\w+|multi-region|write-ahead|crash[ -](?:safe|consisten)\w*|isolation levels?|snapshot isolation|mvcc
      |two-phase|sagas?|event[ -]sourc\w+|eventual\w* consisten\w+|conflict resolution|backpressure|cascading|thundering herd
      |type (?:inference|system|checker)|borrow checker|garbage collector|register alloca\w+|jit|abi|polymorphism|zero-copy
      |query (?:planner|optimi[sz]er)|(?:storage|matching|regex|physics|rules?|sync|query) engine|numerical\w*|hazard pointers?
      |unsound|soundness|proof|provabl\w+|counterexample|hypotheses|monolith\w*|bounded contexts?|from scratch|fundamental\w*
      |(?:across|throughout) (?:the (?:entire|whole|fleet)|our|\d+)|(?:whole|entire) (?:\w+ )?(?:layer|system|platform|stack)
      |(?:all|\d+|four|five|six|several|multiple|many|dozen) (?:our )?(?:(?:micro)?services|machines|teams|regions)
      |wire format|multi-?thread\w*|p99\w*|tail latency|(?:didn't|did not|hasn't|haven't) (?:help|told|work)\w*|already tried
      |inconclusive|ruled out|(?:earlier|previous) (?:fixes|attempts)|what(?:'s| is) (?:going on|happening)|could go wrong
      |(?:looks?|seems?) (?:normal|fine|healthy|correct)|(?:is|it's|actually|really) (?:safe|sound)|near-optimal|np-hard
      |(?:compiler|optimi[sz]ation) pass|ssa|long-term|pros and cons|alternative designs|unpredictabl\w+|fault[ -]toleran\w+
      |high availability|data loss|bit-for-bit|reentran\w+|forward secrecy|side[ -]channel|constant[ -]time|global (?:\w+ )?lock|deep (?:analysis|dive)
    2: >-
      <ask>(?:investigate|analy[sz]e|audit|trace|profile|compare(?! PATH)|consider|justify|restructure|pick|define)
      |(?:figure|work) out|(?:find|explain|determine|understand) (?:out )?why|why(?=[?.])|the (?:real )?(?:cause|reason)(?! QUOTE)
      |architectur(?:e|es|al)|strateg(?:y|ies)|protocol|distributed|concurren\w+|replica(?:s|tion)?|partition\w*|(?:in)?consisten(?:t|cy)
      |guarantee\w*|correctness|semantics|durab\w+|atomic\w*|idempotency|ordering|out of order|throughput|latency|spike|rfc
      |scal(?:ing|ability)|algorithm|incremental\w*|optimi[sz]er|compiler|interpreter|allocator|kernel|solver|unsafe
      |converge\w*|(?:in)?stability|drift\w*|discrepanc\w+|disagree\w*|subtle|sometimes|randomly|hangs?|freezes|stalls?|pauses
      |locks up|collapses|degrad\w+|oom\w*|leak\w*|silently|myster\w+|unexplained|suspects?|collaborat\w+|offline-first
      |multi-(?:tenan\w+|device|currency)|(?:backward|forward)s?[ -]compat\w+|old (?:and new|clients)|cutover|coexist\w*
      |different (?:machines|results?|answers?|platforms)|event loop|epsilon|piece by piece|identical (?:outputs?|results)
      |deterministic\w*|surviv\w+|simulation|mpi|cuda|quadratic|bottlenecks?|preempt\w+|fairness|generics|b-tree|lsm|replay
      |consistent hashing|virtual machine|bytecode|static analysis|heuristics?|attacks?|vulnerabilit\w+|worst[ -]case
      |phased|rollout|rollback|roadmap|milestones?|risks|recommendation|the options|outages?|incident|undocumented|inherited
      |home-grown|hand-rolled|mutex\w*|without (?!changing)\w+ing|data ?cent(?:er|re)s?|assum(?:es|ptions?)|gc|watermarks?
      |(?:\d[\d,]{1,8}|hundreds of|thousands of) (?:call sites|callers|modules|packages|entities|endpoints|templates|tables)
      |\d+ ?(?:tb|pb|million|billion)|\d{2,}m|\d+k[ -]lines?|\d+x|tenfold|millions|billions|all cases|every (?:way|place)|nan|gpus|simd
    1: >-
      production|cluster|nodes?|threads?|locks?|heap|memory|cpu|buffers?|clocks?|timing|transactions?|consumers?|broker
      |regions?|legacy|services|servers|systems?|platforms?|engine|runtime|schedulers?|pipeline|real-time|online|network
      |streaming|events|writes|storage|state|layers?|core|traffic|workload|scale|model|scheme|recovery|ownership|trust\w*
      |safe(?:ly)?|robust|stable|properly|performance|benchmarks?|profiles?|dumps?|constraints|boundaries|everywhere|across
      |though|despite|yet|but|while|never|nothing|nobody|unknown|los(?:e|es|t|s|ing)|approach|evidence|analysis|solution
      |team|years?|decade|evolv\w+|really|actually|deep\w*|flaky|too slow|grows|late|tuning|seeds?|training|direction|how
