//! Compiles `.proto` files and descriptor sets into one descriptor set that includes all its imports.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use miette::Diagnostic;
use prost::Message;
use prost::bytes::Bytes;
use prost_reflect::prost_types::{FileDescriptorProto, FileDescriptorSet};
use protox::Compiler;
use protox::file::{ChainFileResolver, DescriptorSetFileResolver, File, FileResolver, GoogleFileResolver};
use serde::{Deserialize, Serialize};
use tfdata_reflect::{BUILT_IN_DESCRIPTORS, allow_similar_names};
use tfdata_wasm::error;
use tfdata_wasm::error::{Error, Result};
use tfdata_wasm::protobuf::reader::MAX_DEPTH;

use crate::check::{Fault, check_file};

#[derive(Clone, Deserialize)]
pub struct Source {
    /// The name by which other files import it.
    pub name: String,
    /// The path to show in errors.
    pub path: String,
    pub text: String,
}

#[derive(Serialize)]
pub struct Import {
    name: String,
    /// The line and the column of the statement.
    position: String,
}

/// Google's well-known types and TensorFlow's messages.
fn built_in_files() -> ChainFileResolver {
    let mut files = ChainFileResolver::new();
    files.add(GoogleFileResolver::new());
    files.add(
        DescriptorSetFileResolver::decode(BUILT_IN_DESCRIPTORS).expect("the build script wrote valid descriptors"),
    );
    files
}

pub fn is_built_in(name: &str) -> bool {
    built_in_files().open_file(name).is_ok()
}

/// Parses and checks one file, and lists its imports.
pub fn imports(source: &Source) -> Result<Vec<Import>> {
    /// The number of `dependency` in `FileDescriptorProto`.
    const DEPENDENCY: i32 = 3;
    check_depth(source)?;
    let file = File::from_source(&source.name, &source.text).map_err(|cause| located(&cause, Some(source)))?;
    let descriptor = file.file_descriptor_proto();
    check_file(descriptor).map_err(|fault| fault_in_source(&fault, descriptor, source))?;
    let locations = descriptor.source_code_info.iter().flat_map(|info| &info.location);
    let import = |index: i32, span: &[i32]| Import {
        name: descriptor.dependency[index as usize].clone(),
        position: line_and_column(span),
    };
    let imports = locations.filter_map(|location| match location.path[..] {
        [DEPENDENCY, index] => Some(import(index, &location.span)),
        _ => None,
    });
    Ok(imports.collect())
}

/// `descriptor_sets` is the concatenation of any number of them, which is itself one set.
pub fn compile(sources: Vec<Source>, descriptor_sets: &[u8]) -> Result<Vec<u8>> {
    let not_a_set = |cause: &dyn std::fmt::Display| error!(Malformed, "this is not a FileDescriptorSet: {cause}");
    let set = FileDescriptorSet::decode(descriptor_sets).map_err(|cause| not_a_set(&cause))?;
    let compiled_names = set.file.iter().map(|file| file.name().to_owned());
    let names: Vec<_> = sources.iter().map(|source| source.name.clone()).chain(compiled_names).collect();
    if names.is_empty() || names.contains(&String::new()) {
        return Err(not_a_set(&"it lists no files by name"));
    }
    set.file.iter().try_for_each(check_compiled_file)?;
    let sources = Sources(sources.into_iter().map(|source| (source.name.clone(), source)).collect());
    let mut files = ChainFileResolver::new();
    files.add(sources.clone());
    files.add(
        DescriptorSetFileResolver::decode(Bytes::copy_from_slice(descriptor_sets))
            .map_err(|cause| not_a_set(&cause))?,
    );
    files.add(built_in_files());
    let missing = set.file.iter().find_map(|file| {
        let missing = file.dependency.iter().find(|name| !names.contains(name) && !is_built_in(name))?;
        Some(error!(Incomplete, "{} imports \"{missing}\", which the descriptor set lacks", file.name()))
    });
    if let Some(error) = missing {
        return Err(error.with_advice("Create the set with protoc's --include_imports"));
    }
    let relabelled = Rc::<RefCell<HashSet<String>>>::default();
    let mut compiler = Compiler::with_file_resolver(Relabelling { files, relabelled: relabelled.clone() });
    compiler.include_imports(true).open_files(names).map_err(|cause| {
        match cause.file().and_then(|name| sources.0.get(name)) {
            // protox does not have the text of such a file, and so gives no position in it.
            Some(source) if relabelled.borrow().contains(&source.name) => {
                error!(Malformed, "{}: {cause}", source.path)
            }
            source => located(&cause, source),
        }
    })?;
    let mut compiled = compiler.file_descriptor_set();
    for file in compiled.file.iter_mut().filter(|file| relabelled.borrow().contains(file.name())) {
        file.syntax = Some("proto3".to_owned());
    }
    Ok(compiled.encode_to_vec())
}

fn check_compiled_file(file: &FileDescriptorProto) -> Result<()> {
    let name = file.name();
    match file.syntax.as_deref() {
        None | Some("proto2" | "proto3") => {
            check_file(file).map_err(|fault| error!(Malformed, "{name}: {}", fault.cause))
        }
        Some("editions") => Err(error!(Unsupported, "{name}: editions are not supported. Use proto2 or proto3 syntax")),
        Some(other) => Err(error!(Malformed, "{name}: the syntax \"{other}\" is neither proto2 nor proto3")),
    }
}

fn fault_in_source(Fault { cause, path }: &Fault, file: &FileDescriptorProto, source: &Source) -> Error {
    match file.source_code_info.iter().flat_map(|info| &info.location).find(|location| location.path == *path) {
        Some(location) => error!(Malformed, "{}:{}: {cause}", source.path, line_and_column(&location.span)),
        None => error!(Malformed, "{}: {cause}", source.path),
    }
}

fn line_and_column(span: &[i32]) -> String {
    format!("{}:{}", span[0] + 1, span[1] + 1)
}

/// Applies `allow_similar_names` to each file that protox opens, and notes those that it changed.
struct Relabelling {
    files: ChainFileResolver,
    relabelled: Rc<RefCell<HashSet<String>>>,
}

impl FileResolver for Relabelling {
    fn open_file(&self, name: &str) -> std::result::Result<File, protox::Error> {
        let file = self.files.open_file(name)?;
        let mut descriptor = file.file_descriptor_proto().clone();
        if !allow_similar_names(&mut descriptor) {
            return Ok(file);
        }
        self.relabelled.borrow_mut().insert(name.to_owned());
        Ok(File::from_file_descriptor_proto(descriptor))
    }
}

#[derive(Clone)]
struct Sources(HashMap<String, Source>);

impl FileResolver for Sources {
    fn open_file(&self, name: &str) -> std::result::Result<File, protox::Error> {
        File::from_source(name, &self.0.get(name).ok_or_else(|| protox::Error::file_not_found(name))?.text)
    }
}

fn located(cause: &protox::Error, source: Option<&Source>) -> Error {
    let error = error!(Malformed, "{cause}");
    // An error about a name that is defined twice has two labels, and the later one is at fault.
    let offset = cause.labels().and_then(|labels| labels.map(|label| label.offset()).max());
    match source {
        Some(source) => at(error, source, offset.unwrap_or(source.text.trim_end().len())),
        None => error.in_file(cause.file().unwrap_or_default()),
    }
}

/// Puts `path:line:column` in front, as compilers do.
fn at(error: Error, Source { path, text, .. }: &Source, offset: usize) -> Error {
    let before = &text[..text.floor_char_boundary(offset)];
    let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
    Error::new(error.code, format_args!("{path}:{}:{column}: {}", before.matches('\n').count() + 1, error.cause))
}

/// protox recurses for each level of nesting, and has no limit of its own.
fn check_depth(source: &Source) -> Result<()> {
    let (text, mut offset, mut depth) = (source.text.as_bytes(), 0, 0_u32);
    let after =
        |start: usize, end: &str| source.text[start..].find(end).map_or(text.len(), |at| start + at + end.len());
    while offset < text.len() {
        offset = match text[offset..] {
            [b'/', b'/', ..] => after(offset, "\n"),
            [b'/', b'*', ..] => after(offset + 2, "*/"),
            [quote @ (b'"' | b'\''), ..] => end_of_string(text, offset + 1, quote),
            [b'{' | b'<', ..] if depth == MAX_DEPTH => {
                return Err(at(error!(Limit, "declarations are nested more than {MAX_DEPTH} deep"), source, offset));
            }
            [byte, ..] => {
                depth = (depth + u32::from(b"{<".contains(&byte))).saturating_sub(b"}>".contains(&byte).into());
                offset + 1
            }
            [] => break,
        };
    }
    Ok(())
}

fn end_of_string(text: &[u8], mut offset: usize, quote: u8) -> usize {
    while text.get(offset).is_some_and(|byte| ![quote, b'\n'].contains(byte)) {
        offset += if text[offset] == b'\\' { 2 } else { 1 };
    }
    offset + 1
}
