"""Markdown as site generators extend it, and HTML."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.translation.stand_in import StandIn


def prose_in_capitals(template):
    """A file with its prose between « and », as the source and as `str.upper` translates it."""
    parts = template.replace("»", "«").split("«")
    return "".join(parts), "".join(part.upper() if number % 2 else part for number, part in enumerate(parts))


@pytest.mark.parametrize(
    ("kind", "template"),
    [
        ("markdown", '!!! info "«Read me»"\n\n    «Body»\n\n???+ bug\n\n    «More»\n\n=== "«Linux»"\n\n    «Run it»\n'),
        ("markdown", "«Hit» ++ctrl+c++ «or» [«stop»](s.md){ .button } :fire:{ .big }\n\n## «Top» { #up }\n"),
        ("markdown", '--8<-- "part.md"\n\n::: app.core\n  options:\n    depth: 2\n\n*[CPU]: «The chip»\n'),
        ("markdown", "«Cat»\n:   «An animal»\n\n/// note | «Mind»\n«the gap»\n///\n"),
        ("markdown", '{{< video id="x"\n  loop="on" >}}\n«Go» [«back»]({{< relref "a b.md" >}}) «now».\n'),
        ("markdown", "{{% box wide %}}\n«Inside»\n{{% /box %}}\n\n{{< highlight go >}}\nif a\n\nb\n{{< /highlight >}}"),
        (
            "markdown",
            "«See» [[My note]], [[Other#Part|«this»]] «and» ==«that»== #to-do %%hidden%% ^id-1\n\n![[a b.png]]",
        ),
        ("markdown", "> [!NOTE]  \n> «One»\n\n> [!faq]+ «Why so»?\n> «Because»\n\n![«A cat»](cat.png)"),
        ("markdown", '> <p align="left">\n>   «Hello» <img alt="«a dog»">\n>   «there»\n> </p>\n'),
        ("markdown", '«Use» <span translate="no">Tiny Tool</span>.\n\n<div translate="no">\n\nkept\n\n</div>\n\n«End»'),
        ("mdx", "import A from './a';\nexport const b = {\n  c: 1,\n};\n\n:::tip[«Hint»]\n«It is» {b.c + 1}.\n:::\n"),
        (
            "mdx",
            '<Tabs on={() => go("a")}>\n<Tab label="«One»">«First»</Tab>\n<Tab>\n```sh\nls all\n```\n</Tab>\n</Tabs>',
        ),
        ("mdx", "{/* a remark */}\n\n## «Setup» {#setup}\n\n«Press» <Key name={x > 1} /> «twice».\n"),
        ("html", '<title>«Shop»</title><meta name="description" content="«Cheap»"><style>p { a: b }</style>'),
        ("html", "<P CLASS=x>«Salt» &amp; <b title='«hot»'>«pepper»</b><br>«Oil»<!-- note --><p>«Next»"),
        ("html", "<p>«Run» <code>ls <i>all</i></code> «now».<pre>a\n  b</pre><script>if (a<b) go()</script>«End»"),
        ("html", '<ul><li translate="no">Kept <ul><li>too</ul><li>«Item»</ul><p class="a notranslate">x<p>«Yes»'),
        ("html", '<img src="a b.png" alt="«A boat»"><img translate=no alt="logo"><input type="submit" value="«Send»">'),
    ],
)
def test_only_the_prose_changes(run, kind, template):
    source, expected = prose_in_capitals(template)
    assert run(source, StandIn(str.upper), kind).text == expected
    assert run(source, StandIn(), kind).text == source


def test_a_heading_that_has_a_link_keeps_its_anchor(translate):
    links = "[1](#whats-new) [2](#use-1) [3](#own) [[#Use]]\n"
    content = f"# What's new?\n## Use\n## Use\n## Own {{#own}}\n{links}"
    expected = '# Neu<a id="whats-new"></a>\n## Neu\n## Neu<a id="use-1"></a>\n## Neu {#own}\n'
    assert translate(content, "markdown", lambda _: "Neu") == expected + links.replace("#Use", "#Neu")
    assert translate("# Use\n[1](#use)", "mdx", lambda _: "Neu") == "# Neu {#use}\n[1](#use)"


@pytest.mark.parametrize(
    ("content", "table", "expected"),
    [
        (
            "Switch it **on** and wait.",
            {
                "Switch it on and wait.": "Ein und warten bitte",
                "on": "an",
                "Switch it and wait.": "und warten bitte",
            },
            "**Ein** und warten bitte",
        ),
        ("See the [map](m).", {"See the map.": "Siehe Plan.", "map": "Karte", "See the.": "Siehe"}, "Siehe [Plan](m)."),
        ("Type **?** to see help.", {"Type X1 to see help.": "Hilfe gibt es mit X1."}, "Hilfe gibt es mit **?**."),
        ("It is **un**fair.", {"It is unfair.": "Unfair ist es.", "unfair": "unfair"}, "**Un**fair ist es."),
        ("It is **un**fair.", {"It is unfair.": "C'est injuste.", "unfair": "injuste"}, "C'est **injuste**."),
    ],
)
def test_emphasis_lands_on_the_words_that_translate_it(translate, content, table, expected):
    assert translate(content, "markdown", table) == expected


def test_a_page_names_its_new_language_and_encoding(translate):
    page = '<html{}><meta charset="{}"><p>{}</p></html>'.format
    table = {"A red café.": "Ein Café, rot & <gut>.", "red": "rot"}
    expected = page(' lang="de"', "utf-8", "Ein Café, <i>rot</i> &amp; &lt;gut&gt;.")
    for language in ("", ' lang="en-GB"'):
        assert (
            translate(page(language, "windows-1252", "A <i>red</i> café.").encode("cp1252"), "html", table) == expected
        )


def test_a_translation_stays_inside_its_attribute(translate):
    assert translate("<img alt=cat>", "html", lambda _: 'a "b" <c>') == '<img alt="a &quot;b&quot; &lt;c&gt;">'


SOUP = ["<p>", "</p>", "<b>", "</b>", "<code>", "</code>", "<a title=x>", "<!--", "-->", "<![x", "<", ">", "&", "&#"]
SOUP += ["</>", "<script>", "</script>", "<i translate=no>", "word", "Two. ", "\n", "&amp;", "<?x", '"', "e\u0301"]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(SOUP), max_size=12).map("".join))
def test_any_html_is_copied_byte_for_byte(translate, content):
    assert translate(content, "html", str) == content
