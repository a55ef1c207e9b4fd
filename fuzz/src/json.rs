//! Mutation that keeps JSON well formed, since changing bytes seldom gets past its syntax.

use libfuzzer_sys::fuzzer_mutate;
use serde_json::{Value, json};

/// For `fuzz_mutator!`. Mostly changes one value in a series of JSON documents, and otherwise changes bytes.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut random = fastrand::Rng::with_seed(seed.into());
    let documents = serde_json::Deserializer::from_slice(&data[..size]).into_iter().collect::<Result<Vec<Value>, _>>();
    let Some(mut documents) = documents.ok().filter(|all| !all.is_empty() && random.u8(..8) > 0) else {
        return fuzzer_mutate(data, size, max_size);
    };
    // Taking a value from elsewhere makes records refer to each other.
    let other = pick(&mut random.choice(&documents).unwrap().clone(), &mut random).take();
    if random.u8(..10) == 0 {
        documents.push(random.choice(&documents).unwrap().clone());
    }
    let document = random.choice(&mut documents).unwrap();
    change(pick(document, &mut random), other, &mut random);
    let text: String = documents.iter().map(|document| format!("{document}\n")).collect();
    if text.len() > max_size {
        return fuzzer_mutate(data, size, max_size);
    }
    data[..text.len()].copy_from_slice(text.as_bytes());
    text.len()
}

fn pick<'a>(value: &'a mut Value, random: &mut fastrand::Rng) -> &'a mut Value {
    let count = value.as_array().map(Vec::len).or(value.as_object().map(|fields| fields.len())).unwrap_or(0);
    if count == 0 || random.u8(..8) == 0 {
        return value;
    }
    let index = random.usize(..count);
    match value {
        Value::Array(items) => pick(&mut items[index], random),
        _ => pick(value.as_object_mut().unwrap().values_mut().nth(index).unwrap(), random),
    }
}

fn change(value: &mut Value, other: Value, random: &mut fastrand::Rng) {
    match (random.u8(..6), value) {
        (0, value) => *value = other,
        (1, value) => *value = random.choice([json!(null), json!(""), json!(true), json!(1), json!([])]).unwrap(),
        (_, Value::String(text)) => {
            let mut bytes = [text.as_bytes(), &[0; 32]].concat();
            let (room, size) = (bytes.len(), text.len());
            let size = fuzzer_mutate(&mut bytes, size, room);
            *text = String::from_utf8_lossy(&bytes[..size]).into_owned();
        }
        (_, Value::Number(number)) => {
            *number = random.choice([-1, 0, 1, 2, 3, 255, u32::MAX.into(), i64::MAX]).unwrap().into();
        }
        (_, Value::Array(items)) if random.bool() => items.push(random.choice(&*items).cloned().unwrap_or(other)),
        (_, Value::Array(items)) => drop(items.pop()),
        (_, Value::Object(fields)) => fields.retain(|_, _| random.u8(..8) > 0),
        (_, Value::Bool(flag)) => *flag = !*flag,
        (_, value @ Value::Null) => *value = other,
    }
}
