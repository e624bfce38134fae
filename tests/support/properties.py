"""For property tests. Each run tries the same examples."""

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

SEEDED = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
_AWKWARD = ("", " ", "\0", "\ud800", "x" * 300, "1e999", "NaN", "-0", "٣", 10**400, -1, 2**63)


def json_values(keys=None):
    """Anything that a JSON parser can give. `keys` are those that its objects may have."""
    leaves = st.one_of(
        st.sampled_from((None, True, *_AWKWARD)), st.integers(), st.floats(), st.text(max_size=12)
    )
    names = st.sampled_from(keys) if keys else st.text(max_size=4)
    return st.recursive(
        leaves,
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(names, inner, max_size=3),
        max_leaves=5,
    )


@st.composite
def spoilt(draw, sound, values):
    """`sound` with one value somewhere in it replaced by one of `values`, or left out."""
    copy = dict(sound) if isinstance(sound, dict) else list(sound)
    place = draw(st.sampled_from(list(copy) if isinstance(copy, dict) else range(len(copy))))
    how = draw(st.integers(0, 5))
    if how < 4 and copy[place] and isinstance(copy[place], dict | list):
        copy[place] = draw(spoilt(copy[place], values))
    elif how == 5:
        del copy[place]
    else:
        copy[place] = draw(values)
    return copy


@st.composite
def damaged(draw, text):
    """`text` with a few short stretches cut out or written over."""
    scraps = ("", "\n", "\n\n", ":", "\t", '"', ",", "<v >", "-->", "99", "\0", "٣", "²", "\u2028")
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(text)))
        end = start + draw(st.sampled_from((0, 1, 2, 12, 500)))
        text = text[:start] + draw(st.sampled_from(scraps) | st.text(max_size=2)) + text[end:]
    return text
