"""The phrases that signal a correction, a denial, a rule and so on, in English and a little Chinese.

Patterns for the same thing stand together, each under the name of what reads it. They do not all agree.
"""

import re

from ctxviz.text.grammar import any_of

# Corrections, as the record reads them.
_MEANT = r"i meant(?: to say)?|(?:make|change) that(?: to)?"
RECORD_MARKERS = (
    r"(?:oh\b[ ,.!]*+)?(?:(?:actually|no|nope|sorry|oops|wait|correction|my mistake|scratch that"
    rf"|{_MEANT}|i mean|(?:make|change) it(?: to)?)\b[ ,.:!]*+)++"
)
RECORD_TAKES_BACK = re.compile(rf"(?i){RECORD_MARKERS}")
RECORD_REPLACES = re.compile(rf"(?i){_MEANT}|\W+i mean")  # "I mean" alone may only add emphasis
RECORD_PLAIN_NO = re.compile(r"(?i)(?:(?:oh|no|nope)\b[ ,.:!]*)+")  # as a rule, the answer to a question

# Corrections, as the summary reads them.
SUMMARY_CORRECTS = re.compile(
    r"(?i)^(?:no|nope|wait|sorry|oops)\b[,.!:]? ?\w|\b(?:actually|instead|correction|no longer|any ?more"
    r"|i meant?|scratch that|second thoughts?|make (?:it|that)|changed?|moved?|switch(?:ed)?|rescheduled?"
    r"|postponed?|updated?|cancel(?:l?ed)?|(?:is|are) now|my mistake|was wrong)\b|, not \w"
    r"|其实|改|不对|搬|不再|更正"
)

# Corrections, as watched details read them.
WATCH_TAKES_BACK = re.compile(
    r"(?i)\b(?:actually|correction|instead|i meant|my mistake|scratch that|(?:make|change) (?:that|it)"
    r"|rather than)\b|^(?:no|sorry|oops|wait)\b[,:.!]|, not |其实|不对|改[成到为]"
)
# These tell of a change only beside a word of the earlier sentence.
WATCH_TELLS_OF_CHANGE = re.compile(
    r"(?i)\b(?:now|new|changed?|moved?|updated?|rescheduled?|postponed?|switch(?:ed)?|raised?|lower(?:ed)?)\b"
)
WATCH_BEFORE_OLD_VALUE = re.compile(r"(?i)\b(?:not|of|than|from) (?:\w+ )?$")

# Corrections, as the stand-in reads them.
STANDIN_MARKERS = re.compile(
    "(?:"
    + any_of(
        """actually no(?!_(?:one|longer|problem|idea|way|thanks|worries)) nope sorry oops wait correction
        update i_meant? i_was_wrong i_lied my_(?:mistake|bad) scratch_that (?:make|change)_(?:that|it)(?:_to)?
        that_is_(?:wrong|not_right) i_changed_my_mind change_of_plans? on_second_thoughts? in_fact"""
    )
    + r"[\s,:;!.—–-]*+)++",
    re.I,
)
STANDIN_INNER_MARKER = re.compile(
    r", not \w|^not \w+,|\b(?:actually|instead|changed|moved to)\b"
    r"|^(?:it|he|she|i) (?:is|am) .*\bnow\b",
    re.I,
)

# Denials.
SUMMARY_DENIAL = re.compile(r"(?i)\b(?:no|not|never|without|cannot)\b|n['’]t\b|[不没别]")
LESSON_DENIAL = re.compile(r"(?i)\b(?:no|not|never)\b|n['’]t\b")
WATCH_DENIALS = frozenset(("no", "not", "never", "cannot", "without", "nor"))
STANDIN_DENIAL = re.compile(
    any_of(r"not(?!_(?:eat|drink)\b) never no_longer ha(?:ve|s)_no hates? dislikes? detests? loathes? least"),
    re.I,
)

# Rules, needs and decisions.
SUMMARY_VITAL = re.compile(
    r"(?i)allerg|intoleran|anaphyla|diabet|c(?:o?)eliac|pregnan|epilep|asthma|wheelchair|medication"
    r"|(?:^|[,:;] |\b(?:please|and|but|you|we) )(?:never(?! mind)|always|avoid|(?:do not|don['’]?t)"
    r"(?! (?:worry|know|think|need|have|want|care|mind)))\b(?=.*\w)"
    r"|\b(?:must|mustn['’]t|should(?: not| never|n['’]t)|(?:can['’]?t|cannot) (?:eat|drink|have)|forbidden"
    r"|not allowed|under no|make sure|remember (?:that|to|my)|important:|rule(?::| is))"
    r"|过敏|過敏|不要|不能|必须|禁止|千万|务必|记住|アレルギー"
)
SUMMARY_PERSONAL = re.compile(
    r"(?i)\b(?:i|we) (?:\w+ )?(?:prefer|can['’]?t stand)\b|\b(?:deadline|budget|password|decided|agreed)\b"
    r"|预算|截止|决定|密码"
)
SUMMARY_DECIDED = re.compile(
    r"(?i)\b(?:let['’]s (?:use|go with)|go(?:ing)? with|(?:we|i)(?:['’]ll| will) (?:use|take)|chose|decision"
    r"|settled on|at (?:most|least)|no (?:more|later) than|only|the (?:cause|fix) (?:is|was))\b"
    r"|选择|最多|至少"
)
WATCH_CONSTRAINT = re.compile(
    r"(?i)\b(?:allergic to|must(?: not|n['’]t)?|never|always"
    r"|(?:can ?not|can['’]t) (?:eat|have|use|do|go|exceed)"
    r"|(?<!\bi )(?<!\bwe )(?<!\byou )(?<!\bthey )(?:do not|don['’]t)"
    r"|no (?:more|later|less) than|at (?:most|least)|avoid)"
    r"(?: (?!(?:and|but|or|so|because|if|when|unless|since|which|as)\b)"
    r"(?:[^\s,;:!?()]|[,:](?=\d)){1,40}){1,6}"
)
WATCH_PERSONAL = re.compile(r"(?i)\b(?:i|my|we|our|please|(?:can|could|will|would) you)\b|我")
STANDIN_AVOIDED = re.compile(
    r"(?:allergic to|intolerant to|allerg(?:y|ies)(?: is| are| to)"
    r"|not (?:eat|have|drink|stand|like)|avoid|hate|dislike) (.+)"
    r"|\b(\w+) (?:allergy|intolerance|intolerant)",
    re.I,
)
STANDIN_FREE_OF = re.compile(
    r"\b(?:without|no|free of|free from) (?:any )?\w+(?: or \w+)?|\b\w+[- ]free\b", re.I
)

# An opening word that points to the sentence before.
SUMMARY_PRONOUN = re.compile(r"(?:It|Its|They|That|This|These|Those|Both|Each|He|She)\b")
STANDIN_PRONOUN = re.compile(r"(?:he|she|they|it|his|her|their|its)\b", re.I)
STANDIN_DOCUMENT_PRONOUN = re.compile(r"(?:it|they|each|both|he|she|its|their)\b", re.I)

# Whether a thing is only wished for, was once so, has ended, or is one of several.
WISH = re.compile(r"\b(?:wants?|wanted|hop(?:e|es|ing)|would|might|plan(?:s|ning)?|dreams?)\b", re.I)
PAST = re.compile(r"\b(?:used? to|previous(?:ly)?|my old|former|(?:worked|lived)(?= ))\b", re.I)
ENDED = re.compile(
    r"\b(?:died|dead|passed away|ran away|gave (?:\w+ ){0,2}(?:away|up)|sold|lost|stolen|quit|stopped"
    r"|cancell?ed|divorced|broke up)\b",
    re.I,
)
ADDS = re.compile(r"\b(?:also|too|as well)\b", re.I)

# How a tool's work turned out.
OUTCOME = re.compile(
    r"(?i)error|exception|\b(?:fail(?:s|ed|ure)?|fatal|denied|refused|not found|timed out|warning|passed"
    r"|succe(?:ss|eded)|total|must|never|do not)\b|错误|失败|成功"
)

# Words that ask for an answer without saying what about.
REQUEST = re.compile(r"(?i)\b(?:(?:tell|remind|show|give|let) (?:me|us)(?: know)?|you (?:know|remember))\b")
