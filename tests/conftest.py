import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("support")

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.register_profile("long", settings.get_profile("seeded"), derandomize=False, max_examples=200)
settings.register_profile("quick", settings.get_profile("seeded"), max_examples=8)
settings.load_profile("seeded")

CORPORA = os.environ.get("TEXTVEC_CORPORA") and Path(os.environ["TEXTVEC_CORPORA"]).resolve()

SLOW_FILES = ("test_cluster", "test_docs", "test_faults", "test_install", "test_published_figures")
SLOW_FILES += ("test_as_scikit_learn", "test_bounded_cost", "test_similar_groups", "test_table_blocks")
SLOW_FILES += ("test_check_edges", "test_round_trip", "test_without_posix", "test_ambiguous_input", "test_lemmas")
SLOW_FILES += ("test_real_exports", "test_workbooks_and_arrow", "test_check_thresholds", "test_sklearn_classes")


def pytest_ignore_collect(collection_path, config):
    """The quick run need not even import the slow files."""
    return (config.option.markexpr == "not slow" and collection_path.stem in SLOW_FILES) or None


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.stem in SLOW_FILES or "corpora" in item.fixturenames:
            item.add_marker("slow")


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
