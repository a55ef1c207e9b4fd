//! A Markdown checklist or a beads export, imported into an empty store.
#![no_main]

use elbowroom_engine::item::ImportItems;
use elbowroom_fuzz::json::mutate;
use elbowroom_fuzz::{Store, assert_clear};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| elbowroom_fuzz::check(bytes, 1 << 9, properties));
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max: usize, seed: u32| { mutate(data, size, max, seed) });

fn properties(text: &str) {
    let store = Store::default();
    let import = |text: &str| store.run(ImportItems { text: text.to_owned(), list: None });
    match import(text) {
        Err(error) => {
            assert_clear(&error);
            assert!(store.is_unwritten());
        }
        Ok(first) => {
            // The same plan as Windows saves it adds nothing.
            let again = import(&format!("\u{feff}{}", text.replace("\r\n", "\n").replace('\n', "\r\n"))).unwrap();
            assert_eq!((again.added.len(), again.existing), (0, first.added.len() + first.existing));
            // No text hides a later task without a word.
            if let Ok(longer) = import(&format!("{text}\n\n- [ ] The last")).inspect_err(assert_clear) {
                assert_eq!(longer.added.len() + longer.existing, again.existing + 1);
            }
            store.assert_sound();
        }
    }
}
