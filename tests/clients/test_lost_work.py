"""Uncommitted work, with real clients and real commit hooks."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from lab.agent import wait_until
from lab.project import CONTENT, write

AUTH, BILLING = "src/auth.txt", "src/billing.txt"
EDITED = "one\n2\nthree\n"


def test_codex_is_stopped_from_resetting_claudes_work_which_is_restored_after_the_repeat(project, start):
    # Codex's sandbox keeps .git read-only until the user approves such a command.
    write(project.home / ".codex/rules/git.rules", 'prefix_rule(pattern=["git", "reset"], decision="allow")\n')
    claude, codex = start("claude"), start("codex")
    claude.edit(AUTH)

    stop = codex.shell("git reset --hard")
    assert re.search(rf"discards uncommitted work of claude#\w+ .*{AUTH} \(2 lines\)", stop)
    assert project.read(AUTH) == EDITED

    assert "HEAD is now at" in codex.shell("git reset --hard")
    assert project.read(AUTH) == CONTENT

    notice = claude.shell("ls")
    assert re.search(rf"Your uncommitted work was removed: {AUTH} \(2 lines\) by codex#", notice)
    assert "Restored" in claude.shell(re.search(r"elbow restore --id \d+", notice).group())
    assert project.read(AUTH) == EDITED


def test_shell_edits_are_attributed_and_committed_by_line(project, start):
    claude, codex = start("claude"), start("codex")
    codex.shell(f"sed -i s/one/1/ {AUTH}")
    claude.shell(f"echo four >> {AUTH}")

    assert "stages uncommitted work of codex#" in claude.shell("git add -A")
    assert "Committed" in claude.shell("elbow commit -m Four")
    assert project.run("git", "show", f"HEAD:{AUTH}") == CONTENT + "four\n"
    assert "Took back" in codex.shell("elbow undo")
    assert project.run("git", "status", "--short") == ""


@pytest.mark.parametrize("passes", [True, False])
@pytest.mark.parametrize("commit", ["git commit -m Mine", "elbow commit -m Mine"])
def test_work_that_lint_staged_hides_is_recoverable_and_not_lost_once_back(project, start, commit, passes):
    running, verdict = project.folder / "running", project.folder / "verdict"
    task = project.folder / "task"
    write(task, f"touch {running}\nuntil [ -s {verdict} ]; do sleep 0.05; done\nexit $(cat {verdict})\n")
    write(project.root / "package.json", json.dumps({"lint-staged": {"*.txt": f"sh {task}"}}))
    project.commit()
    project.run("husky")
    write(project.root / ".husky/pre-commit", "lint-staged\n")
    project.run("git", "add", "--all")
    project.run("git", "commit", "--no-verify", "--message=Hooks")

    committer, editor = start("claude"), start("codex")
    committer.edit(AUTH, "one", "1")
    committer.shell(f"git add {AUTH}")
    editor.edit(AUTH, "three", "3")
    with ThreadPoolExecutor() as pool:
        committed = pool.submit(committer.shell, commit)
        wait_until(running.exists, "lint-staged's task")
        assert project.read(AUTH) == "1\ntwo\nthree\n", "the unstaged line is hidden"
        assert [change["path"] for change in project.elbow("changes", "--lost")["changes"]] == [AUTH]
        editor.edit(BILLING)
        write(verdict, "0" if passes else "1")
        committed.result()

    assert project.read(AUTH) == "1\ntwo\n3\n"
    assert project.run("git", "show", f"HEAD:{AUTH}") == ("1\ntwo\nthree\n" if passes else CONTENT)
    # After a failure lint-staged resets the worktree to its backup, which wipes what was written meanwhile.
    assert project.read(BILLING) == (EDITED if passes else CONTENT)
    told = editor.shell("ls")
    assert (f"Your uncommitted work was removed: {BILLING} (2 lines) probably by claude#" in told) != passes
    assert AUTH not in told

    editor.shell("elbow restore --lost")
    assert project.read(BILLING) == EDITED
    changes = {(c["path"], c["state"]) for c in project.elbow("changes", "--of", editor.session)["changes"]}
    assert changes == {(AUTH, "present"), (BILLING, "present")}
