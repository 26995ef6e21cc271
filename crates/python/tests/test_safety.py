"""An assert cannot pass by accident, and nothing takes the interpreter down."""

import gc
import gzip
import subprocess
import sys
import threading
import zipfile

import pytest

import ptxq


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ret;\nld.u32 %r1, [a;", "<string>:2:15: syntax error"),
        ("", "there is no PTX"),
        (b"// only a comment", "there is no PTX"),
        ("ret; // lines end in CR\rld.local.u32 a, [b];\r", "CR alone"),
        ("{" * 2000 + "}" * 2000, "nest"),
    ],
    ids=["syntax", "empty", "comment", "carriage returns", "nesting"],
)
def test_damage_raises(text, message):
    with pytest.raises(ptxq.DamageError, match=message):
        ptxq.parse(text)


def test_what_survives_damage_can_be_asked_for():
    module = ptxq.parse("ret;\n???\nexit;", allow_damage=True)
    assert [it.opcode for it in module.instructions] == ["ret", "exit"]
    assert "syntax" in {it.code for it in module.check()}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda it: it.find("ld.locl"), "did you mean `.local`"),
        (lambda it: it.find("ld", where="widht<128"), "did you mean `width`"),
        (lambda it: it.find("ld", kernel="decoy"), "demo::decay"),
        (lambda it: it.find("ld", where="source=other.cu"), "other.cu"),
        (lambda it: it.find("ld", block=0), "block"),
        (lambda it: it.function("copy"), "matches 2 functions"),
        (lambda it: it.query("(instrution) @i"), "instrution"),
        (lambda it: it.query('((instruction) @i (#is-a? @i "ld.locl"))'), "local"),
        (lambda it: it.lint(deny="bank-conflct"), "bank-conflict"),
        (lambda it: it.check(target="ampere"), "target"),
    ],
)
def test_a_call_that_cannot_be_trusted_raises(kernels, call, message):
    with pytest.raises(ptxq.Error, match=message):
        call(ptxq.load(kernels))


def test_files_as_people_save_them(kernels):
    text = kernels.read_text()
    expected = [(it.line, it.text) for it in ptxq.parse(text).find("ld")]
    saved = [
        text.encode() + b"\0",
        text.encode("utf-16"),
        text.replace("\n", "\r\n").encode("utf-8-sig"),
        "\ufeff" + text,
        gzip.compress(text.encode()),
    ]
    for data in saved:
        assert [(it.line, it.text) for it in ptxq.parse(data).find("ld")] == expected


def test_archives_and_missing_files(tmp_path, kernels):
    path = tmp_path / "two.whl"
    with zipfile.ZipFile(path, "w") as archive:
        archive.write(kernels, "a.ptx")
        archive.write(kernels, "b.ptx")
    assert [it.member for it in ptxq.load_all(path)] == ["a.ptx", "b.ptx"]
    with pytest.raises(ptxq.Error, match="holds 2 modules"):
        ptxq.load(path)
    with pytest.raises(ptxq.Error, match="no PTX"):
        ptxq.load_all(sys.executable)
    with pytest.raises(FileNotFoundError, match="gone.ptx"):
        ptxq.load(tmp_path / "gone.ptx")


def test_objects_outlive_their_module(kernels):
    module = ptxq.load(kernels)
    function, load = module.function("decay"), module.find("ld.global", kernel="decay")[0]
    del module
    gc.collect()
    assert load in function.instructions
    del function
    gc.collect()
    assert (load.opcode, load.facts.loop) == ("ld", 0)


def test_deep_nesting_on_a_small_stack():
    text = "mov.u32 %r1, " + "(" * 990 + "1" + ")" * 990 + ";"
    outcomes = []

    def work():
        module = ptxq.parse(text)
        outcomes.extend([module.instructions[0].operands[1].value, len(module.query("(_) @n"))])

    previous = threading.stack_size(1 << 20)
    thread = threading.Thread(target=work)
    thread.start()
    threading.stack_size(previous)
    thread.join()
    assert outcomes[0] == "1"
    assert outcomes[1] > 990


@pytest.mark.skipif(sys.platform == "win32", reason="needs a named pipe")
def test_other_threads_run_meanwhile(tmp_path):
    # The load cannot finish unless the other thread gets to write.
    script = """if True:
        import os, sys, threading, ptxq
        os.mkfifo(sys.argv[1])
        def write():
            with open(sys.argv[1], "w") as pipe:
                pipe.write("ret;")
        threading.Thread(target=write).start()
        print(ptxq.load(sys.argv[1]).instructions[0].opcode)"""
    arguments = [sys.executable, "-c", script, tmp_path / "pipe"]
    assert subprocess.check_output(arguments, text=True, timeout=60) == "ret\n"


def test_the_command_has_its_exit_statuses(kernels):
    def status(*arguments):
        return subprocess.call([sys.executable, "-m", "ptxq", *arguments, kernels])

    assert [status("find", pattern, "-q") for pattern in ("ld", "tex", "(")] == [0, 1, 2]
