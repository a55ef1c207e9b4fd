//! Lists take short cuts to stay quick. They must still find and count what a plain reading would.

mod common;

use std::sync::{Arc, Mutex};

use elbowroom_engine::activity::{ListActivity, Since};
use elbowroom_engine::claim::{Subjects, Take};
use elbowroom_engine::config::SetSetting;
use elbowroom_engine::item::{AddItem, Fields, Filter, ListItems, Step, UpdateItem};
use elbowroom_engine::view::GetPicture;
use elbowroom_engine::{Caller, Clock, Engine, Span, Time};

fn on_both(test: impl Fn(&Engine, &Caller, &dyn Fn(Span))) {
    let (dir, now) =
        (tempfile::tempdir().unwrap(), Arc::new(Mutex::<Time>::new("2027-01-01T00:00:00Z".parse().unwrap())));
    let hands = Arc::clone(&now);
    let clock: Clock = Arc::new(move || *hands.lock().unwrap());
    for engine in common::engines(dir.path(), &clock) {
        test(&engine, &Caller::named("A"), &|span| {
            let mut now = now.lock().unwrap();
            *now = *now + span;
        });
    }
}

#[test]
fn items_are_counted_by_list_and_found_through_escapes() {
    on_both(|engine, me, wait| {
        for (key, title, list) in
            [("a", r#"Say "hi"\now"#, "Web"), ("b", "ÉCOLE", "web"), ("c", "Third", "api"), ("d", "4", "api")]
        {
            let fields = Fields { title: Some(title.into()), list: Some(list.into()), ..Fields::default() };
            engine.run(me, AddItem { key: Some(key.into()), fields, ..AddItem::default() }).unwrap();
        }
        let update = |key: &str, step| {
            wait(Span::minutes(1));
            engine.run(me, UpdateItem { key: key.into(), step, note: None, revision: None, if_held: false }).unwrap();
        };
        update("d", Step::Edit(Fields { list: Some("WEB".into()), ..Fields::default() }));
        update("c", Step::Tick);
        update("b", Step::Tick);
        let subjects = Subjects { items: vec!["a".into()], ..Subjects::default() };
        engine.run(me, Take { subjects, ..Take::default() }).unwrap();

        let count = |status, list: &str| {
            let request = ListItems { status: Some(status), list: Some(list.into()), find: None, limit: Some(0) };
            engine.run(me, request).unwrap().more
        };
        assert_eq!([count(Filter::All, "web"), count(Filter::Ready, "web"), count(Filter::Open, "api")], [3, 1, 0]);
        let find = |words: &str| {
            let found = engine.run(me, ListItems { find: Some(words.into()), ..ListItems::default() }).unwrap();
            found.items.into_iter().map(|entry| entry.item.key).collect::<String>()
        };
        assert_eq!([r#"HI"\n"#, "école", "priority", "web say"].map(find), ["a", "b", "", "a"]);
        let columns = engine.run(me, GetPicture { limit: 1, find: None }).unwrap().columns;
        let first = [columns.ready, columns.claimed, columns.done].map(|it| (it.items[0].item.key.clone(), it.more));
        assert_eq!(first, [("d".into(), 0), ("a".into(), 0), ("b".into(), 1)]);
    });
}

#[test]
fn a_long_record_is_counted_and_searched_to_its_start() {
    on_both(|engine, me, wait| {
        let set = |value: &str| engine.run(me, SetSetting { key: "mode".into(), value: Some(value.into()) }).unwrap();
        set("enforce");
        let subjects = Subjects { resources: (0..2500).map(|n| format!("r{n}")).collect(), ..Subjects::default() };
        engine.run(me, Take { subjects, ..Take::default() }).unwrap();
        wait(Span::minutes(10));
        set("warn");

        let count = |request| {
            let found = engine.run(me, ListActivity { limit: Some(2), ..request }).unwrap();
            found.events.len() + found.more
        };
        let since = |minutes| Some(Since::Ago(Span::minutes(minutes)));
        assert_eq!(count(ListActivity::default()), 2503);
        assert_eq!(count(ListActivity { since: since(11), ..ListActivity::default() }), 2503);
        assert_eq!(count(ListActivity { since: since(9), ..ListActivity::default() }), 1);
        assert_eq!(count(ListActivity { kind: Some("claim".into()), ..ListActivity::default() }), 2500);
        assert_eq!(count(ListActivity { words: vec!["MODE".into()], ..ListActivity::default() }), 2);
    });
}
