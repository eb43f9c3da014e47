//! Decides whether a dataset has the fields that a condition names, and the kinds of value that it needs.

use std::rc::Rc;

use arrow_schema::{DataType, Field};

use super::named_field::Naming;
use super::{Condition, Expression, Function, Term, Usage, error_at};
use crate::batch::field::SPEC;
use crate::batch::{FieldExt, Role};
use crate::dataset::{MessagePath, Suggestions};
use crate::error;
use crate::error::{Error, Reason, Result};
use crate::tensor::DType;
use crate::tensor::spec::Spec;

/// A set of [`NUMBERS`] and [`STRINGS`].
type Kinds = u8;
const NUMBERS: Kinds = 1;
const STRINGS: Kinds = 2;

/// What is known of one of the condition's names.
#[derive(Clone, Copy, Default)]
struct Known {
    is_field: bool,
    is_group: bool,
    kinds: Kinds,
}

pub struct Check {
    condition: Rc<Condition>,
    naming: Naming,
    known: Vec<Known>,
    suggestions: Suggestions,
    /// Whether the types so far leave room for fields that they do not list.
    is_open: bool,
}

/// The outcome of checking the kinds of value, as far as they are known.
#[derive(Default)]
struct Verdict {
    /// Some part of the condition has not yet had the kind that it needs.
    is_pending: bool,
    /// The first part that has had only the other kind. A field with no values conflicts with nothing.
    conflict: Option<Error>,
}

impl Check {
    /// Fails if the declared type already shows a fault. `messages` has an item for each name.
    pub fn new(
        condition: &Rc<Condition>,
        declared: &Field,
        naming: Naming,
        messages: &[Option<MessagePath>],
    ) -> Result<Self> {
        let known = |message: &Option<MessagePath>| match message {
            Some(path) => Known { is_field: path.exists == Some(true), is_group: false, kinds: kinds_of(path.dtype) },
            None => Known::default(),
        };
        let mut check = Self {
            condition: condition.clone(),
            naming,
            known: messages.iter().map(known).collect(),
            suggestions: Suggestions::default(),
            is_open: false,
        };
        check.note_type(declared, "", true);
        let fault = if check.is_open { check.verdict().conflict } else { check.fault() };
        fault.map_or(Ok(check), Err)
    }

    /// Notes all the fields of a type. The entries of a declared map only stand for those that there may be.
    pub fn note_type(&mut self, field: &Field, path: &str, is_declared: bool) {
        let role = field.role();
        self.is_open |= matches!(role, Some(Role::Features | Role::Object | Role::Map | Role::Choice));
        match field.data_type() {
            _ if is_declared && field.entry(SPEC).is_some() => self.note_spec(field.declared_spec(), path),
            DataType::List(items) | DataType::FixedSizeList(items, _) => self.note_type(items, path, is_declared),
            DataType::Struct(children) => {
                match role {
                    Some(Role::Features) => {}
                    Some(role) if role.is_wrapper() && children.is_empty() => self.note_field(path, None),
                    Some(role) if role.is_wrapper() => {}
                    _ => self.update(path, true, |known| known.is_group = true),
                }
                let is_listed = |child: &Field| match role {
                    Some(Role::Ragged | Role::Sparse) => child.name() == "values",
                    Some(Role::Tensor) => child.name() == "data",
                    Some(Role::Map) => !is_declared,
                    _ => true,
                };
                for child in children.iter().filter(|child| is_listed(child)) {
                    self.note_type(child, &field.path_to(path, child.name()), is_declared);
                }
            }
            DataType::Null if path.is_empty() => self.is_open = true,
            other => {
                // An empty file is taken for one of undecoded records, and no name is wrong for it.
                self.is_open |= *other == DataType::Null || path.is_empty() && *other == DataType::Binary;
                self.note_field(path, field.leaf().map(|leaf| leaf.dtype));
            }
        }
    }

    fn note_spec(&mut self, spec: Option<Spec>, path: &str) {
        let dtype = match spec {
            Some(Spec::Tensor(dtype, ..) | Spec::Sparse(dtype, _) | Spec::Ragged(dtype, ..)) => Some(dtype),
            _ => None,
        };
        // An optional or a variant may hold anything.
        let dtype = dtype.filter(|dtype| *dtype != DType::VARIANT);
        self.is_open |= dtype.is_none();
        self.note_field(path, dtype);
    }

    pub fn note_field(&mut self, path: &str, dtype: Option<DType>) {
        self.update(path, false, |known| {
            *known = Known { is_field: true, kinds: known.kinds | kinds_of(dtype), ..*known }
        });
        self.naming.names_of(path, false).for_each(|name| self.suggestions.add(name));
    }

    fn update(&mut self, path: &str, is_group: bool, change: impl Fn(&mut Known)) {
        for own in self.naming.names_of(path, is_group) {
            let position = self.condition.names.iter().position(|name| name.text == own);
            position.into_iter().for_each(|position| change(&mut self.known[position]));
        }
    }

    /// Whether no further element can lead to a fault.
    pub fn is_settled(&self) -> bool {
        self.unknown_name().is_none() && !self.verdict().is_pending
    }

    /// The fault that there is if no further element shows anything new.
    pub fn fault(&self) -> Option<Error> {
        let Some(position) = self.unknown_name() else { return self.verdict().conflict };
        let name = &self.condition.names[position].text;
        let cause = if self.known[position].is_group {
            format!("\"{name}\" is a group of fields, so only len(), size() and has() apply to it")
        } else {
            format!("no element has the field \"{name}\"")
        };
        let closest = self.suggestions.closest(name);
        let hint = closest.map(|closest| format!(". The closest name is \"{closest}\"")).unwrap_or_default();
        Some(error!(InvalidArgument, "{cause}{hint}").with_reason(Reason::UnknownField).in_field(name))
    }

    /// The position of the first name that no field has had.
    pub fn unknown_name(&self) -> Option<usize> {
        self.condition.names.iter().zip(&self.known).position(|(name, known)| match name.usage {
            Usage::Presence => false,
            Usage::Extent => !known.is_field && !known.is_group,
            Usage::Values => !known.is_field,
        })
    }

    fn verdict(&self) -> Verdict {
        let mut verdict = Verdict::default();
        self.expect_truth(&self.condition.root, &mut verdict);
        verdict
    }

    fn expect_truth(&self, expression: &Expression, verdict: &mut Verdict) {
        let cause = || "a string is neither true nor false. Compare it, or use has()".to_owned();
        self.expect([self.visit(expression, verdict), NUMBERS], expression, &cause, verdict);
    }

    /// Returns the kinds of the expression's values.
    fn visit(&self, expression: &Expression, verdict: &mut Verdict) -> Kinds {
        let name = |field: usize| &self.condition.names[field].text;
        let held = |field: usize| if self.known[field].kinds == STRINGS { "strings" } else { "numbers" };
        match &expression.term {
            Term::Text(_) => return STRINGS,
            Term::Field(field) => return self.known[*field].kinds,
            Term::Not(operand) => self.expect_truth(operand, verdict),
            Term::All(operands) | Term::Any(operands) => {
                operands.iter().for_each(|each| self.expect_truth(each, verdict))
            }
            &Term::Call(function, field, _) if function.usage() == Usage::Values => {
                let wanted = if function == Function::Contains { STRINGS } else { NUMBERS };
                let cause =
                    || format!("{}() does not apply to {}, which holds {}", function.name(), name(field), held(field));
                self.expect([self.known[field].kinds, wanted], expression, &cause, verdict);
            }
            Term::Compare(_, sides) => {
                let cause = || {
                    let holds = match (&sides[0].term, &sides[1].term) {
                        (Term::Field(field), _) | (_, Term::Field(field)) => {
                            format!("{} holds {}", name(*field), held(*field))
                        }
                        _ => "one side holds strings".to_owned(),
                    };
                    format!("{holds}, and a number cannot be compared with a string")
                };
                self.expect(
                    [self.visit(&sides[0], verdict), self.visit(&sides[1], verdict)],
                    expression,
                    &cause,
                    verdict,
                );
            }
            Term::Number(..) | Term::Index | Term::Call(..) => {}
        }
        NUMBERS
    }

    /// The two sets must have a kind in common.
    fn expect(&self, [a, b]: [Kinds; 2], expression: &Expression, cause: &dyn Fn() -> String, verdict: &mut Verdict) {
        verdict.is_pending |= a & b == 0;
        if a & b == 0 && a != 0 && b != 0 {
            verdict.conflict.get_or_insert_with(|| error_at(&self.condition.text, expression.at, &cause()));
        }
    }
}

fn kinds_of(dtype: Option<DType>) -> Kinds {
    dtype.map_or(0, |dtype| if dtype.size() == 0 { STRINGS } else { NUMBERS })
}
