//! Compression against a basis, so that a text costs only what it adds to another. An empty basis is none.

use zstd_safe::{CCtx, CParameter, DCtx};

use crate::change::MAX_FILE;
use crate::{Code, Error, Result};

pub(crate) fn compress(bytes: &[u8], basis: &[u8]) -> Result<Vec<u8>> {
    let mut context = CCtx::create();
    let mut data = Vec::with_capacity(zstd_safe::compress_bound(bytes.len()));
    let far = basis.len() > 128 << 10;
    let parameters =
        [CParameter::CompressionLevel(1), CParameter::WindowLog(25), CParameter::EnableLongDistanceMatching(far)];
    let done = parameters.into_iter().try_for_each(|parameter| context.set_parameter(parameter).map(drop));
    let done = done.and_then(|()| context.ref_prefix(basis)).and_then(|_| context.compress2(&mut data, bytes));
    done.map_err(|code| Error::new(Code::Io, format!("Compression failed: {}.", zstd_safe::get_error_name(code))))?;
    Ok(data)
}

/// `None` if the data is damaged.
pub(crate) fn decompress(data: &[u8], size: u32, basis: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = Vec::with_capacity((u64::from(size) <= 2 * MAX_FILE).then_some(size as usize)?);
    let mut context = DCtx::create();
    context.ref_prefix(basis).and_then(|_| context.decompress(&mut bytes, data)).ok()?;
    Some(bytes)
}
