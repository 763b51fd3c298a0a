import gc
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import accumulate, takewhile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playground.core.billing import CacheRules
from playground.pricing import PromptCache, Stretch
from playground.pricing.prompt_cache import REMEMBERED_REQUESTS

OPENAI = CacheRules(1024, block=128, lifetime=300)
ANTHROPIC = CacheRules(1024, lifetime=300, opt_in=True, bills_writes=True)


def request(*sizes):
    """Messages named by their sizes."""
    return [Stretch(sizes, [0, *accumulate(sizes)], 0, len(sizes))]


def test_a_repeated_opening_is_cached_in_whole_blocks():
    cache = PromptCache()
    assert cache.use(OPENAI, request(1000, 200), 0) == (0, 0)
    assert cache.use(OPENAI, request(1000, 200, 50), 1) == (1152, 0)


def test_a_shared_opening_below_the_minimum_is_not():
    cache = PromptCache()
    cache.use(OPENAI, request(1000, 200), 0)
    assert cache.use(OPENAI, request(1000, 201), 1) == (0, 0)


def test_a_hit_renews_only_the_part_that_it_used():
    cache = PromptCache()
    cache.use(OPENAI, request(1280, 128), 0)
    cache.use(OPENAI, request(1280, 5), 200)
    assert cache.use(OPENAI, request(1280, 128), 400).cached == 1280
    assert cache.use(OPENAI, request(1280, 128), 701).cached == 0


def test_an_opt_in_cache_needs_a_breakpoint_and_bills_what_is_new():
    cache = PromptCache()
    assert cache.use(ANTHROPIC, request(2000), 0) == (0, 0)
    assert cache.use(ANTHROPIC, request(2000), 1, marked=True) == (0, 2000)
    assert cache.use(ANTHROPIC, request(2000, 300), 2, marked=True) == (2000, 300)
    assert cache.use(ANTHROPIC, request(2000, 300), 3) == (0, 0)


def shared_tokens(one, other):
    return sum(size for size, _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))


class NaiveCache:
    """Keeps every request, and compares with them all."""

    def __init__(self):
        self.sent = []

    def use(self, rules, sizes, at, marked):
        if sum(sizes) < rules.minimum or (rules.opt_in and not marked):
            return 0, 0
        shared = [shared_tokens(sizes, old) for old, then in self.sent if at - then <= rules.lifetime]
        self.sent.append((sizes, at))
        cached, stored = (n // rules.block * rules.block for n in (max(shared, default=0), sum(sizes)))
        cached, stored = (n if n >= rules.minimum else 0 for n in (cached, stored))
        return cached, stored - cached if rules.bills_writes else 0


RULES = st.builds(
    CacheRules, st.integers(0, 6), st.integers(1, 3), st.integers(0, 12), st.booleans(), st.booleans()
)
LISTS = st.lists(st.lists(st.integers(1, 3), min_size=8, max_size=8), min_size=2, max_size=2)
STRETCHES = st.lists(st.tuples(st.integers(0, 1), st.integers(0, 3), st.integers(0, 5)), max_size=3)


@settings(max_examples=200)
@given(
    RULES, LISTS, st.lists(st.tuples(STRETCHES, st.integers(0, 5), st.booleans()), min_size=4, max_size=20)
)
def test_it_agrees_with_a_naive_cache(rules, lists, requests):
    cache, naive, at = PromptCache(), NaiveCache(), 0
    totals = [[0, *accumulate(sizes)] for sizes in lists]
    for stretches, pause, marked in requests:
        at += pause
        runs = [Stretch(lists[which], totals[which], start, start + n) for which, start, n in stretches]
        sizes = [size for run in runs for size in run.keys[run.start : run.stop]]
        assert cache.use(rules, runs, at, marked) == naive.use(rules, sizes, at, marked)


MARKING = CacheRules(1024, lifetime=300, opt_in=True, bills_writes=True, lookback=20, longer_hours=(1,))


def test_a_shared_opening_that_no_breakpoint_ended_is_no_hit():
    cache = PromptCache()
    assert cache.use(MARKING, request(2000, 10), 0, True) == (0, 2010)
    assert cache.use(MARKING, request(2000, 11), 1, True, [1, 2]) == (0, 2011)
    assert cache.use(MARKING, request(2000, 12), 2, True) == (2000, 12)


def test_what_follows_the_last_breakpoint_is_not_written():
    assert PromptCache().use(MARKING, request(2000, 300), 0, True, [1]) == (0, 2000)
    assert PromptCache().use(MARKING, request(1000, 300), 0, True, [1]) == (0, 0)


def test_a_breakpoint_looks_back_only_so_far():
    for added, cached in ((19, 2000), (20, 0)):
        cache = PromptCache()
        cache.use(MARKING, request(2000), 0, True)
        assert cache.use(MARKING, request(2000, *[1] * added), 1, True).cached == cached


def test_an_hour_is_kept_for_an_hour_and_billed_as_one():
    cache, rules = PromptCache(), MARKING.lasting("1h")
    assert cache.use(rules, request(2000), 0, True).usage(rules).cache_write_1h == 2000
    assert cache.use(rules, request(2000), 3600, True).cached == 2000
    assert cache.use(rules, request(2000), 7201, True).cached == 0
    assert MARKING.lasting("24h").lifetime == 300


@settings(max_examples=200)
@given(
    RULES,
    st.integers(1, 6),
    LISTS,
    st.lists(
        st.tuples(STRETCHES, st.integers(0, 5), st.sets(st.integers(1, 8), max_size=4)),
        min_size=4,
        max_size=20,
    ),
)
def test_breakpoints_agree_with_a_naive_cache(rules, lookback, lists, requests):
    rules = replace(rules, block=1, bills_writes=True, lookback=lookback)
    cache, stored, at = PromptCache(), {}, 0
    totals = [[0, *accumulate(sizes)] for sizes in lists]
    for stretches, pause, marks in requests:
        at += pause
        runs = [Stretch(lists[which], totals[which], start, start + n) for which, start, n in stretches]
        sizes = tuple(size for run in runs for size in run.keys[run.start : run.stop])
        marks = [mark for mark in marks if mark <= len(sizes)]
        tried = (sizes[: max(0, mark - back)] for mark in marks for back in range(lookback))
        hit = max((each for each in tried if stored.get(each, -1) >= at), key=len, default=())
        kept = [
            each for each in (hit, *(sizes[:mark] for mark in marks)) if each and sum(each) >= rules.minimum
        ]
        stored |= dict.fromkeys(kept, at + rules.lifetime)
        assert cache.use(rules, runs, at, True, marks) == (
            sum(hit),
            max(map(sum, kept), default=0) - sum(hit),
        )


class Watched(list):
    reads = 0

    def __getitem__(self, at):
        self.reads += 1
        return super().__getitem__(at)


@pytest.mark.parametrize("lookback", [0, 20])
def test_a_growing_conversation_is_matched_without_being_read_again(lookback):
    cache, keys, totals = PromptCache(), Watched(), [0]
    for turn in range(2000):
        keys.append(turn)
        totals.append(totals[-1] + 10)
        assert (
            cache.use(CacheRules(1, lookback=lookback), [Stretch(keys, totals, 0, turn + 1)], turn).cached
            == turn * 10
        )
    assert keys.reads < 2000 * 10


@pytest.mark.parametrize("lookback", [0, 20])
def test_old_requests_are_let_go(lookback):
    cache, lists = PromptCache(), []
    for n in range(4 * REMEMBERED_REQUESTS):
        keys = Watched(["system", n])
        lists.append(weakref.ref(keys))
        cache.use(
            CacheRules(1, lifetime=float("inf"), lookback=lookback), [Stretch(keys, [0, 5, 10], 0, 2)], 0
        )
    gc.collect()
    assert sum(kept() is not None for kept in lists) <= 2 * REMEMBERED_REQUESTS


def test_of_many_threads_only_the_first_misses():
    cache = PromptCache()
    with ThreadPoolExecutor(8) as pool:
        uses = list(pool.map(lambda n: cache.use(OPENAI, request(1280, n), 0).cached, range(1, 201)))
    assert sorted(uses) == [0] + [1280] * 199
