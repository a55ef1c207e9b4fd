//! The two hooks around a tool call.

use std::collections::BTreeSet;
use std::rc::Rc;

use elbowroom_shell::{Act, Upheaval};

use super::plan::{Plan, Target};
use super::{Scans, Step, Verdict, claims, harm, tally};
use crate::change::author::{Author, Call, Manner, announcement, open_calls};
use crate::change::disk::Look;
use crate::change::ground::{self, Stashed};
use crate::change::news::{Aftermath, mark_edited};
use crate::change::quick::{self, Outcome};
use crate::change::track::Track;
use crate::change::{self, ChangeNotice, MAX_FILE, Unsaved, credit, reads, unreported};
use crate::config::Mode;
use crate::engine::Tx;
use crate::memo::{Kept, Memo};
use crate::notice::Notice;
use crate::session::Session;
use crate::{Result, Span, claim};

/// Calls that a client runs side by side start within this time. An open call that is older has been abandoned.
const TOGETHER: Span = Span::seconds(10);

pub(super) struct Around<'a> {
    pub(super) tx: &'a Tx<'a>,
    pub(super) me: &'a Rc<Session>,
    pub(super) mode: Mode,
    pub(super) call: Option<&'a str>,
    /// The same in both hooks, with or without `call`.
    pub(super) key: &'a str,
    pub(super) plan: &'a Plan,
    /// What the scans could not save, once they have run.
    pub(super) scanned: Option<&'a Unsaved>,
}

impl Around<'_> {
    fn announcement(&self) -> String {
        announcement(&self.me.id, self.key)
    }

    fn call_off(&self) -> Result<()> {
        self.plan
            .written()
            .try_for_each(|(target, _)| quick::call_off(self.tx, &target.worktree, &target.path, &self.announcement()))
    }

    /// Saves what is at risk, then leases every file, or denies the whole call and leases none.
    pub(super) fn before(&self) -> Result<Step> {
        let Self { tx, me, mode, call, plan, .. } = *self;
        let abandoned = if plan.is_command { open_calls(tx, &me.id, Some(TOGETHER))? } else { Vec::new() };
        if let Some(scans) = self.save_first(&abandoned)? {
            return Ok(Step::Scan(scans));
        }
        if !abandoned.is_empty() {
            change::give_up_calls(tx, &me.id, Some(TOGETHER))?;
        }
        if plan.is_harmless() {
            return Ok(Step::Done(Verdict::default()));
        }
        let edits: Vec<&Target> = plan.targets.iter().filter(|target| target.is_edit()).collect();
        let (claims, harms) = (claims::judge(tx, me, mode, call, &edits)?, harm::judge(tx, me, mode, call, plan)?);
        let hazard = |finding: harm::Finding| Notice::Change(ChangeNotice::Hazard(Box::new(finding.hazard)));
        let path = plan.targets.iter().find(|target| target.act != Act::Read).map(|target| &*target.path);
        if let Some(denial) = claims.denial.max(harms.denial) {
            self.call_off()?;
            let notices: Vec<_> = harms.reasons.into_iter().map(hazard).chain(claims::folded(claims.reasons)).collect();
            tally::stopped(tx, me, call, path, &notices)?;
            return Ok(Step::Done(Verdict { denial: Some(denial), notices, ..Verdict::default() }));
        }

        let mut notices = Vec::new();
        for finding in harms.remarks {
            notices.extend(finding.is_untold(tx, me)?.then(|| hazard(finding)));
        }
        notices.extend(claims::folded(claims::untold(tx, me, claims.remarks)?));
        tally::told(tx, me, path, &notices)?;
        if claims.is_repeat || harms.is_repeat {
            tally::repeated(tx, me, path)?;
        }
        notices.extend(self.beyond_saving()?);
        let viewer = me.viewer(tx)?;
        for target in edits.iter().filter(|target| !target.is_folder) {
            claim::lease_for_edit(tx, me, &viewer, &target.scope())?;
        }
        if plan.is_command {
            let stashing = plan.upheavals.iter().find(|(upheaval, _)| matches!(upheaval, Upheaval::PushStash { .. }));
            let stashes = stashing.map(|(_, worktree)| ground::stashes(&worktree.root)).transpose()?;
            Call { stashes, ..plan.call() }.put(tx, self.key, &me.id)?;
        }
        Ok(Step::Done(Verdict { notices, ..Verdict::default() }))
    }

    /// Saves the files that the call names, or says which worktrees must be scanned first.
    fn save_first(&self, abandoned: &[Kept<Call>]) -> Result<Option<Scans>> {
        let Self { tx, me, plan, scanned, .. } = *self;
        let mut scans = Scans::default();
        if scanned.is_none() {
            scans.worktrees.extend(plan.roams.iter().map(|worktree| worktree.key.clone()));
            scans.worktrees.extend(abandoned.iter().flat_map(|open| open.memo.worktrees()));
        }
        let announcement = (!plan.is_command).then(|| self.announcement());
        for (target, manner) in plan.written() {
            let Target { worktree, path, .. } = target;
            if plan.roams.contains(worktree) || scans.worktrees.contains(&worktree.key) {
                continue;
            }
            let mut needs_scan = target.is_folder
                || quick::before(tx, worktree, path, announcement.as_deref(), scanned.is_some())? == Outcome::NeedsScan;
            if manner != Manner::Targeted && !needs_scan && scanned.is_none() {
                // Others' lines may have been committed since the last look, and then nothing is at stake.
                needs_scan = Track::load(tx, &worktree.key, path)?
                    .map(|track| quick::has_others_lines(tx, &track, Some(&me.id)))
                    .transpose()?
                    == Some(true);
            }
            scans.worktrees.extend((needs_scan && scanned.is_none()).then(|| worktree.key.clone()));
        }
        Ok((!scans.worktrees.is_empty()).then_some(scans))
    }

    /// Says once if the call destroys something that could not be saved.
    fn beyond_saving(&self) -> Result<Option<Notice>> {
        let mut unsaved = Unsaved::default();
        for (target, _) in self
            .plan
            .written()
            .filter(|(target, manner)| *manner != Manner::Targeted && !matches!(target.act, Act::MoveTo(_) | Act::Hide))
        {
            let is_beneath = |path: &&String| target.is_folder && path.starts_with(&format!("{}/", target.path));
            unsaved
                .too_large
                .extend(self.scanned.into_iter().flat_map(|scanned| &scanned.too_large).filter(is_beneath).cloned());
            let place = target.worktree.root.join(&target.path);
            if Look::at(&place).size() > MAX_FILE && quick::is_ignored(self.tx, &target.worktree, &place)? != Some(true)
            {
                unsaved.too_large.push(target.path.clone());
            }
            unsaved.left_over = self.scanned.map_or(0, |scanned| scanned.left_over);
        }
        super::unsaved_once(self.tx, &self.me.id, unsaved)
    }

    /// Only now is anything recorded as written, since a call that was announced may never run.
    pub(super) fn after(&self, succeeded: bool) -> Result<Step> {
        let Self { tx, me, key, plan, scanned, .. } = *self;
        if !succeeded && !plan.is_command {
            self.call_off()?;
            return Ok(Step::Done(Verdict::default()));
        }
        let opened = Call::under(tx, key)?.into_iter().find(|open| open.session == me.id);
        let began = opened.as_ref().and_then(|open| open.at);
        let mut call =
            opened.as_ref().filter(|_| plan.is_command).map_or_else(|| plan.call(), |open| open.memo.clone());
        call.words.take_if(|_| began.is_some_and(|began| credit::is_quick(began, tx.now)));
        let may_be_credited = plan.is_command && !call.named.is_empty();
        if scanned.is_none() {
            if may_be_credited {
                unreported::confirm_command(tx, &me.id, &self.announcement())?;
            }
            let worktrees = self.record_named(&call)?;
            if !worktrees.is_empty() {
                return Ok(Step::Scan(Scans { worktrees, finishing: Some(call) }));
            }
        }
        if may_be_credited {
            unreported::settle_command(tx, &me.id, &self.announcement(), began)?;
        }
        if opened.is_some() {
            Call::remove(tx, key, &me.id)?;
        }
        if let Some((known, worktree)) =
            call.stashes.as_ref().zip(call.roams.last().and_then(|key| tx.workspace.worktree_by_key(key)))
        {
            for commit in ground::stashes(&worktree.root)?.iter().filter(|commit| !known.contains(commit)) {
                Stashed.put(tx, commit, &me.id)?;
            }
        }
        for target in plan.targets.iter().filter(|target| target.act == Act::Read) {
            reads::note_read(tx, me, &target.worktree, &target.path)?;
        }
        Ok(Step::Done(Verdict::default()))
    }

    /// Records the files that a call named, and returns the worktrees for which that is not enough.
    fn record_named(&self, call: &Call) -> Result<BTreeSet<String>> {
        let Self { tx, me, plan, .. } = *self;
        let announcement = self.announcement();
        let mut to_scan: BTreeSet<String> = call.roams.iter().cloned().collect();
        to_scan.extend(
            call.named
                .iter()
                .filter(|named| named.is_folder || named.moves_to.is_some())
                .map(|named| named.worktree.clone()),
        );
        for group in call.named.chunk_by(|a, b| a.worktree == b.worktree) {
            let Some(worktree) = tx.workspace.worktree_by_key(&group[0].worktree) else { continue };
            let mut aftermath = Aftermath::default();
            for named in group.iter().filter(|named| worktree.place(&named.path).is_some()) {
                let author = Author::certain(
                    Some(me.clone()),
                    call.manners(&named.worktree, &named.path).max().unwrap_or(named.manner),
                );
                let account = call.account(&named.worktree, &named.path);
                if to_scan.contains(&worktree.key)
                    || quick::after(tx, &worktree, &named.path, &author, &announcement, account, &mut aftermath)?
                        == Outcome::NeedsScan
                {
                    to_scan.insert(worktree.key.clone());
                } else if !plan.is_command && !aftermath.has_written(&named.path) {
                    // An edit tool has been at the file, even if nothing of it is saved.
                    mark_edited(tx, me, &worktree.file(&named.path))?;
                }
            }
            aftermath.conclude(tx, &worktree)?;
        }
        Ok(to_scan)
    }
}
