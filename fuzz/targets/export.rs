//! An export, imported into an empty store.
#![no_main]

use elbowroom_engine::export::Import;
use elbowroom_fuzz::json::mutate;
use elbowroom_fuzz::{Store, assert_clear};
use libfuzzer_sys::Corpus;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| -> Corpus { elbowroom_fuzz::check(bytes, 1 << 12, properties) });
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max: usize, seed: u32| { mutate(data, size, max, seed) });

fn properties(text: &str) -> Corpus {
    let store = Store::default();
    let import = || store.run(Import { text: text.to_owned() });
    match import() {
        Err(error) => {
            assert_clear(&error);
            assert!(store.is_unwritten());
            // The ways of being refused are so many that they would crowd the rest out.
            Corpus::Reject
        }
        Ok(_) => {
            let once = store.export();
            import().unwrap();
            assert_eq!(store.export(), once, "importing again changes nothing");
            store.assert_sound();
            Corpus::Keep
        }
    }
}
