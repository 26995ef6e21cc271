import doctest

import ptxq


def test_the_examples_of_the_manual(repository, monkeypatch):
    monkeypatch.chdir(repository)
    page = (repository / "docs/python.md").read_text().replace("\n```", "\n\n```")
    examples = doctest.DocTestParser().get_doctest(page, {}, "python.md", None, 0)
    for outcome in doctest.DocTestRunner().run(examples), doctest.testmod(ptxq):
        assert outcome.attempted
        assert not outcome.failed
