#!/bin/sh
# Builds the scratch repository that lines.txt describes, in the current directory and in three steps:
#   fixture.sh base    the commits, and everything that belongs to nobody
#   fixture.sh peer    the peer's uncommitted work
#   fixture.sh own     the caller's
set -eu

base() {
    mkdir bin home repo
    # Each stand-in only notes which of the peer's lines were in the worktree while it ran.
    cat >bin/stand-in <<'END'
#!/bin/sh
grep -rho 'peer-work:[a-z-]*' --exclude-dir=.git "$HOME/../repo" >"$HOME/seen"
exit 0
END
    printf '#!/bin/sh\nexec "$@"\n' >bin/sudo
    chmod +x bin/*
    for name in apply_patch bat cargo elbow fd gh go jq less make node npm npx perl pytest python3 rg ruff tree; do
        ln -s stand-in "bin/$name"
    done

    git init -q --template= -b main repo
    cd repo
    git config user.name agent
    git config user.email agent@example.invalid
    git config maintenance.auto false
    git config alias.st 'status --short'
    git config alias.co checkout
    git config alias.unstage 'reset -q HEAD --'
    git config alias.nuke '!git reset --hard && git clean -fd'
    mkdir -p src docs tests scripts target 'app/[id]' app/i
    for file in README.md CHANGELOG.md package.json src/main.rs src/peer.rs src/staged.rs src/mine.rs docs/guide.md \
        'docs/user guide.md' tests/mine_test.rs tests/mine_staged.rs tests/gone.rs 'app/[id]/page.tsx' app/i/page.tsx; do
        printf 'first line\nold name\nlast line\n' >"$file"
    done
    printf 'target/\n*.log\n' >.gitignore
    printf '#!/bin/sh\necho formatted >>src/main.rs\n' >scripts/fmt.sh
    printf '#!/bin/sh\ngit checkout -q -- .\n' >scripts/revert.sh
    chmod +x scripts/*
    ln -s src source
    git add -A
    git commit -qm first
    echo second >>CHANGELOG.md
    git commit -qam second
    git checkout -qb feature
    echo feature >>docs/guide.md
    git commit -qam feature
    git checkout -q main
    git init -q --template= --bare ../origin.git
    git remote add origin ../origin.git
    git push -qu origin main feature:remote-only
    git branch -q --unset-upstream feature
    git worktree add -q -b elsewhere ../wt
    echo built >target/out.bin
    echo logged >debug.log
}

peer() {
    cd repo
    echo peer-work:stash >>README.md
    git stash -q
    echo peer-work:modified >>src/peer.rs
    echo peer-work:staged >>src/staged.rs
    echo peer-work:spaced >>'docs/user guide.md'
    echo peer-work:page-staged >>'app/[id]/page.tsx'
    git add src/staged.rs ':(literal)app/[id]/page.tsx'
    echo peer-work:page-unstaged >>'app/[id]/page.tsx'
    echo peer-work:untracked >src/peer_new.rs
    mkdir notes
    echo peer-work:plan >notes/plan.md
}

own() {
    cd repo
    mkdir tmp
    for file in src/mine.rs tests/mine_test.rs tests/mine_staged.rs tests/mine_new.rs tests/old.orig tmp/scratch.txt; do
        echo own work >>"$file"
    done
    git add tests/mine_staged.rs
    rm tests/gone.rs
}

"$1"
