"""Markup goes, and everything that a reviewer should read stays."""

import html
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from litscreen.records.display import plain_text

SHOWN = {
    "CO<sub>2</sub> and HbA<inf>1c</inf> <i>in vivo</i>": "CO2 and HbA1c in vivo",
    "10<sup>-5</sup> on the 2<SUP>nd</SUP> day": "10⁻⁵ on the 2nd day",
    "<p>One.</p><p>Two.<br/>Three.</p>": "One.\nTwo.\nThree.",
    "<jats:sec><jats:title>Aim</jats:title>\n  <jats:p>To see.</jats:p></jats:sec>": "Aim\nTo see.",
    '<h4 class="a b">Aim</h4>If p<0.05 and n>3': "Aim\nIf p<0.05 and n>3",
    "<mml:math><mml:mi>x</mml:mi></mml:math> <named-content>y</named-content>": "x y",
    "p &lt; 0.05 &amp; &#946; &#x3b1;": "p < 0.05 & β α",
    "&amp;lt;p&amp;gt;Aged &amp;lt;5&amp;lt;/p&amp;gt;": "Aged <5",
    "One <br/ ><br>two": "One\ntwo",
    "<tr><td>1</td><td>2</td></tr>": "1 2",
    "<![CDATA[One]]><!-- a remark --> two": "One two",
    "<title>Cut short <i>here": "Cut short here",
    "A <script>alert(1)</script> <img src=x onerror=alert(2)>B": "A alert(1) B",
}


@pytest.mark.parametrize("text", SHOWN)
def test_markup_is_removed(text):
    assert plain_text(text) == SHOWN[text]


@pytest.mark.parametrize(
    "text",
    [
        "p < 0.05 and n > 3",
        "Children <5 years and adults >65",
        "If a<b and c>d, or x<y",
        "Values <LOD> were  dropped.\n\nR&D &notes; a&copy=1",
        "See <https://example.org/a?b=1&para=2> or <a@example.org>",
        "&#99999999999; and <![ and <!-- and </",
    ],
)
def test_text_that_looks_like_markup_is_untouched(text):
    assert plain_text(text) == text


@given(
    st.lists(st.sampled_from(["<5", ">", "<", "p<0.1", "R&D", "β", "dose"]), min_size=1),
    st.sampled_from(["<p>{}</p>", "<jats:italic>{}</jats:italic>", "{}"]),
    st.integers(0, 2),
)
def test_the_words_come_back_however_often_they_were_escaped(words, wrapper, times):
    text = wrapper.format(" ".join(words))
    for _ in range(times):
        text = html.escape(text)
    assert plain_text(text) == " ".join(words)


@pytest.mark.parametrize("piece", ["<a ", "<a b='", "<!--", "&amp", "<i>", "</a", "<a b=c "])
def test_unfinished_markup_costs_no_more_than_text(piece):
    start = time.process_time()
    plain_text(piece * 100_000)
    assert time.process_time() - start < 5
