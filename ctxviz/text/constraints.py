"""Tell how firmly a sentence binds: an allergy, a ban, a duty or a deadline.

It knows English, Spanish, German, French, Portuguese, Italian, Russian, Japanese and Chinese. No native
speaker has checked the lists. A word of health, duty or prohibition makes a rule. So do two weaker signs
together, such as a denial and the speaker's own person, since people state many rules with no such word.
"""

from ctxviz.text.grammar import any_of
from ctxviz.text.words import lazy

FREE, LIMIT, RULE = range(3)

_HEALTH = (
    r"al+[eé]rg|intol+[eé]ran|ana(?:ph|f)[iy]la|diab[eèé]t|c(?:o?e|œ)l[ií]a[cq]|zöliak"
    r"|gl[uú]ten|glutin|la[ckt]t[oó]s"
    r"|epilep|asthma|\basma\b|vegan|v[eé]g[eé]tari|halal|kosher"
    r"|pregnan|wheelchair|medication"
    r"|embarazada|schwanger|enceinte|grávida|incinta|unverträg"
    r"|аллерг|непереносим"
    r"|диабет|беремен|глютен|лактоз"
    r"|过敏|過敏|アレルギ|妊娠|糖尿"
)
_ENGLISH_RULE = lazy(
    r"(?:^|[,:;] |\b(?:please|and|but|you|we|so|just) )(?:never(?! mind| \w+ed\b)|always|avoid"
    r"|(?:do not|don'?t)"
    r"(?! (?:worry|know|think|need|have|want|care|mind)))\b(?=.*\w)|"
    + any_of(
        r"""must(?!_(?:have_(?:\w+e[dn]|got|had|left)|be_(?:nice|so|the)))(?!'ve) mustn'?t
        should(?:_not|_never|n'?t)
        (?:can'?t|cannot|can_not|don'?t|do_not|won'?t|never)_(?:eat|drink|touch|tolerate|digest|stomach)
        (?:can'?t|cannot)_(?:have|take|be_(?:near|around)) forbid\w* banned prohibited off[_-]limits
        not_(?:allowed|permitted|supposed) under_no on_no_account make_sure remember_(?:that|to|my) rule_is
        (?:has|have|needs?|got)_to_(?:be_\w+|arrive|reach|go_out)(?:_\w+){0,4}_(?:by|before) at_the_latest
        no_later_than (?:makes?|gives?)_(?:me|him|her)_(?:\w+_){0,2}(?:ill|sick|rash|hives|migraines?|swell)
        out_of_the_question no-go steer_clear stay_(?:away|off) non-negotiable whatever_you_do"""
    )
    + r"|\b(?:important|rule):"
)
_OTHER_RULE = lazy(
    any_of(
        r"""prohibid\w+ no_(?:\w+_)?(?:pued\w+|podemos|deb\w+|toler\w+|soport\w+|como|come|tomo|bebo) plazo
        tienen?_que debe\w* a_más_tardar fecha_límite como_muy_tarde sin_falta evit\w+ ningún_concepto
        nada_de verboten untersagt tabu d[aü]rfe?[nst]* m[uü]ss(?:en|t)? vertr[aä]g\w* spätestens \w*frist
        keinesfalls keinen_fall keinen_umständen unbedingt niemals (?:ver)?meide\w* verzicht\w* interdi\w+
        défendu doi(?:s|t|vent) devez faut ne_(?:\w+_)?(?:peu[xt]|pouvons|support\w+|mange\w*|bois|digère)
        au_plus_tard date_limite délai échéance impérati\w+ surtout_pas aucun_cas évit\w+ pas_le_droit
        proibid\w+ não_(?:\w+_)?(?:posso|pode\w*|dev\w+|toler\w+|suport\w+|como|come|bebo) prazo
        t[eê]m_(?:que|de) precisa\w* deve\w* no_máximo mais_tardar sem_falta jeito_nenhum hipótese_alguma
        vietat\w+ proibit\w+
        non_(?:\w+_)?(?:posso|può|possiamo|dev\w+|toller\w+|sopport\w+|mangi\w+|bevo|digerisco) devono
        bisogna entro scadenza al_più_tardi tassativ\w+ assolutamente nessun_(?:caso|motivo) нельзя запре\w+
        противопоказ\w+ не_(?:могу|может|ем|ест|пью|переношу|переносит|позднее|позже) долж[ен]\w+ нужно надо
        необходимо обязательно срок\w* дедлайн коем_случае избега\w+"""
    )
    + "|不要|不能|必须|禁止|千万|务必|记住|截止"
    + "|ないで|られません|られない|[めべ]ません|飲めない|できません|だめ|ダメ|駄目|厳禁"
    + "|いけ(?:ない|ません)|なければ|なくては"
    + "|までに|締め?切|期限|納期|必ず|絶対|控え|避け|苦手|止められ|必要|厳守|無理"
)

# The weaker signs: a denial, the speaker or a request, and a bound in time.
_ENGLISH_SIGNS = (
    r"no(?![,.!]|_(?:thank|problem|idea|worries))(?=_\w) nothing without never can'?t cannot won'?t only",
    r"me my us our (?:i|we)(?!_(?:\w+_)?(?:\w+ed|was|had|saw|think|know|believe|wait)\b) please ever any\w*",
    r"due deadline (?:by|before)_(?:the_)?(?:end|close|noon|then|tomorrow|tonight|next|\w+day|week\w*)",
)
_OTHER_SIGNS = (
    """no(?=_\\w) nunca jamás nada sin ni ningun\\w* nicht nie nichts kein\\w* ohne pas jamais rien sans
    aucun\\w* não jamais sem nem nenhum\\w* non mai niente nulla senza nessun\\w* не нет никогда никак\\w+
    ничего без ни""",
    """yo me mi mis nos soy tengo necesito quiero favor ich mir mich mein\\w* wir uns bitte je j moi mon ma
    mes nous plaît merci veuillez eu meu minha mim sou tenho preciso quero io mio mia ho sono favore serve я
    мне меня мо[йяеи] нам пожалуйста прошу \\w+[йи]те""",
    "antes hasta vor bis avant d'ici até prima fino до к",
)
_UNSPACED_SIGNS = (
    "ません|ない|なし|抜き|[不没别]",
    "私|僕|うち|ください|下さい|お願い|[我请]",
    "まで|以内|中に|之前",
)
_IS_ENGLISH = lazy(
    any_of(
        r"""the is to you and it that for of my with have are be i(?='|_[a-z]+_) this what from please thanks
        help get find need want some\w+"""
    )
)
_RULE_OF_HEALTH = lazy(_HEALTH)
_IN_ENGLISH = [lazy(any_of(words)) for words in _ENGLISH_SIGNS]
_IN_OTHERS = [
    lazy(f"{any_of(words)}|{more}") for words, more in zip(_OTHER_SIGNS, _UNSPACED_SIGNS, strict=True)
]


def binding(sentence: str) -> int:
    """RULE for what must be kept to, LIMIT for what may be such a thing, and else FREE."""
    text = sentence.lower().replace("’", "'")
    if _RULE_OF_HEALTH.search(text) or _ENGLISH_RULE.search(text):
        return RULE
    if text.isascii() and _IS_ENGLISH.search(text):
        denies, personal, timed = (bool(sign.search(text)) for sign in _IN_ENGLISH)
        return RULE if timed and personal else LIMIT if timed or (denies and personal) else FREE
    if _OTHER_RULE.search(text):
        return RULE
    denies, personal, timed = (bool(sign.search(text)) for sign in _IN_OTHERS)
    return RULE if personal and (denies or timed) else LIMIT if denies or personal or timed else FREE
