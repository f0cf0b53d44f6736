//! Unpacks a reply's body. The bytes decide and not the header, which servers often get wrong.

use std::io::Read;

use flate2::bufread::{DeflateDecoder, GzDecoder, ZlibDecoder};

pub(super) const ACCEPTED: &str = "gzip, deflate, br";

/// `None` if the body is not packed. `label` is its `Content-Encoding`, in lower case.
pub(super) fn unpacker<'a>(label: &str, body: &'a [u8]) -> Option<Box<dyn Read + Send + 'a>> {
    let is_zlib = |method: u8, flags| {
        method & 15 == 8 && u16::from_be_bytes([method, flags]).is_multiple_of(31)
    };
    Some(match (label, body) {
        (_, []) => return None,
        (_, [0x1F, 0x8B, ..]) => Box::new(GzDecoder::new(body)),
        ("deflate", &[method, flags, ..]) if is_zlib(method, flags) => {
            Box::new(ZlibDecoder::new(body))
        }
        ("deflate", _) => Box::new(DeflateDecoder::new(body)),
        ("br", _) => Box::new(brotli_decompressor::Decompressor::new(body, 4096)),
        _ => return None,
    })
}
