"""The phrases that signal a correction, a denial, a wish and so on, in English and a little Chinese."""

import re

from ctxviz.text.grammar import AUXILIARY, VERB, any_of
from ctxviz.text.words import lazy


def _any(words: str, *more: str) -> re.Pattern[str]:
    return lazy("|".join([any_of(words), *more]), re.I)


# Signs of a correction, the plainest first. They are read after `spell_out`.
MEANT = _any(
    r"""meant(?!_to_(?!say|type|write|put)) (?:fix|correct|amend)_that should_say
    mistakes?(?!_(?:was|is|once|of)) mistaken typos?
    mis(?:typed?|spoke|read|remember\w*|spel\w+|heard|counted) auto-?correct\w* correction
    my_(?:bad|error|fault) (?:scratch|strike|scrap|ignore|forget|cancel)_(?:that|what) disregard i_lied?
    stand_corrected or_rather (?:finger|thumb)s?_slipped slip_of to_be_(?:precise|exact) transposed
    mix(?:ed)?[_-](?:\w+_){0,3}up muddled fat_finger\w* take_that_back
    should_(?:have_(?:been|said|typed|written|put|read)|read)
    (?<!thing_)(?<!not_)(?<!went_)wrong incorrect (?:is|was)_not_right""",
    r"\w\*(?!\S)|^\w+\*+$|(?<![^ ])\*\w[^*]*$|\W i mean\b|^i mean \w+(?: \w+)?(?:[,.!]|$)|不对|更正",
)
MISTAKEN = _any(
    r"(?:make|change)_(?:that|it)(?!_(?:to_the|on_time|home|happen|through|work|count|better|sound))",
    any_of("second_thoughts? my_mind silly_me change_of_plans?"),
    MEANT.pattern,
    "改[成到为]",
)
REPLACES = _any(r"instead(?!_of_\w+ing) after_all turns_out better rather switch\w* traded swap\w* chang\w+")
CHANGED = _any(
    r"""now new mov(?:e|ed|ing) updated? reschedul\w+ postponed? delayed amend\w* pushed push bump\w*
    shift(?:ed)? raised? doubled halved tripled extended fell_through (?:go|going)_with_that
    (?:brought|bring|put)_(?:\w+_){0,2}(?:forward|back|up|down)
    re(?:named|booked|issued|numbered|assigned|placed?|set|vised|duced) (?:in|de)creased? upped
    (?:gone|went|is|are)_(?:up|down) (?:dropped|cut|stretch|extended)_(?:\w+_){0,3}to lowered no_longer
    any_?more these_days nowadays from_now_on this_(?:year|term|time) different relocat\w+ got_rid
    the_(?:right|correct|current|real|valid)_one joined (?:gone|went)_over
    (?:\w+ed|took|put|set|cut)_(?:my|our|the|it)_(?:\w+_){0,2}to(?=_\W?\d) should_be
    let's_(?:say|do|go|make)""",
    REPLACES.pattern,
    "其实|搬",
)
_HESITATES = r"""actually sorry apologies wait(?!_(?:till|until|for)) oops whoops woops oop ugh argh er+m?
    doh hang_on hold_on i_mean
    in_fact (?:just|double)[_-]checked never_?mind nvm sry soz pardon
    technically strictly really(?=\W*$) (?<=is_)really spel(?:led|t|ls?_it)
    on_reflection (?:of|old)_habits? come_to_think duh more_like ^well(?=,) (?<=,_)even(?=\W*$)
    with_an?_[b-z](?![\w-])
    hm+(?=,?_(?:no|let))"""
HESITATES = _any(_HESITATES)
NO = lazy(r"(?i)(?:^|\| )(?:lol )?(?:no|nope|nah)\b(?! (?:one|longer|problem|idea|way|thanks|worries))")
MARKERS = lazy(
    "(?:"
    + any_of(
        rf"""{_HESITATES} no(?=\W*$|[,.!:]|_(?:i|it|my|wait|sorry|actually)\b) nope correction update i_meant
        i_was_wrong my_(?:mistake|bad) scratch_that change_of_plans? on_second_thoughts? turns_out
        (?:\w+_)?(?:news|update|heads[_-]up)(?=[,:!]) one_(?:more_|other_)?thing(?=[,:])"""
    )
    + r"[\s,:;!.—–-]*+|其实|对了|现在)++",
    re.I,
)
REPAIR_WITHIN = lazy(
    r"(?i)(?:[,.…]++| ?[-–—])? \(?(?=(?:no,? wait|wait,? no|sorry|oops|i meant?|or rather|actually,? no"
    r"|(?:scratch|make) that)\b)"
    r"|(?:[,.…]++| ?[-–—]) (?=(?:well|no|er+m?|um+|wait|correction)[,:]|actually \w)"
)
# Someone else makes the change: "the airline rebooked me for Friday".
REASSIGNS = lazy(
    r"(?i)^(?:[\w']+ ){0,4}?(?:(?:re(?:schedul|book|assign|seat|locat)|mov|chang|switch|bump|push|shift"
    r"|upgrad|transferr)ed (?:me|us|it)(?: back| forward| up| over)? (?=(?:to|for|onto) )"
    r"|put (?:me|us) (?=(?:in|on|at) )|(?:has|have|got) (?:me|us|it) (?:down|booked) (?=(?:for|as|at) ))"
)
ACTS_ON = lazy(r"(?i)\b(?:\w+ed|put|(?:re)?set|cut|brought) (?:my|our|the) ((?:[\w-]+ ){1,4}?)to #")
# A phrase that does nothing but give a value, here a row of #. The group is the thing that has it.
_IS = r"(?:is|are|will be|should be|becomes|reads)(?: (?:now|actually|really|in fact))?"
EQUATES = lazy(
    rf"(?i)(?:(?:(?:.* )?(?:the|my|our) |(?!(?:it|that|mine|the|my|our) )(?=(?:\w+ ){{1,3}}is ))"
    r"((?:[\w-]+ ){1,4}?)"
    rf"(?:on (?:it|there) )?{_IS} |(?:it|that|mine) {_IS} |use |try )?"
    r"(?:(?:at|on|in|to|the|number) )*#+(?: (?:dollars|euros|pounds))?"
    r"(?: is (?:the )?(?:right|correct|one|max|limit)(?: one)?| now| (?:from|as of) \w+(?: \w+)?(?<![#\d]))?$"
)
PLACES_SPEAKER = lazy(r"(?i)(?:and )?(?:i am|we are) (?:actually |now )?(?:at|on|in) (?:number )?#+$")
SHOWS = lazy(r"(?i)^(?:the|my) (?:\w+ ){1,2}?(?:now|actually) (?:shows|says|reads|lists) ")
LOCATES = _any("in inside by near at with behind beside under from next_to")
SOMEBODY = _any("someone somebody people everyone everybody")
HERE = _any("here(?!'s|_is) outside")
GOES_ON = lazy(r"(?i)(?:and|or(?! (?:rather|no|wait|actually)\b)) (?!(?:it|that|i|we|the|my)\b)")
GREETS = lazy(
    r"(?i)(?:(?:hi|hey|hello|thanks|thank you|cheers|bye|wow|yay|yep|yup|yeah|sure|congrats)\W*)+(?:\w+\W*)?"
)
JUDGES = lazy(r"(?i)\b(?:great|good|fine|cool|bad|nice|lovely|awful|terrible|real|very|such an?|quite an?) $")
TITLE = lazy(r"(?:Dr|Mrs?|Ms|Prof|St)\.?")

# Words that a correction may use, whatever it is about.
IDLE_WORDS = """actually sorry apologies wait oops whoops oop ugh argh er erm um uh hmm ah oh doh hang hold
    mean meant fact nope nah yes yeah ok okay well thanks lol haha sry soz nvm never mind bad mistake typo
    wrong right correct correction real really scratch strike scrap make change instead rather better best
    new move update reschedule postpone push bump shift raise lower bring put forward back rename rebook
    reassign replace reset revise reduce increase decrease switch swap go going get give say tell type write
    think guess believe suppose see look check read let us want need like prefer use take try set work suit
    number name call spell date day time one code total earlier ago already still even anyway though turns
    exactly apparently obviously course problem good great fine cool sure enough nothing thing way longer
    anymore kidding joking true plan second thought autocorrect ignore forget come lets
    last week definitely pardon error
    technically strictly fix stretch extend drop cut upped duh precise exact disregard different finally
    nowadays relocate realise realize remember double recount count reread confirm official apology honest
    amend alteration closer nearer figure reflection night morning evening fit"""
EMPHASIS = "longer anymore really actually fact"

# The shape of a correction.
PHRASE_END = lazy(
    r"(?i)[,;:] |[，；()]|\.{2,}|…| [-–—] |—|(?<=^\d\d)\. "
    r"| (?:but|so|because|since|and(?= (?:it|i|we|the|my)\b)) "
    r"|(?<!\b(?:is|do|am))(?<!\b(?:can|are|was|did|has))(?<!will)(?<!does)(?<!have)"
    r" (?=(?:not|instead of|rather than) )"
    r"| (?=its \S+$|with an? [a-z]\b)|(?<!\bi)(?<!\bit) (?:says|said|tells me|told me|reminded me)(?: that)? "
    r"| and (?=(?:bought|got|joined|went|gone|took|started|switched|moved)\b)"
    r"|(?<!year)(?<!time)(?<!wish)(?<!if)(?<!\bto)(?<!might)(?<!may)(?<!could)(?<!not)"
    r"(?<!nobody)(?<!no one)"
    r" (?=(?:it|that) (?:is|was|should)\b|make (?:it|that)\b|i meant?\b"
    r"|(?:moved|changed|pushed|switched|rescheduled|bumped|rebooked|gave|put) (?:it|me|us|the|my|our)\b)"
)
REJECTS = _any(
    """not never instead_of rather_than no_longer no_good wrong forget ignore scrap cancel cancell?ed sold
    left quit closed retired expired resigned died gone_off (?:is|was)_(?:taken|full|overbooked|unavailable)
    got_rid by_(?:mistake|accident) wrongly mistakenly"""
)
STANDS = _any(
    r"""still(?!_not) stays? remains? unchanged as_planned as_before same_as no_change was_right said_no
    but_it_is_not\W*(?:$|\|) which_is_wrong keeps?_thinking
    (?:clock|watch|forecast)_says
    (?:his|her|their)_(?:mistake|error|fault|typo) (?:he|she|they)_(?:\w+_){1,2}wrong
    not_(?:been_)?(?:chang|mov|switch)\w+ (?:says|shows)_\S+_because
    should_have_(?!been|said|typed|written|put|read)\w+
    (?:keep|leave|keeping|leaving)_(?:it|that|the) stick(?:ing)?_(?:with|to)
    (?:he|she|they)_(?:is|are|was|were)_wrong but_(?:\w+_){0,2}(?:did_not|will_not|refused|declined)"""
)
UNREAL = _any(
    r"""if(?!_(?:you|that|possible|(?:i_am|we_are)_(?:being_)?honest))
    wish would_have suppose imagine almost nearly might maybe thinks keeps whether
    (?:thought|thinking)_(?:about|of)(?!_(?:it|that)\b) considered"""
)
ATTEMPTS = _any(
    r"""(?:tried|trying|offered|hoping|hoped|wanted|wants|love|refused|threaten\w+)_to(?!_(?:say|type|write))
    asked_(?:\w+_)?(?:to|for|if) hope hopefully nobody no_one (?:will|would)_probably
    (?:plan|planning|aim|aiming|(?:goal|aim|dream)_is)_to want_to_(?:get|bring) could_\w+_(?:the|my|our)"""
)
# "I live" and "I have" tell how things stand, where "I want" and "I booked" tell a choice.
LASTING_FACT = lazy(
    r"(?i)(?:i|we|(?:my|our) \w+) (live|work|study|teach|drive|own|play|speak|was born|(?:am|is|are) from"
    r"|can not|am(?= \d)|have(?! (?:to|booked|\w+ed)\b))s? "
)
OWN_DOING = lazy(
    r"(?i)\b(?:i|we|she|he|they) (?:\w+ly )?(?:would )?(want|need|like|love|prefer|use|work|live|call|see)s? "
)
WHEREABOUTS = lazy(r"(?i)\b(?:i am|(?:we|they) are|s?he is) (?:\w+ )?(?:in|at|from) (?:the )?$")
FOR_A_WHILE = _any(
    r"""today tonight this_(?:week|weekend|month|morning|afternoon|evening) right_now at_the_moment until till
    for_(?:the|a|a_few|\w+)_(?:day|night|week|weekend|month)s? on_(?:holiday|vacation|business) visiting"""
)
BYGONE = _any(
    """was were used_to old previous last_(?:year|time|month) ago said i_(?:say|type|write) typed wrote gave
    told"""
)
PROPOSES = lazy(r"(?i)(?:(?:can|could|shall|would) (?:we|you|i)|how about|make)\b")
POINTS_BACK = _any(
    r"""(?:it|that|he|she|they|which)_(?:is|are|was|should|will|has) name_is
    (?:right|real|correct|new|current|valid)_one_is"""
)
BRINGS_UP = lazy(
    r"(?i)\b(?:(?:have|is|got|booked|bought) an?|as for|about (?:the|my))\b"
    rf"|(?:^|\| )(?:and )?(?:the|my|our) (?!bad|mistake|\d)(?:\w+ ){{0,2}}\w+(?:\?| {VERB})"
)
NO_VALUE = _any("today tonight yesterday")
MAIN_VERB = lazy(rf"(?i)^(?:i|we) (?:\w+ly )?\w+|{VERB}")
LINKING = _any("called named allergic like prefer want need please live work born based staying")
NAMING = lazy(r"(?i)\b(?:name is|called|named|call me) $")
RENAMING = _any(r"renamed? changed? name")
OWN_NAME = lazy(r"(?i)my name |i am \w+$|call me ")
BEFORE_PLACE = lazy(r"(?i)\b(?:in|at|to|from) $")
BEFORE_HOUR = lazy(r"(?i)\b(?:at|by|until|till|for|from|is|around) $")
SHADE = _any("dark light pale bright")
OWNED = lazy(r"(?i)\b(?!let's)(\w+)'s\b")
MY_OWN = lazy(r"(?i)\bmy (name|number|code|date)\b")
THIRD_PERSON = _any("he she his her hers him their theirs yours")
SPEAKER = lazy(r"(?i)(?:\w+ )?(?:i|we) (?!mean|said|think|should|typed|wrote)|mine\b")
THING = lazy(
    rf"(?i)\b(?:the|my|our|your) ((?:[\w'-]+ ){{1,4}}?)(?:{VERB}|{AUXILIARY}|(?:\w+(?:ed|s)|wrote|put|got) )"
)
BARE_THING = lazy(
    r"(?i)((?:[a-z]+ ){1,2})(?:is|are|starts|begins|leaves|departs|ends|opens|closes|costs"
    r"|moved|changed|went|rose|fell) "
)
IS_SET_FOR = lazy(r"(?i)\b(?:is|are) (?:booked |set )?(?:at|on|for) (?:the )?$")
HEAD_OF = lazy(
    r"(?i)(?!(?:i|we|it|they|he|she) )(?:the |my )?"
    r"((?:\w+(?<!ed) ){1,2})(?:of|on|for|in|at) (?:the|my|our) [a-z]"
)
BEFORE_VERB = lazy(r"(?i)\b(?:would|will|can|could|must|should|do|does|did)(?: not)? $")
REMARKS = lazy(
    r"(?i) (?:is|are|was|were|has|have) "
    r"(?!(?:now |actually |really )?(?:it|what i \w+$|home|my|our|his|her|right|correct|better"
    r"|the (?:\w+ )?(?:one|name|spelling))\b)"
)
PART_OR_EXCESS = lazy(r"(?i)(?: [a-z]+)? (?:of (?:the|my|our) |(?:is|are|was|would be) (?:far |way )?too )")
OTHER_DEED = lazy(r"(?i)\b(?:forgot|failed|meant|went|had) to (?!say|type|write|put|be\b)[a-z]")
GIVES_AGE = lazy(r"(?i)i am (?:actually |now |really )?#+(?: years old)?(?: now)?$")
ONSET = lazy(r"(?i) (?:starts|begins|leaves|departs|kicks off)(?= (?:at|on) )")
COUNTED = lazy(r" (?:[a-z]{2,}s|people|person)\b(?<! was)(?<! has)")
UNIT = lazy(r" [a-z]+(?: us)?")
HEADS = _any("people persons guests adults of_us table party seats")
IS_OR_HAS = _any("is are am has have")
DESCRIBES = lazy(r"(?i)(?:my|our) ")
WITHDRAWS = _any(r"not(?!_(?:eat|drink|wait)\b) never no_longer sold quit stopped gave_up cancell?ed")
PERSISTS = _any("(?:not|never)_(?:quit|stop|give_up|think_so)")
SAME_SHAPE = {"amount": "number", "day": "date", "weekday": "date", "month": "date"}

# Denials.
SUMMARY_DENIAL = lazy(r"(?i)\b(?:no|not|never|without|cannot)\b|n['’]t\b|[不没别]")
WATCH_DENIALS = frozenset(("no", "not", "never", "cannot", "without", "nor", "nobody", "neither"))
STANDIN_DENIAL = lazy(
    any_of(r"not(?!_(?:eat|drink)\b) never no_longer ha(?:ve|s)_no hates? dislikes? detests? loathes? least"),
    re.I,
)

# Rules, needs and decisions.
SUMMARY_PERSONAL = lazy(
    r"(?i)\b(?:i|we) (?:\w+ )?(?:prefer|can['’]?t stand)\b|\b(?:deadline|budget|password|decided|agreed)\b"
    r"|预算|截止|决定|密码"
)
SUMMARY_DECIDED = lazy(
    r"(?i)\b(?:let['’]s (?:use|go with)|go(?:ing)? with|(?:we|i)(?:['’]ll| will) (?:use|take)|chose|decision"
    r"|settled on|at (?:most|least)|no (?:more|later) than|only|the (?:cause|fix) (?:is|was))\b"
    r"|选择|最多|至少"
)
WATCH_CONSTRAINT = lazy(
    r"(?i)\b(?:allergic to|must(?: not|n['’]t)?|never|always"
    r"|(?:can ?not|can['’]t) (?:eat|have|use|do|go|exceed)"
    r"|(?<!\bi )(?<!\bwe )(?<!\byou )(?<!\bthey )(?:do not|don['’]t)"
    r"|no (?:more|later|less) than|at (?:most|least)|avoid)"
    r"(?: (?!(?:and|but|or|so|because|if|when|unless|since|which|as)\b)"
    r"(?:[^\s,;:!?()]|[,:](?=\d)){1,40}){1,6}"
)
WATCH_PERSONAL = lazy(r"(?i)\b(?:i|my|we|our|please|(?:can|could|will|would) you)\b|我")
STANDIN_AVOIDED = lazy(
    r"(?:allergic to|intolerant to|allerg(?:y|ies)(?: is| are| to)"
    r"|not (?:eat|have|drink|stand|like)|avoid|hate|dislike) (.+)"
    r"|\b(\w+) (?:allergy|intolerance|intolerant)",
    re.I,
)
STANDIN_FREE_OF = lazy(r"\b(?:without|no|free of|free from) (?:any )?\w+(?: or \w+)?|\b\w+[- ]free\b", re.I)

# An opening word that points to the sentence before.
SUMMARY_PRONOUN = lazy(r"(?:It|Its|They|That|This|These|Those|Both|Each|He|She)\b")
STANDIN_PRONOUN = lazy(r"(?:he|she|they|it|his|her|their|its)\b", re.I)
STANDIN_DOCUMENT_PRONOUN = lazy(r"(?:it|they|each|both|he|she|its|their)\b", re.I)

# Whether a thing is only wished for, was once so, has ended, or is one of several.
WISH = lazy(r"\b(?:wants?|wanted|hop(?:e|es|ing)|would|might|plan(?:s|ning)?|dreams?)\b", re.I)
PAST = lazy(r"\b(?:used? to|previous(?:ly)?|my old|former|(?:worked|lived)(?= ))\b", re.I)
ENDED = lazy(
    r"\b(?:died|dead|passed away|ran away|gave (?:\w+ ){0,2}(?:away|up)|sold|lost|stolen|quit|stopped"
    r"|cancell?ed|divorced|broke up)\b",
    re.I,
)
ADDS = _any(
    r"also too(?!_[a-z]) either(?=\W*(?:$|\|)) as_well another plus already next_door",
    any_of("(?:the|my|our|a)_(?:other|second(?=_\\w)|spare|backup)"),
)

# How a tool's work turned out.
OUTCOME = lazy(
    r"(?i)error|exception|\b(?:fail(?:s|ed|ure)?|fatal|denied|refused|not found|timed out|warning|passed"
    r"|succe(?:ss|eded)|total|must|never|do not)\b|错误|失败|成功"
)

# Words that ask for an answer without saying what about.
REQUEST = lazy(r"(?i)\b(?:(?:tell|remind|show|give|let) (?:me|us)(?: know)?|you (?:know|remember))\b")
