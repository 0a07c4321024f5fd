import subprocess


def test_a_mistyped_base_gets_a_suggestion_and_fetches_no_other_branch(bot, small):
    small.create_branch("develop")

    assert "Did you mean `develop`?" in bot.ask(small.thread(1), "@bot bump tool 1.1 --base devlop")
    (head,) = bot.settings.data_dir.rglob("HEAD")
    refs = subprocess.check_output(["git", "--git-dir", head.parent, "for-each-ref"], text=True)
    assert "main" in refs
    assert "develop" not in refs
