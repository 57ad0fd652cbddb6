"""Amounts, and the settings that hold them."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from retouchlab_inputs.errors import InputError
from retouchlab_server.recruiting import money
from retouchlab_server.settings.recruiting import RecruitingSettings

amounts = st.integers(1, 10**8)


@given(amounts)
def test_an_amount_survives_text_and_a_toml_float(minor):
    assert money.parse_amount(money.decimal_text(minor)) == minor
    assert money.to_minor(RecruitingSettings(reward=minor / 100).reward) == minor


@pytest.mark.parametrize(("text", "minor"), [("30", 3000), ("1,5", 150), (" £4.35 ", 435), (".07", 7), ("$ 2", 200)])
def test_amounts_are_read_as_people_type_them(text, minor):
    assert money.parse_amount(text) == minor


@pytest.mark.parametrize("text", ["", "0", "0.00", "-1", "1,500", "1.005", "1e3", "nan", "1.2.3", "9" * 20])
def test_unclear_amounts_are_refused(text):
    with pytest.raises(InputError, match="not an amount"):
        money.parse_amount(text)


@given(amounts, st.lists(st.integers(0, 10**6), min_size=1, max_size=20))
def test_apportioning_loses_no_cent(total, weights):
    shares = money.apportion(total, weights)
    assert sum(shares) == total and len(shares) == len(weights) and min(shares) >= 0


@given(st.integers(1, 10**4), st.integers(1, 600))
def test_pay_for_time_is_the_least_that_reaches_the_rate(hourly, minutes):
    pay = money.pay_for_time(hourly, minutes)
    assert (pay - 1) * 60 < hourly * minutes <= pay * 60


@pytest.mark.parametrize(
    "settings",
    [
        {"reward": 1.005},
        {"reward": -1},
        {"reward": float("nan")},
        {"public_url": "http://study.example"},
        {"public_url": "study.example"},
        {"prolific": {"api_url": "http://api.example"}},
        {"prolific": {"token": "secret"}},
        {"link": {"completion_url": "javascript:alert(1)"}},
        {"mturk": {"endpoint": "https://turk.example"}},
        {"mturk": {"endpoint": "https://turk.example", "worker_site": "https://a.example; script-src *"}},
    ],
)
def test_unsafe_settings_are_refused(settings):
    with pytest.raises(ValidationError):
        RecruitingSettings(**settings)


def test_admitting_people_loads_no_platform_client():
    program = (
        "import sys; from retouchlab_server.recruiting.admission.choosing import *\n"
        "for name in ('link', 'mturk', 'prolific'): admission_for(RecruitingSettings(platform=name), 'secret')\n"
        "print(*{'boto3', 'httpx', 'jwt'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program]).strip() == b""
