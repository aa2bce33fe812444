from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from converters.agents.kit.causes import reason_for
from converters.agents.kit.resets import reset_time

AT = datetime.fromisoformat("2026-12-30T13:00Z").timestamp()  # a Wednesday; the tests' own zone is UTC


@pytest.mark.parametrize(
    ("words", "moment"),
    [
        ("Claude AI usage limit reached|1798650000", "2026-12-30T17:00Z"),
        ("Your limit will reset at 10am (America/Lima).", "2026-12-30T15:00Z"),
        ("5-hour limit reached ∙ resets 5pm", "2026-12-30T17:00Z"),
        ("5-hour limit reached ∙ resets 2am", "2026-12-30T18:00Z"),
        ("Limit reached ∙ resets 2am", "2026-12-31T02:00Z"),
        (
            "Usage limit reached for 5 hour. Your limit will reset at 2026-12-30 23:05:44",
            "2026-12-30T15:05:44Z",
        ),
        (
            "Usage limit reached for 5 hour. Your limit will reset at 2026-12-30 15:05:44",
            "2026-12-30T15:05:44Z",
        ),
        ("Weekly/Monthly Limit Exhausted. Your limit will reset at 2027-01-03 10:00:00", "2027-01-03T02:00Z"),
        ("已达到 5 小时的使用上限。您的限额将在 2026-12-30 23:05:44 重置。", "2026-12-30T15:05:44Z"),
        ("额度已用完,将于2027年1月2日 08:00 恢复", "2027-01-02T00:00Z"),
        ("额度已用完,请 2 小时 5 分钟后重试", "2026-12-30T15:05Z"),
        (
            "The 5-hour usage quota is spent. It will reset at 2026-12-30 23:00:00 +0800 CST.",
            "2026-12-30T15:00Z",
        ),
        ("You will regain access on 2027-01-01 at 00:00 UTC.", "2027-01-01T00:00Z"),
        ("resets 11pm JST", "2026-12-30T14:00Z"),
        ("resets 8pm (UTC+05:30)", "2026-12-30T14:30Z"),
        ("Your quota refreshes in 1 week", "2027-01-06T13:00Z"),
        ('{"quotaResetTimeStamp": "2026-12-30T16:42:18Z"}', "2026-12-30T16:42:18Z"),
        ('{"X-RateLimit-Reset":"1798650000000"}', "2026-12-30T17:00Z"),
        ('{"retryDelay": "90.5s"}', "2026-12-30T13:01:30Z"),
        ("resets 12pm (America/Chicago)", "2026-12-30T18:00Z"),
        ("resets 2:10pm (Asia/Calcutta)", "2026-12-31T08:40Z"),
        ("Weekly limit reached ∙ resets Jan 2, 3pm", "2027-01-02T15:00Z"),
        ("resets Dec 31, 3:53am (Europe/Paris)", "2026-12-31T02:53Z"),
        ("resets Jan 3 at 4pm", "2027-01-03T16:00Z"),
        ("resets Mon 12:00am", "2027-01-04T00:00Z"),
        ("or try again at 2:57 PM.", "2026-12-30T14:57Z"),
        ("Try again at Jan 28th, 2027 10:03 PM.", "2027-01-28T22:03Z"),
        ("Try again in 2 hours 5 minutes", "2026-12-30T15:05Z"),
        ("try again in 1 day, 2 hours and 1 minute.", "2026-12-31T15:01Z"),
        ("Your quota will reset after 8h44m7s.", "2026-12-30T21:44:07Z"),
        ("Resets in 2h30m0s.", "2026-12-30T15:30Z"),
        ("Access resets at 11:15 AM PST.", "2026-12-30T19:15Z"),
        ("Access resets at 9:00 PM GMT+5:30", "2026-12-30T15:30Z"),
        ("Try again in ~42 min.", "2026-12-30T13:42Z"),
        ("wait for your limit to reset in under a minute", "2026-12-30T13:01Z"),
        ("wait for your limit to reset on January 4, 2027 at 2:00 AM", "2027-01-04T02:00Z"),
        ("will reset at 2026-12-31T00:00:00+08:00", "2026-12-30T16:00Z"),
        ('{"type":"usage_limit_reached","resets_at":1798650000}', "2026-12-30T17:00Z"),
        ('{"resets_in_seconds": 90}', "2026-12-30T13:01:30Z"),
        ("Please wait 1 hour 5 minutes before trying again.", "2026-12-30T14:05Z"),
        ("Wait for at least 30s.", "2026-12-30T13:00:30Z"),
        ("Please wait an hour.", "2026-12-30T14:00Z"),
        ("Please wait until 5pm.", "2026-12-30T17:00Z"),
        ("请等待 30 秒", "2026-12-30T13:00:30Z"),
        ("Wait 5 seconds, or for the reset at 5pm.", "2026-12-30T17:00Z"),
        ("Your plan is valid until Jan 28, 2027", None),
        ("Please wait a moment, and wait as long again.", None),
        ("Retried 5 times (total retry wait time: 90.9 seconds)", None),
        ("try again later", None),
        ("resets Feb 31, 3pm", None),
        ("resets 3pm (Nowhere/Land)", None),
        ("resets 3pm (../../etc/passwd)", "2026-12-30T15:00Z"),
    ],
)
def test_each_wording_gives_its_moment(words, moment):
    assert reset_time(words, AT) == (moment and datetime.fromisoformat(moment).timestamp())


PIECES = [
    "resets ",
    "try again ",
    "in ",
    "at ",
    "Jan ",
    "Mon ",
    "99",
    "0",
    "12",
    ":",
    "pm",
    "h",
    " (",
    "a/b",
    ")",
    "+",
    "-",
]


@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join), st.floats(1, 3.25e10))
def test_no_wording_makes_the_parser_fail(words, at):
    found = reset_time("resets " + words, at)
    assert found is None or found > 0


@pytest.mark.parametrize(
    ("words", "status", "reason"),
    [
        ('429: {"code":"insufficient_quota"}', None, "usage-limit"),
        ("HTTP 503: try later", None, "overloaded"),
        ("context_length_exceeded", 400, "context-overflow"),
        ("You've reached your weekly (7-day) usage limit.", 403, "usage-limit"),
        ("Insufficient balance. Please top up.", 401, "usage-limit"),
        ("This request requires more credits.", 400, "usage-limit"),
        ('{"message":"Your quota will reset after 2h.","type":"overloaded_error"}', 500, "usage-limit"),
        ("用户额度不足", 403, "usage-limit"),
        ("Достигнут лимит использования", 403, "usage-limit"),
        ("Server is temporarily limiting requests (not your usage limit)", 429, "overloaded"),
        ("Concurrency limit reached for this key", 429, "overloaded"),
        ("This API requires a quota project.", 403, "auth"),
        ("Disk quota exceeded", None, "api-error"),
        ("Your request exceeded model token limit: 262144", 400, "context-overflow"),
        ("nope", 401, "auth"),
        ("Request Failed: 502 Bad Gateway", None, "overloaded"),
        ("terminated", None, "api-error"),
    ],
)
def test_a_providers_error_gets_its_reason(words, status, reason):
    assert reason_for(words, status) == reason


def test_only_plain_words_about_a_limit_outrank_the_agents_code():
    assert reason_for("403 You've reached your usage limit.", 403, "auth") == "usage-limit"
    assert reason_for("403 See the quota page for your key.", 403, "auth") == "auth"


def test_a_window_that_the_words_do_not_name_can_be_given():
    assert reset_time("resets 12:55pm", AT, window=5 * 3600) == AT + 5 * 3600


@pytest.mark.parametrize("coded", [None, "auth"])
@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("unexpected status 403 Forbidden: <html><body>Checking your token</body></html>", "api-error"),
        ("Failed to authenticate. API Error: 403 Request not allowed · Please run /login", "api-error"),
        ("403 Country, region, or territory not supported", "api-error"),
        ("403 This API key does not have access to model `quince`", "api-error"),
        ("403 Forbidden, url: https://example.invalid/?key=1", "api-error"),
        ("407 Proxy Authentication Required", "api-error"),
        ("API Error: 403 OAuth token has been revoked", "auth"),
        ("403 Please login again", "auth"),
        ("403 Invalid API key for model quince", "auth"),
        ("403 Invalid API key, url: https://proxy.example.invalid/models", "auth"),
        ("403 Request had insufficient authentication scopes.", "auth"),
    ],
)
def test_a_403_is_a_failed_sign_in_only_if_the_server_says_so(words, reason, coded):
    assert reason_for(words, None, coded) == reason


def test_a_busy_provider_is_no_usage_limit_though_the_agent_codes_it_as_one():
    assert reason_for("The provider is in high demand.", 429, "usage-limit") == "overloaded"
    assert reason_for("Owing to high demand, your usage limit is lower.", 429, "usage-limit") == "usage-limit"
