"""A served chat model, through the command and through Python."""

import csv
import logging
import threading
from pathlib import Path

import pytest

import docmt
from docmt.cli.main import main
from tests.chat_server import HANG, asked_sentence, chat_server

KEY = "sk-test-0123456789"
GERMAN = {
    "I bought a lamp.": "Ich habe eine Lampe gekauft.",
    "It is bright.": "Sie ist hell.",
    "Where is it now?": "Wo ist sie jetzt?",
}
LAMP, BRIGHT, WHERE = GERMAN
BOTH_WAYS = GERMAN | {german: english for english, german in GERMAN.items()}


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, value in {"XDG_CACHE_HOME": tmp_path / "cache", "DOCMT_API_KEY": KEY, "no_proxy": "127.0.0.1"}.items():
        monkeypatch.setenv(name, str(value))
    with chat_server(lambda body: BOTH_WAYS[asked_sentence(body)]) as running:
        yield running


def load(server, **settings):
    return docmt.Translator.load("mock", source_language="en", target_language="de", endpoint=server.url, **settings)


def command(server, file, *options):
    languages = ["--source-language=en", "--target-language=de"]
    return main(["translate", "mock", file, f"--endpoint={server.url}", *languages, *options])


def roles(request, role):
    return [message["content"] for message in request["messages"] if message["role"] == role]


def test_context_is_the_models_own_earlier_translations(server, capsys):
    Path("in.txt").write_text("\n".join(GERMAN) + "\n")
    assert command(server, "in.txt", "--context=1") == 0
    assert capsys.readouterr().out.splitlines() == list(GERMAN.values())
    assert [roles(request, "assistant") for request in server.requests] == [[], [GERMAN[LAMP]], [GERMAN[BRIGHT]]]


def test_the_whole_document_is_shown_once_with_every_sentence(server):
    assert load(server, whole_document=True).translate([list(GERMAN)], context=2) == [list(GERMAN.values())]
    assert [str(request["messages"]).count("\\n".join(GERMAN)) for request in server.requests] == [1, 1, 1]


@pytest.mark.parametrize(
    "faults",
    [[429, 429], [500], [HANG], [("Wo ist", "length")], [""], [None], ["In der Küche."], ["I can't help with that."]],
    ids=str,
)
def test_a_fault_is_tried_again(server, faults):
    server.script += faults
    result = load(server, timeout=0.5 if HANG in faults else 60).translate_text(WHERE)
    assert (result.text.strip(), result.findings) == (GERMAN[WHERE], [])
    assert len(server.requests) > len(faults)


def test_a_model_that_repeats_its_last_reply_is_asked_again_without_context(server):
    server.answer = lambda body: (roles(body, "assistant") or [GERMAN[asked_sentence(body)]])[0]
    assert load(server).translate([[LAMP, BRIGHT]], context=1) == [[GERMAN[LAMP], GERMAN[BRIGHT]]]


def test_a_model_that_was_still_thinking_gets_far_more_room(server):
    server.script += [("<think>The user wants", "length"), "<think>So.</think>\nSie ist hell."]
    assert load(server).translate([[BRIGHT]]) == [["Sie ist hell."]]
    assert server.requests[0]["max_tokens"] < 100 < 4000 < server.requests[1]["max_tokens"]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ("", "empty"),
        (("Wo ist sie", "length"), "cut off"),
        ("In der Küche.", "may have answered"),
        (("", "content_filter"), "refused"),
        ("I'm sorry, but I can't help with that.", "refused"),
    ],
)
def test_a_lasting_fault_is_reported_with_its_line(server, reply, message):
    server.answer = lambda body: reply if asked_sentence(body) == WHERE else GERMAN[asked_sentence(body)]
    result = load(server).translate_text(f"{LAMP}\n{WHERE}\n")
    assert [(finding.line, message in finding.message) for finding in result.findings] == [(2, True)]
    assert len(result.text.splitlines()) == 2 and "sorry" not in result.text


@pytest.mark.parametrize(
    ("fault", "message"), [(500, "answered 500"), (401, "DOCMT_API_KEY"), (HANG, "no reply"), (307, "answered 307")]
)
def test_a_failing_server_gives_one_line_without_the_key(server, capsys, caplog, fault, message):
    caplog.set_level(logging.DEBUG)
    server.answer = lambda body: fault
    Path("in.txt").write_text(LAMP)
    settings = f"--chat-settings={{retries: 0, timeout: {0.5 if fault is HANG else 60}}}"
    assert command(server, "in.txt", settings, "--output=out.txt") == 1
    error = capsys.readouterr().err
    assert message in error and KEY not in error + caplog.text and not Path("out.txt").exists()
    assert {headers["path"] for headers in server.headers} == {"/v1/chat/completions"}


def test_a_stopped_run_pays_for_nothing_twice(server, tmp_path):
    server.script += [GERMAN[LAMP], GERMAN[BRIGHT], 400]
    with pytest.raises(docmt.DocmtError, match="answered 400"):
        load(server).translate([list(GERMAN)], context=1)
    assert load(server).translate([list(GERMAN)], context=1) == [list(GERMAN.values())]
    assert list(map(asked_sentence, server.requests)) == [LAMP, BRIGHT, WHERE, WHERE]
    stored = [file.read_text() for file in tmp_path.rglob("*.json")]
    assert len(stored) == 3 and KEY not in str(stored)

    server.model = "another, under the same name"
    load(server).translate([[LAMP]])
    assert len(server.requests) == 5


def test_requests_run_side_by_side(server):
    together = threading.Barrier(3, timeout=30)
    server.answer = lambda body: GERMAN[asked_sentence(body)] if together.wait() >= 0 else 400
    assert load(server, retries=0).translate([list(GERMAN)]) == [list(GERMAN.values())]


def test_no_other_providers_credentials_are_sent(server, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY"):
        monkeypatch.setenv(name, "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Secret: private\nAuthorization: Bearer private")
    load(server).translate([[LAMP]])
    assert server.headers[0]["authorization"] == f"Bearer {KEY}"
    monkeypatch.delenv("DOCMT_API_KEY")
    load(server).translate([[BRIGHT]])
    assert "private" not in str(server.headers)
    load(server, key_variable="OPENAI_API_KEY").translate([[WHERE]])
    assert server.headers[2]["authorization"] == "Bearer private"


@pytest.mark.parametrize(
    "settings", [{"key_variable": KEY}, {"api_key": KEY}, {"endpoint": f"http://me:{KEY}@127.0.0.1"}]
)
def test_a_key_among_the_settings_is_refused_and_not_repeated(server, settings):
    with pytest.raises(docmt.DocmtError) as caught:
        docmt.Translator.load("mock", source_language="en", target_language="de", **{"endpoint": server.url} | settings)
    assert KEY not in str(caught.value)


def test_the_prompt_and_the_request_can_be_replaced(server):
    Path("p.j2").write_text("{% set system %}Into {{ target_language }}.{% endset %}\n> {{ sentence }}", "utf-8-sig")
    server.script += ["Sie ist {{ hell }}."]
    load(server, prompt="p.j2", request={"temperature": None, "seed": 3}).translate(
        [["It is {{ 1 + 1 }}."]], as_given=True
    )
    [request] = server.requests
    assert (roles(request, "system"), roles(request, "user")) == (["Into German."], ["> It is {{ 1 + 1 }}."])
    assert request["seed"] == 3 and "temperature" not in request


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("Translate.", "lacks {{ sentence }}"),
        ("{{ sentense }}", "Did you mean 'sentence'"),
        ("a\n{{ sentence", "p.j2, line 2"),
        ("{{ sentence.__class__.__mro__ }}", "unsafe"),
    ],
)
def test_a_bad_prompt_is_refused(server, template, message):
    Path("p.j2").write_text(template)
    with pytest.raises(docmt.DocmtError, match=message):
        load(server, prompt="p.j2").translate([[LAMP]])
    assert not server.requests


def test_a_conversation_is_translated_each_turn_in_its_own_direction(server, capsys):
    rows = [
        ("en", "de", LAMP, "a"),
        ("de", "en", GERMAN[WHERE], "a"),
        ("en", "de", BRIGHT, "a"),
        ("en", "de", WHERE, "b"),
    ]
    lines = ["source_language,target_language,source,reference,doc_id"]
    Path("chat.csv").write_text(
        "\n".join(lines + [f"{a},{b},{text},{BOTH_WAYS[text]},{name}" for a, b, text, name in rows])
    )
    assert command(server, "chat.csv", "--output=out.csv") == 0
    written = list(csv.DictReader(Path("out.csv").read_text().splitlines()))
    assert [row["hypothesis"] for row in written] == [BOTH_WAYS[text] for _, _, text, _ in rows]
    asked = {asked_sentence(request): request for request in server.requests}
    assert roles(asked[GERMAN[WHERE]], "assistant") == [LAMP] and not roles(asked[WHERE], "assistant")
    assert roles(asked[BRIGHT], "assistant") == [GERMAN[LAMP], GERMAN[WHERE]]
    for language in ("de", "en"):
        assert main(["score", "--hyp=out.csv", "--ref=chat.csv", f"--lang={language}", "--metrics=chrf"]) == 0
        assert "100.00" in capsys.readouterr().out
