//! Parses a condition by recursive descent. The operators have the precedence that they have in JavaScript.

use super::scanner::Scanner;
use super::value::Comparison::{self, Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
use super::{Condition, Expression, Function, Name, Term, Usage, error_at};
use crate::error::{Error, Result};
use crate::tensor::Number;

/// In UTF-16 units.
const MAX_LENGTH: usize = 20_000;
const MAX_DEPTH: usize = 200;

const NEEDS_BACKTICKS: &str = ". A name with such characters needs backticks, as in `image/height`";

const EQUALITIES: [(&str, Comparison); 4] = [("===", Equal), ("==", Equal), ("!==", NotEqual), ("!=", NotEqual)];
const ORDERINGS: [(&str, Comparison); 4] = [("<=", LessOrEqual), ("<", Less), (">=", GreaterOrEqual), (">", Greater)];

impl Condition {
    pub fn parse(text: &str) -> Result<Self> {
        let mut length = 0;
        let is_excess = |character: char| {
            length += character.len_utf16();
            length > MAX_LENGTH
        };
        if let Some(at) = text.find(is_excess) {
            return Err(error_at(text, at, &format!("a condition has at most {MAX_LENGTH} characters")));
        }
        let mut parser = Parser { scanner: Scanner::new(text), names: Vec::new(), depth: 0 };
        if parser.scanner.peek().is_none() {
            return Err(error_at(text, 0, "the condition is empty"));
        }
        let root = parser.disjunction()?;
        match parser.scanner.peek() {
            None => Ok(Self { text: text.to_owned(), root, names: parser.names }),
            Some(_) => Err(parser.unexpected("expected an operator, such as ==, && or ||")),
        }
    }
}

struct Parser<'a> {
    scanner: Scanner<'a>,
    names: Vec<Name>,
    depth: usize,
}

impl Parser<'_> {
    fn disjunction(&mut self) -> Result<Expression> {
        self.series("||", Term::Any, |parser| parser.series("&&", Term::All, Self::equality))
    }

    /// The operands are kept in a list, so that a long series makes no deep tree.
    fn series(
        &mut self,
        operator: &str,
        join: fn(Vec<Expression>) -> Term,
        operand: fn(&mut Self) -> Result<Expression>,
    ) -> Result<Expression> {
        let mut operands = vec![operand(self)?];
        while self.scanner.eat(operator) {
            operands.push(operand(self)?);
        }
        Ok(if operands.len() == 1 {
            operands.remove(0)
        } else {
            Expression { at: operands[0].at, term: join(operands) }
        })
    }

    fn equality(&mut self) -> Result<Expression> {
        let (mut left, mut count) = (self.ordering()?, 0);
        while let Some(comparison) = self.comparison(&EQUALITIES) {
            // Each further comparison puts all that came before it one level deeper.
            count += 1;
            if count > 1 && left.height() >= MAX_DEPTH {
                return Err(self.too_deep());
            }
            left = compare(left, comparison, self.ordering()?);
        }
        Ok(left)
    }

    fn ordering(&mut self) -> Result<Expression> {
        let left = self.unary()?;
        let Some(comparison) = self.comparison(&ORDERINGS) else { return Ok(left) };
        let compared = compare(left, comparison, self.unary()?);
        // JavaScript would compare the result of the first comparison, which nobody means.
        match self.comparison(&ORDERINGS) {
            Some(_) => Err(self.error_at(compared.at, "comparisons cannot be chained. Join them with &&")),
            None => Ok(compared),
        }
    }

    fn comparison(&mut self, symbols: &[(&str, Comparison)]) -> Option<Comparison> {
        symbols.iter().find(|(symbol, _)| self.scanner.eat(symbol)).map(|(_, comparison)| *comparison)
    }

    fn unary(&mut self) -> Result<Expression> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(self.too_deep());
        }
        let at = self.scanner.position();
        let term = match ["!", "(", "-", "+", "~"].into_iter().find(|symbol| self.scanner.eat(symbol)) {
            None => self.operand(at)?,
            Some("!") => Term::Not(Box::new(self.unary()?)),
            Some("(") => {
                let inner = self.disjunction()?;
                if !self.scanner.eat(")") {
                    return Err(self.unexpected("expected an operator or a closing bracket"));
                }
                inner.term
            }
            Some(sign) => match (sign, self.unary()?.term) {
                ("-", Term::Number(Number::Integer(integer), _)) => Term::number(Number::Integer(-integer)),
                ("-", Term::Number(Number::Float(float), _)) => Term::number(Number::Float(-float)),
                ("+", number @ Term::Number(..)) => number,
                _ => return Err(self.error_at(at, "a condition has no arithmetic")),
            },
        };
        self.depth -= 1;
        Ok(Expression { at, term })
    }

    #[inline(never)]
    fn operand(&mut self, at: usize) -> Result<Term> {
        let is_quoted = match self.scanner.peek() {
            None => return Err(self.scanner.error("expected a field or a value")),
            Some('"' | '\'') => return self.scanner.string().map(Term::Text),
            Some('0'..='9' | '.') => return self.scanner.number().map(Term::number),
            Some(first) => first == '`',
        };
        let path = self.path()?;
        if self.scanner.eat("(") {
            return self.call(&path, at);
        }
        Ok(match if is_quoted { "" } else { &path } {
            "$index" => Term::Index,
            "true" => Term::number(Number::Integer(1)),
            "false" => Term::number(Number::Integer(0)),
            "null" => return Err(self.error_at(at, "use !has(field) for a missing field")),
            _ => Term::Field(self.field(path, Usage::Values, at)),
        })
    }

    /// Such as `steps.reward`, `meta[1].weight` or `[0]`.
    fn path(&mut self) -> Result<String> {
        let at = self.scanner.position();
        let mut path = if self.scanner.peek() == Some('[') { String::new() } else { self.scanner.name()? };
        loop {
            if self.scanner.eat(".") {
                path = path + "." + &self.scanner.name()?;
            } else if self.scanner.eat("[") {
                let position =
                    self.scanner.number().ok().and_then(Number::to_integer).filter(|_| self.scanner.eat("]"));
                let position = position.ok_or_else(|| self.error_at(at, "expected the position of a tuple's item"))?;
                path += &format!("[{position}]");
            } else {
                return Ok(path);
            }
        }
    }

    fn call(&mut self, name: &str, at: usize) -> Result<Term> {
        let Some(function) = Function::ALL.into_iter().find(|function| function.name() == name) else {
            return Err(self.error_at(at, &format!("the functions are {}", Function::NAMES.join(", "))));
        };
        let takes_text = function == Function::Contains;
        let path = if self.scanner.peek() == Some(')') { None } else { Some(self.path()?) };
        let has_text = self.scanner.eat(",") && matches!(self.scanner.peek(), Some('"' | '\''));
        let text = if has_text { self.scanner.string()? } else { Vec::new() };
        match path {
            Some(path) if has_text == takes_text && self.scanner.eat(")") => {
                Ok(Term::Call(function, self.field(path, function.usage(), at), text))
            }
            _ => {
                let second = if takes_text { ", \"text\"" } else { "" };
                let hint = if self.scanner.operator().is_empty() { "" } else { NEEDS_BACKTICKS };
                Err(self.error_at(at, &format!("write it as {name}(field{second}){hint}")))
            }
        }
    }

    /// Returns the field's position among the names.
    fn field(&mut self, text: String, usage: Usage, at: usize) -> usize {
        let (known, name) = (self.names.iter().position(|name| name.text == text), Name { text, usage, at });
        match known {
            Some(position) if usage > self.names[position].usage => self.names[position] = name,
            Some(_) => {}
            None => self.names.push(name),
        }
        known.unwrap_or(self.names.len() - 1)
    }

    /// The error for what follows a complete operand.
    fn unexpected(&mut self, otherwise: &str) -> Error {
        let cause = match self.scanner.operator() {
            "" if self.scanner.peek() == Some('=') => "unexpected \"=\". Write == to compare",
            "" => otherwise,
            operator => &format!("{operator} is not an operator here{NEEDS_BACKTICKS}"),
        };
        self.scanner.error(cause)
    }

    fn too_deep(&self) -> Error {
        self.error_at(0, "it is nested too deeply")
    }

    fn error_at(&self, at: usize, cause: &str) -> Error {
        error_at(self.scanner.text, at, cause)
    }
}

fn compare(left: Expression, comparison: Comparison, right: Expression) -> Expression {
    Expression { at: left.at, term: Term::Compare(comparison, Box::new([left, right])) }
}

impl Expression {
    fn height(&self) -> usize {
        let operands: &[Self] = match &self.term {
            Term::Not(operand) => std::slice::from_ref(operand),
            Term::All(operands) | Term::Any(operands) => operands,
            Term::Compare(_, operands) => &operands[..],
            _ => &[],
        };
        1 + operands.iter().map(Self::height).max().unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn offset_of_error(text: &str) -> Option<u64> {
        Condition::parse(text).err()?.offset
    }

    #[test]
    fn a_path_has_dots_positions_and_backticks() {
        let condition = Condition::parse("has(a . b[1].`c``d`) && [0][2] == `true` || len(é) > -1.5e-3").unwrap();
        let names: Vec<_> = condition.names.iter().map(|name| &name.text).collect();
        assert_eq!(names, ["a.b[1].c`d", "[0][2]", "true", "é"]);
    }

    #[test]
    fn an_offset_counts_utf16_units() {
        assert_eq!(offset_of_error("'é😀' = a"), Some(6));
        assert_eq!(offset_of_error(&"é".repeat(MAX_LENGTH + 1)), Some(MAX_LENGTH as u64));
    }

    #[test]
    fn a_series_may_be_long_but_a_tree_may_not_be_deep() {
        assert_eq!(offset_of_error(&["a==1"; 3000].join("||")), None);
        for deep in [["a"; 3000].join("=="), "(".repeat(3000), "-".repeat(3000)] {
            assert_eq!(offset_of_error(&deep), Some(0));
        }
    }
}
