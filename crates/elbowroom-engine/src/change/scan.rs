//! Comparing a worktree with what is on record, and saving what is new.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::author::{Author, Call, Left, Manner, Suspects};
use super::credit::Credit;
use super::disk::{Look, MAX_FILE};
use super::ground::{self, Scanned};
use super::news::{Aftermath, Unsaved};
use super::record::{Origin, Write};
use super::row::Row;
use super::survey::Survey;
use super::text::Content;
use super::track::Track;
use super::version::{Version, id_of};
use super::{quick, retention};
use crate::engine::Tx;
use crate::git::{self, Blob, Statuses};
use crate::memo::Memo;
use crate::{Engine, Result, Time, Worktree};

/// After this a scan saves no more, so that the hook keeps its deadline. The next one carries on.
const BUDGET: Duration = Duration::from_millis(2500);
/// One transaction's share, which bounds both memory and how long other hooks wait for the lock.
const BATCH_FILES: usize = 200;
const BATCH_BYTES: u64 = MAX_FILE;
/// The lock is not fair, so between batches it is left free for as long as a waiting hook sleeps.
const BREATHER: Duration = Duration::from_millis(6);

/// A file whose record may be out of date.
struct Job {
    path: String,
    look: Look,
    /// Whether it has a track.
    known: bool,
    head: Head,
}

enum Head {
    /// The track's base still is what HEAD holds.
    Base,
    /// Git found no difference, and the file has not been touched since.
    Content,
    /// To be read from git.
    Ask,
    Blob(PathBuf, Blob),
    Absent,
}

struct Scan<'a> {
    worktree: &'a Worktree,
    survey: Survey<'a>,
    previous: Option<Scanned>,
    finishing: Option<(&'a str, &'a Call)>,
    /// By new name, the files that have been renamed.
    origins: HashMap<String, (String, Origin)>,
    unsaved: Unsaved,
}

/// Scans a worktree. `finishing` is a session's call that has just ended. Git's index is never written.
pub(crate) fn scan(
    engine: &Engine,
    worktree: &Worktree,
    statuses: &Statuses,
    finishing: Option<(&str, &Call)>,
) -> Result<Unsaved> {
    engine.scanning.store(true, Ordering::Relaxed);
    let started = Instant::now();
    let mut survey = Survey::take(worktree, statuses)?;
    if survey.is_outdated() {
        survey = Survey::take(worktree, &Statuses::default())?;
    }
    let (tracks, previous) =
        engine.read(|tx| Ok((Track::outlines(tx, &worktree.key, "")?, Scanned::get(tx, &worktree.key, "")?)))?;
    let unsaved = Unsaved { left_over: survey.unnamed, ..Unsaved::default() };
    let mut scan = Scan { worktree, survey, previous, finishing, origins: HashMap::new(), unsaved };
    let mut jobs = scan.jobs(&tracks, engine.now())?;
    if !jobs.is_empty() {
        engine.read(|tx| scan.find_renames(tx, &jobs))?;
    }
    // One batch is saved in any case, or nothing ever would be where git alone takes that long.
    let mut is_first = true;
    while !jobs.is_empty() && (std::mem::take(&mut is_first) || started.elapsed() < BUDGET) {
        let mut bytes = 0;
        let fits = |job: &&Job| {
            bytes += job.look.size() + if let Head::Blob(_, blob) = &job.head { blob.size } else { 0 };
            bytes <= BATCH_BYTES
        };
        let count = jobs.iter().take(BATCH_FILES).take_while(fits).count().max(1);
        scan.batch(engine, jobs.drain(..count).collect())?;
        if !jobs.is_empty() {
            std::thread::sleep(BREATHER);
        }
    }
    scan.unsaved.left_over += jobs.len();
    ground::conclude_scan(engine, worktree, &scan.survey, scan.previous.as_ref(), finishing, jobs.is_empty())?;
    Ok(scan.unsaved)
}

impl Scan<'_> {
    /// Files with a record come first and untracked ones last, in case time runs out.
    fn jobs(&mut self, tracks: &[Track], now: Time) -> Result<VecDeque<Job>> {
        let survey = &self.survey;
        let mut paths: BTreeMap<&str, Option<&Track>> = survey.dirty.keys().map(|path| (&**path, None)).collect();
        paths.extend(tracks.iter().map(|track| (&*track.path, Some(track))));
        let mut jobs = Vec::new();
        for (path, track) in paths {
            let (listed, look) = (survey.dirty.get(path), Look::at(&self.worktree.root.join(path)));
            let is_unchanged = track.is_some_and(|track| track.stamp.is_some() && track.stamp == look.stamp());
            let head = match listed {
                _ if survey.top.is_none() => Head::Base,
                Some(listed) if listed.blob.is_some() && track.is_some_and(|track| track.blob == listed.blob) => {
                    Head::Base
                }
                Some(listed) if listed.blob.as_deref() == Some("") => Head::Absent,
                None if look.predates(survey.began) || (is_unchanged && track.is_some_and(|track| track.base == 0)) => {
                    Head::Content
                }
                _ => Head::Ask,
            };
            // A clean track is only kept for an edit that has been announced.
            let is_settled = |track: &Track| match head {
                Head::Base => track.anchored,
                Head::Content => track.content == track.base && track.expected(now).is_some(),
                _ => false,
            };
            if look.size() > MAX_FILE {
                self.unsaved.too_large.extend(listed.is_some().then(|| path.to_owned()));
            } else if !(is_unchanged && track.is_some_and(is_settled)) {
                jobs.push(Job { path: path.to_owned(), look, known: track.is_some(), head });
            }
        }
        let asked: Vec<&str> = jobs.iter().filter(|job| matches!(job.head, Head::Ask)).map(|job| &*job.path).collect();
        let mut blobs = survey.blobs(&asked)?;
        jobs.retain_mut(|job| {
            if matches!(job.head, Head::Ask) {
                job.head = blobs.remove(&job.path).map_or(Head::Absent, |(checkout, blob)| Head::Blob(checkout, blob));
            }
            let is_too_large = matches!(&job.head, Head::Blob(_, blob) if blob.size > MAX_FILE);
            self.unsaved.too_large.extend(is_too_large.then(|| job.path.clone()));
            !is_too_large
        });
        let is_named =
            |path: &str| self.finishing.is_some_and(|(_, call)| call.named.iter().any(|named| named.path == path));
        jobs.sort_by_key(|job| {
            (!job.known && !is_named(&job.path), survey.dirty.get(&job.path).is_some_and(|listed| listed.untracked))
        });
        Ok(jobs.into())
    }

    /// Pairs files that have vanished with where a call said it would move them, or else with their exact copies.
    fn find_renames(&mut self, tx: &Tx, jobs: &VecDeque<Job>) -> Result<()> {
        let (key, suspects) = (&self.worktree.key, Suspects::gather(tx, self.finishing)?);
        let mut bytes = 0;
        for gone in jobs.iter().filter(|job| job.known && !job.look.exists()) {
            let Some(track) =
                Track::load(tx, key, &gone.path)?.filter(|track| track.content != 0 && !track.runs.is_empty())
            else {
                continue;
            };
            let content = Version::load(tx, &track.path, track.content)?.content;
            let mut arrivals = jobs.iter().filter(|job| job.look.exists() && !self.origins.contains_key(&job.path));
            let arrival = match suspects.destination(key, &gone.path) {
                Some(destination) => arrivals.find(|job| job.path == destination),
                None => arrivals.find(|job| {
                    let is_copy = || {
                        self.worktree.place(&job.path).and_then(|place| job.look.read(&place)).as_ref()
                            == Some(&content)
                    };
                    !job.known && job.look.size() == content.body().len() as u64 && job.look.size() > 0 && is_copy()
                }),
            };
            if let Some(arrival) = arrival.filter(|_| bytes < 4 * BATCH_BYTES) {
                bytes += arrival.look.size();
                let (owners, rows) =
                    (track.script(None, content.lines().len())?.owners(), Row::present(tx, key, &track.path)?);
                self.origins.insert(arrival.path.clone(), (track.path, Origin { content, owners, rows }));
            }
        }
        Ok(())
    }

    fn batch(&mut self, engine: &Engine, jobs: Vec<Job>) -> Result<()> {
        let mut wanted = BTreeMap::<_, Vec<_>>::new();
        for job in &jobs {
            if let Head::Blob(checkout, blob) = &job.head {
                wanted.entry(checkout).or_default().push((&job.path, blob));
            }
        }
        let mut heads = HashMap::new();
        for (checkout, files) in &wanted {
            // A filter may fail, or inflate a file past all bounds. Those files count as unsaved.
            let contents =
                git::contents(checkout, &files.iter().map(|file| file.1).collect::<Vec<_>>()).unwrap_or_default();
            heads.extend(files.iter().map(|file| file.0).zip(contents));
        }
        // Asked only once a file's endings differ from HEAD's, which is rare.
        let converted = LazyCell::new(|| converted_among(&wanted));
        let is_converted = |path: &String| converted.contains(path);
        let is_stray = |job: &Job| !job.known && matches!(job.head, Head::Absent);
        let has_room = !jobs.iter().any(is_stray) || engine.read(retention::has_room)?;
        engine.write(|tx| {
            let (suspects, mut aftermath) = (Suspects::gather(tx, self.finishing)?, Aftermath::default());
            for job in &jobs {
                if !has_room && is_stray(job) {
                    self.unsaved.left_over += 1;
                } else if !self.file(tx, job, heads.remove(&job.path), &is_converted, &suspects, &mut aftermath)? {
                    self.unsaved.too_large.push(job.path.clone());
                }
            }
            aftermath.conclude(tx, self.worktree)
        })
    }

    /// Brings one file's record up to date. Returns whether it could be saved.
    fn file(
        &self,
        tx: &Tx,
        job: &Job,
        fetched: Option<Content>,
        is_converted: &dyn Fn(&String) -> bool,
        suspects: &Suspects,
        aftermath: &mut Aftermath,
    ) -> Result<bool> {
        let (key, path) = (&self.worktree.key, &job.path);
        // Looked at again under the lock, since an edit may have come in between. Behind a link, it is gone.
        let place = self.worktree.place(path).unwrap_or_default();
        let look = Look::at(&place);
        let (stamp, Some(content)) = (look.stamp(), look.read(&place)) else { return Ok(false) };
        let stored = Track::load(tx, key, path)?;
        let is_listed = self.survey.dirty.contains_key(path);
        if let Some(mut track) = stored.clone().filter(|track| !is_listed && look.exists() && track.base == 0)
            && quick::is_ignored(tx, self.worktree, &place)? == Some(true)
        {
            // It is not followed any further, but what was seen of it can still be restored.
            Write::new(&Content::default(), &Author::certain(None, Manner::Targeted))
                .record(tx, &mut track, aftermath)?;
            return track.delete(tx).map(|()| true);
        }

        let base = stored.as_ref().map(|track| Version::load(tx, path, track.base)).transpose()?;
        let (head, blob) = match (&job.head, fetched) {
            // Left out of a sparse checkout.
            (Head::Blob(..), _)
                if !is_listed && !look.exists() && stored.as_ref().is_none_or(|track| track.runs.is_empty()) =>
            {
                (content.clone(), None)
            }
            (Head::Blob(_, blob), Some(head)) if head.body().len() as u64 <= MAX_FILE => {
                let is_stored_with_crlf = |ours: bool| !ours && head.body().len() as u64 == blob.size;
                let hidden_from_git = other_endings(&head, base.as_ref().map(|base| &base.content), &content)
                    .filter(|&ours| !is_stored_with_crlf(ours) && is_converted(path));
                (hidden_from_git.map(|ours| head.with_crlf(ours)).unwrap_or(head), Some(blob.key()))
            }
            (Head::Absent, _) => (Content::default(), Some(String::new())),
            (Head::Content, _) if look.stamp() == job.look.stamp() => (content.clone(), None),
            (Head::Base | Head::Content, _) => match base.as_ref().zip(stored.as_ref()) {
                Some((base, track)) => (base.content.clone(), track.blob.clone()),
                None => return Ok(true),
            },
            _ => return Ok(false),
        };
        let mut track = match stored {
            Some(track) => track,
            None => Track::start(tx, key, path, &head)?,
        };

        // A file that an earlier scan had no time for is not the work of whoever is running now.
        let is_recent = job.known || self.previous.as_ref().is_some_and(|previous| !look.predates(previous.began));
        let left = match look.exists() {
            false => Left::Nothing,
            true if content == head => Left::AsInHead,
            true => Left::Changed,
        };
        if id_of(path, &content) != track.content || id_of(path, &head) != track.base || !track.anchored {
            let Credit { earlier, author, .. } = match suspects.namer(key, path, left) {
                Some((author, account)) => Credit::weigh(tx, &track, &content, author, account)?,
                None => Credit::whole(suspects.guess(key, track.expected(tx.now), is_recent)),
            };
            let passed = || self.survey.passed(self.previous.as_ref().map(|previous| previous.reflog_length), path);
            let mut write = Write {
                head: Some(&head),
                base: base.as_ref(),
                passed: &passed,
                renamed_from: self.origins.get(path).map(|(_, origin)| origin),
                renamed_away: !look.exists() && self.origins.values().any(|(from, _)| from == path),
                ..Write::new(&content, &author)
            };
            if let Some((author, content)) = &earlier {
                // HEAD may hold the later write already.
                let head = Some(base.as_ref().map_or(&head, |base| &base.content));
                Write { author, content, head, ..write }.record(tx, &mut track, aftermath)?;
                write.renamed_from = None;
            }
            write.record(tx, &mut track, aftermath)?;
        }
        track.announced = track.expected(tx.now).map(str::to_owned);
        if !is_listed && self.survey.top.is_some() && track.runs.is_empty() && track.announced.is_none() {
            return track.delete(tx).map(|()| true);
        }
        Track { stamp, blob, ..track }.save(tx).map(|()| true)
    }
}

/// The files whose line endings git converts. If it cannot say, that is none, so that no change goes unseen.
fn converted_among<'a>(files: &BTreeMap<&PathBuf, Vec<(&'a String, &Blob)>>) -> HashSet<&'a String> {
    let mut converted = HashSet::new();
    for (checkout, files) in files {
        let names: Vec<&str> = files.iter().map(|(_, blob)| &*blob.path).collect();
        let answers = git::converts_endings(checkout, &names).unwrap_or_default();
        converted.extend(files.iter().zip(answers).filter_map(|((path, _), converts)| converts.then_some(*path)));
    }
    converted
}

/// Git may hand out a file with line endings other than those that it has, and had, in the worktree.
pub(super) fn in_worktree_form(head: Content, base: Option<&Content>, content: &Content) -> Content {
    other_endings(&head, base, content).map(|ours| head.with_crlf(ours)).unwrap_or(head)
}

/// Whether the worktree's are CRLF, where they are not `head`'s.
fn other_endings(head: &Content, base: Option<&Content>, content: &Content) -> Option<bool> {
    let had = base.and_then(Content::uses_crlf);
    let (theirs, ours) = (head.uses_crlf()?, content.uses_crlf().or(had)?);
    (theirs != ours && had.is_none_or(|had| had == ours)).then_some(ours)
}
