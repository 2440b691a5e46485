//! Prepares a source file, as any editor saved it, for its compiler.

use encoding_rs::{Encoding, UTF_8};

use crate::model::encoding;

pub struct Source {
    /// With LF line ends and no byte-order mark.
    pub bytes: Vec<u8>,
    /// What it was saved in.
    pub encoding: &'static Encoding,
    /// Whether `bytes` were converted to UTF-8 from a legacy encoding.
    pub is_converted: bool,
}

impl Source {
    /// A source in a legacy encoding is converted to UTF-8, unless it declares that encoding to its
    /// compiler, or the compiler takes `any_bytes`. Such a program may count or compare those bytes.
    pub fn new(saved: &[u8], any_bytes: bool) -> Self {
        let encoding::Decoded { text, encoding } = encoding::decode(saved);
        if encoding::unicode_form(saved).is_some() {
            return Self { bytes: text.into_bytes(), encoding, is_converted: false };
        }
        // An editor's template often declares UTF-8 at the top of a file that is not.
        let declared = declaration(saved).map(Encoding::for_label).filter(|it| *it != Some(UTF_8));
        match declared {
            Some(declared) => {
                let encoding = declared.unwrap_or(encoding);
                Self { bytes: with_plain_line_ends(saved), encoding, is_converted: false }
            }
            None if any_bytes => {
                let bytes = escape_false_backslashes(with_plain_line_ends(saved), encoding);
                Self { bytes, encoding, is_converted: false }
            }
            None => Self { bytes: text.into_bytes(), encoding, is_converted: encoding != UTF_8 },
        }
    }
}

/// A shell script, which keeps the bytes of any legacy encoding.
pub fn tidy_script(saved: &[u8]) -> Vec<u8> {
    match encoding::unicode_form(saved) {
        Some(_) => encoding::decode(saved).text.into_bytes(),
        None => with_plain_line_ends(saved),
    }
}

/// The label in a comment such as Python's `# -*- coding: gbk -*-`.
fn declaration(source: &[u8]) -> Option<&[u8]> {
    let lines = source.split(|&byte| byte == b'\n').take(2);
    lines.filter(|line| line.starts_with(b"#")).find_map(|line| {
        let at = line.windows(7).position(|it| it == b"coding:" || it == b"coding=")?;
        line[at + 7..].trim_ascii_start().split(u8::is_ascii_whitespace).next()
    })
}

fn with_plain_line_ends(source: &[u8]) -> Vec<u8> {
    let source = source.strip_suffix(b"\x1a").unwrap_or(source);
    let kept = (0..source.len()).filter(|&at| !source[at..].starts_with(b"\r\n"));
    kept.map(|at| if source[at] == b'\r' { b'\n' } else { source[at] }).collect()
}

/// In Big5, Shift_JIS and GBK, the second byte of a character such as `功` or `表` is that of a
/// backslash. A compiler that reads bytes would take it for an escape in a string, and would join
/// the next line to a comment. As the octal escape `\134` it is the same byte, and does no harm.
fn escape_false_backslashes(source: Vec<u8>, encoding: &'static Encoding) -> Vec<u8> {
    if encoding == UTF_8 || encoding.is_single_byte() {
        return source;
    }
    let mut escaped = Vec::with_capacity(source.len());
    let mut rest = &source[..];
    for piece in source.split_inclusive(|&byte| byte == b'\\') {
        escaped.extend(piece);
        rest = &rest[piece.len()..];
        let is_false = piece.ends_with(b"\\")
            && !encoding.decode_without_bom_handling(piece).0.ends_with('\\');
        let is_meant = match rest {
            // `"Olá\n"` in Windows-1252 has such a pair too, should it be taken for one of these.
            [b'n', ..] => true,
            [b'\\', b'n' | b't', ..] => false,
            // Authors who know of the trouble add a second backslash themselves.
            [b'\\', ..] => true,
            _ => false,
        };
        if is_false && !is_meant {
            escaped.extend(b"134");
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use encoding_rs::{GBK, SHIFT_JIS};

    use super::*;

    #[test]
    fn a_source_is_converted_only_if_its_compiler_needs_that() {
        for (first_line, any_bytes, is_converted) in [
            ("", false, true),
            ("", true, false),
            ("# -*- coding: gbk -*-", false, false),
            ("# coding=cp936", false, false),
            ("# -*- coding: utf-8 -*-", false, true),
        ] {
            let text = format!("{first_line}\nprint('输出两个整数的和')\n");
            let source = Source::new(&GBK.encode(&text.replace('\n', "\r\n")).0, any_bytes);
            assert_eq!(source.bytes, *if is_converted { UTF_8 } else { GBK }.encode(&text).0);
            assert_eq!((source.encoding, source.is_converted), (GBK, is_converted));
        }
    }

    #[test]
    fn half_of_a_character_is_no_backslash() {
        let saved = |text| SHIFT_JIS.encode(text).0.into_owned();
        let source = Source::new(&saved("// たしざんの機能\nputs(\"表\\n\");"), true);
        assert_eq!(source.bytes, saved("// たしざんの機能134\nputs(\"表134\\n\");"));
        let worked_around = saved("// たしざんです\nputs(\"表\\\");");
        assert_eq!(Source::new(&worked_around, true).bytes, worked_around);
    }
}
