"""Every result is what the command prints as JSON."""

import inspect

import ptxq

TRANSPOSE = """
.version 8.0 .target sm_80 .address_size 64
.file 1 "/src/t.cu"
.entry transpose() .reqntid 32 {
    .shared .align 4 .b8 tile[4096];
    .reg .b32 %r<4>;
    mov.u32 %r1, %tid.x;
    mov.u32 %r2, tile;
    mad.lo.u32 %r3, %r1, 128, %r2;
    .loc 1 22 5
    st.shared.u32 [%r3], %r1;
    ret;
}"""


def assert_has_its_annotations(record, kind):
    assert inspect.get_annotations(kind).keys() <= record.keys()


def test_instructions(kernels, command):
    expected = command("find", "*", kernels, "--facts")
    module = ptxq.load(kernels)
    found = [{key: getattr(it, key) for key in expected[0]} for it in module.instructions]
    assert found == expected
    assert module.instructions == [it for f in module.functions for it in f.instructions]
    assert len(set(module.instructions + module.find())) == len(expected)

    load = module.find("ld.global", kernel="copy<float4>")[0]
    assert (load.opcode, load.mnemonic, load.width) == ("ld", "ld.global.v4.u32", 128)
    assert (load.operands[1].kind, load.facts.sectors) == ("address", 16)
    assert_has_its_annotations(load.operands[0], ptxq.Operand)
    assert_has_its_annotations(load.source, ptxq.Source)
    assert_has_its_annotations(load.facts, ptxq.Facts)


def test_find(kernels):
    module = ptxq.load(kernels)
    assert len(module.find("ld.global", where="width<128", kernel="copy")) == 1
    assert module.find("ld.global", where="width<128", kernel="copy<float4>") == []
    assert len(module.find("ret", kernel=["decay", "lookup"])) == 2
    assert len(module.function("lookup").find("ret", callees=True)) == 2
    assert len(module.find("ld", ["space=global", "vector"])) == 1


def test_facts_are_for_the_block_that_was_given():
    module = ptxq.parse(TRANSPOSE)
    assert module.find("st")[0].facts.bank_ways == 32
    assert module.find("st", where="bank_ways=8", block=(8, 4))[0].facts.bank_ways == 8


def test_functions_and_variables(kernels):
    module = ptxq.load(kernels)
    copy = module.function("copy<float>")
    assert copy == module.functions[0] != module.functions[1]
    assert copy.demangled == "void demo::copy<float>(float*, float const*, int)"
    assert (copy.kind, copy.directives) == ("entry", {".maxntid": [256, 1, 1]})
    assert [(it.offset, it.size) for it in copy.params] == [(0, 8), (8, 8), (16, 4)]
    assert [it.size for it in module.function("pick").results] == [4]
    assert module.header.targets == ["sm_90a"]
    assert ptxq.parse(".const .u32 t[2] = {1, 2};").variables[0].initializer == ["1", "2"]


def test_query(kernels, command):
    query = '((instruction) @i (#is-a? @i "ld.global"))'
    found = ptxq.load(kernels).query(query)
    assert found == command("query", query, kernels)
    assert_has_its_annotations(found[0], ptxq.Match)
    assert_has_its_annotations(found[0].captures[0], ptxq.Capture)


def test_check(kernels, command):
    module = ptxq.load(kernels)
    assert module.check() == []
    findings = module.check(target="sm_80")
    assert findings == command("check", kernels, "--target", "sm_80")
    assert_has_its_annotations(findings[0], ptxq.Finding)
    assert module.check(cuda="12.2")


def test_lint(tmp_path, command):
    path = tmp_path / "t.ptx"
    path.write_text(TRANSPOSE)
    module = ptxq.load(path)
    findings = module.lint()
    assert findings == command("lint", path)
    assert repr(findings).startswith("[1 result: </src/t.cu:22: warning[bank-conflict]: ")
    assert "\n  help: " in str(findings)
    assert module.lint(allow="bank-conflict") == []
    assert module.lint(deny="warnings")[0].severity == "error"

    rules = tmp_path / "ptxq.toml"
    rules.write_text('[[rule]]\nid = "no-mad"\nfind = "mad"\nmessage = "a product"\n')
    assert {it.code for it in module.lint(config=rules)} == {"bank-conflict", "no-mad"}


def test_stats(kernels, command):
    stats = ptxq.load(kernels).stats()
    assert stats == command("stats", kernels)
    assert_has_its_annotations(stats[0], ptxq.Stats)


def test_diff(tmp_path, kernels, command):
    path = tmp_path / "new.ptx"
    path.write_text(kernels.read_text().replace("ld.global.f32", "ld.global.nc.f32", 1))
    old, new = ptxq.load(kernels), ptxq.load(path)
    assert ptxq.diff(old, old) == []
    differences = ptxq.diff(old, new)
    assert differences == command("diff", kernels, path, "--loc")
    assert_has_its_annotations(differences[0], ptxq.Difference)
    assert "\n  + ld.global.nc.f32" in str(differences)
    (difference,) = ptxq.diff(old.function("copy<float>"), old.function("copy<float4>"))
    assert "global reads: 1 ld of 32 bits -> 1 ld of 128 bits" in repr(difference)


def test_a_failed_assert_is_readable():
    assert repr(ptxq.parse(TRANSPOSE).find("st")) == (
        "[1 result: <11: st.shared.u32 [%r3], %r1; // t.cu:22>]"
    )
    many = ptxq.parse("ret;\n" * 500).find("ret")
    assert repr(many).startswith("[500 results: <1: ret;>, <2: ret;>, ")
    assert repr(many).endswith(", ...]")
    assert len(repr(many)) < 240
    assert len(str(many).splitlines()) == 500


def test_text_of_the_input_cannot_act_on_a_terminal():
    module = ptxq.parse('.file 1 "\x1b[2J" .loc 1 2 3 ret /* \x1b */;')
    assert "\x1b" not in repr(module.instructions) + repr(module.query("(string) @s"))
