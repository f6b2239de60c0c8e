"""What the property tests share."""

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st


def seeded(examples):
    """The same examples on every run. They share one stack, so a test must not depend on starting empty."""
    return settings(
        max_examples=examples, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
    )


any_text = st.text(st.characters(), max_size=20)  # with control characters and lone surrogates
any_json = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from([2**63, -(10**40)]) | st.floats() | any_text,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(any_text, inner, max_size=3),
    max_leaves=6,
)


@st.composite
def damaged(draw, text):
    """The text with one character changed, dropped or added, or cut short."""
    position = draw(st.integers(0, len(text) - 1))
    character = draw(st.sampled_from("Aa0_-=.%字").filter(lambda each: each != text[position]))
    before, after = text[:position], text[position + 1 :]
    return draw(st.sampled_from([before + character + after, before + after, text + character, before + character]))
