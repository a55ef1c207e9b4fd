//! Replies of the commands that look after the store: activity, settings, integrity and pruning.

use elbowroom_engine::activity::{Activity, Event, known_kinds};
use elbowroom_engine::config::{Setting, Settings};
use elbowroom_engine::gc::Collected;
use elbowroom_engine::integrity::{Integrity, Problem};

use super::Page;
use super::words::{self, count, name, plain, quoted};

impl Page {
    pub(crate) fn activity(&mut self, activity: &Activity, kind: Option<&str>) {
        if activity.events.is_empty() {
            self.line("No activity matches.");
            if let Some(kind) = kind.filter(|kind| !known_kinds().contains(kind)) {
                let known = Vec::from_iter(known_kinds()).join(", ");
                self.line(format!("{} is not one of Elbowroom's kinds, which are: {known}.", quoted(kind)));
            }
        }
        let row = |event: &Event| {
            let [session, path] =
                [&event.name, &event.path].map(|field| field.as_deref().map(name).unwrap_or_default());
            let summary = if event.summary.is_empty() { String::new() } else { quoted(&event.summary) };
            [self.ago(event.at), session, name(&event.kind), path, summary]
        };
        self.rows(&activity.events.iter().map(row).collect::<Vec<_>>());
        self.rest(activity.more);
    }

    pub(crate) fn logged(&mut self, event: &Event) {
        self.line(format!("Logged {} on {}.", name(&event.kind), name(event.path.as_deref().unwrap_or_default())));
    }

    pub(crate) fn settings(&mut self, settings: &Settings) {
        let row = |setting: &Setting| {
            let default = if setting.value == setting.default {
                String::new()
            } else {
                format!(" (default {})", setting.default)
            };
            [setting.key.clone(), plain(&setting.value), format!("{}{default}", setting.about)]
        };
        self.rows(&settings.settings.iter().map(row).collect::<Vec<_>>());
    }

    pub(crate) fn setting_value(&mut self, setting: &Setting) {
        self.line(plain(&setting.value));
    }

    pub(crate) fn setting_changed(&mut self, setting: &Setting) {
        self.line(format!("{} is now {}.", setting.key, plain(&setting.value)));
    }

    pub(crate) fn integrity(&mut self, integrity: &Integrity) {
        self.list(&integrity.findings, |page, finding| {
            let claim = &finding.claim;
            let fault = match (finding.problem, claim.lapse) {
                (Problem::SecondHolder, _) | (_, None) => {
                    "has a second holder; one of them should release it".to_owned()
                }
                (_, Some(lapse)) => format!("is stale: it {}", page.lapsed(lapse, claim.expires_at)),
            };
            format!(
                "The claim of {} on {} {fault}.",
                name(&claim.holder.name),
                words::subject(claim.kind, &claim.subject)
            )
        });
        self.line(match integrity.findings.len() {
            0 => "The store is sound, and no claim is stale.".to_owned(),
            found => format!("The store is sound, with {}. `elbow gc` clears stale claims.", count(found, "finding")),
        });
    }

    pub(crate) fn collected(&mut self, collected: &Collected) {
        self.line(format!(
            "Removed {}, {}, {} and {}.",
            count(collected.claims, "lapsed claim"),
            count(collected.sessions, "old session"),
            count(collected.events, "old event"),
            count(collected.versions, "old version"),
        ));
        if collected.purged > 0 {
            let purged = count(collected.purged, "saved version");
            self.line(format!(
                "Erased {purged} for good. A file that is still changed is saved again unless git ignores it."
            ));
        }
    }
}
