"""Why a request failed, from a provider's status and words. Only for text known to be an error record.

A 403 is a failed sign-in only if the server blames a key, a token or a login: block pages and proxies send it too.
"""

import re

from converters.agents.records import Reason

_STATUS = re.compile(
    r"(?:^|(?:error|failed):? \(?|http |status(?: code)?:? |code\"?: ?)([45]\d\d)\b", re.IGNORECASE
)
_PERIOD = (
    r"(?:hour(?:ly)?|daily|weekly|monthly|day|week|month|session|plan|spend(?:ing)?|billing(?: hard)?|credit)"
)
# Words that can only mean that an allowance is used up. Plans send them with 400, 401, 403, 429 and 500.
_USED_UP = (
    rf"usage[ _]?limit|{_PERIOD}\)?[ _-](?:(?:usage|token|cost|request|rate)[ _])?(?:limit|quota|cap)(?![a-z])"
    r"|quota (?:will (?:be )?)?(?:reset|refresh)|quota[ _](?:(?:is|has been) )?(?:exhausted|used up|depleted)"
    r"|insufficient[ _](?:\w+ )?(?:quota|credits?|balance|funds)|(?:out of|no|more) (?:extra usage|credits|funds|quota)"
    r"|credit balance|credits (?:have been |are )?(?:exhausted|depleted)|usage exceeded|exhausted your"
    r"|balance (?:is )?(?:insufficient|too low|exhausted|depleted)|budget (?:has been )?exceeded|key limit exceeded"
    r"|used all (?:\w+ )?credits"
    r"|(?:使用|用量|利用|使用量)の?(?:上限|限制|制限)|[额額]度(?:不足|已?用[尽完盡]|已?耗[尽盡])|[余餘][额額]不足|限[额額]|配额|欠费"
    r"|사용량? ?한도|лимит использования|недостаточно средств|l[ií]mite de uso|limite d.utilisation|nutzungslimit"
)
_NOT_USED_UP = r"not your usage limit|model_capacity_exhausted"
_BUSY = (
    rf"{_NOT_USED_UP}|overloaded|at capacity|high demand|concurren(t|cy)[ \w]{{0,20}} limit"
    r"|too many (concurrent|requests at the moment)|并发|访问量过大|负载已饱和"
)
_CREDENTIAL = (
    r"token|(?:\b|api.?)key\b|credential|scope|authenticat|unauthori[sz]ed|(?:log(?:ged)?|sign(?:ed)?) in\b"
    r"|(?<!/)\blogin\b|quota project|令牌|密钥|身份验证"
)
# A block page, a place, a network, or a model that the account may not use.
_BARRIER = (
    r"<!doctype|<html|cloudflare|firewall|\bproxy\b|allow.?list|\bip\b|country|region|\blocation|\bmodels?\b"
    r"|地区|模型"
)
_WORDINGS: tuple[tuple[Reason, str], ...] = (
    (
        "context-overflow",
        (
            r"context[ _](length|window|limit|size)|(prompt|conversation|input)( is)? too long|prompt_too_long"
            r"|maximum number of (input )?tokens|context is too large|model token limit|maximum prompt length"
            r"|prompt exceeds max length|max_model_len|range of input length|上下文长度|超过最大长度"
        ),
    ),
    ("overloaded", _BUSY),
    (
        "usage-limit",
        (
            r"(?<!disk )quota(?![ _]project)|limit (reached(?! for req)|exhausted)|(hit|reached) your .{0,30}limit"
            r"|resource_exhausted|payment required"
        ),
    ),
    (
        "auth",
        (
            r"unauthori[sz]ed|authentication|not logged in|(invalid|incorrect) (x-)?api[ -]key|api key not valid"
            r"|token (has )?expired|令牌已过期|身份验证失败"
        ),
    ),
)
_PASSING = (
    r"(?i)connect|network|timed? ?out|stream|socket|fetch failed|terminated|server error|empty|\b5\d\d\b"
)
_BY_STATUS: dict[int, Reason] = {
    401: "auth",
    402: "usage-limit",
    403: "auth",
    413: "context-overflow",
    429: "usage-limit",
    **dict.fromkeys((500, 502, 503, 504, 529), "overloaded"),
}


def may_pass(reason: str, message: str) -> bool:
    """Whether the very same request may succeed later."""
    return reason == "overloaded" or (reason == "api-error" and bool(re.search(_PASSING, message[:4000])))


def is_used_up(message: str) -> bool:
    """Whether it says in plain words that an allowance is spent."""
    said = re.search(_USED_UP, message[:4000], re.IGNORECASE)
    return bool(said) and not re.search(_NOT_USED_UP, message[:4000], re.IGNORECASE)


def reason_for(message: str, status: int | None = None, coded: Reason | None = None) -> Reason:
    """`coded` is what the agent's own error code stands for. Plain words outrank it where agents code amiss."""
    message = message[:4000]
    if is_used_up(message):
        return "usage-limit"
    if coded == "usage-limit":  # so is any 429, even from a provider that is merely busy
        return "overloaded" if re.search(_BUSY, message, re.IGNORECASE) else coded
    if status is None and (match := _STATUS.search(message)):
        status = int(match[1])
    reason = coded or _uncoded(message, status)
    if reason == "auth" and status in (403, 407) and not _blames_sign_in(message, status):
        return "api-error"
    return reason


def _blames_sign_in(message: str, status: int) -> bool:
    """Whether the server does. Before its status an agent may put a guess of its own, and after it a URL."""
    said = re.sub(r"https?://\S+", "", message.split(str(status), 1)[-1]).lower()
    plainly = re.search("invalid|expired|revoked", said) and "<" not in said
    return bool(re.search(_CREDENTIAL, said) and (plainly or not re.search(_BARRIER, said)))


def _uncoded(message: str, status: int | None) -> Reason:
    for reason, wording in _WORDINGS:
        if re.search(wording, message, re.IGNORECASE):
            return reason
    if status in _BY_STATUS:
        return _BY_STATUS[status]
    return "usage-limit" if re.search("rate[ _]?limit", message, re.IGNORECASE) else "api-error"
