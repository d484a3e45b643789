import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("support")

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.register_profile("long", settings.get_profile("seeded"), derandomize=False, max_examples=200)
settings.load_profile("seeded")

CORPORA = os.environ.get("TEXTVEC_CORPORA") and Path(os.environ["TEXTVEC_CORPORA"]).resolve()


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")


@pytest.fixture
def spool_folder(tmp_path, monkeypatch):
    (tmp_path / "spool").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "spool"))
    return tmp_path / "spool"


@pytest.fixture(scope="session")
def corpora():
    if not CORPORA:
        pytest.skip("TEXTVEC_CORPORA is not set")
    return CORPORA
