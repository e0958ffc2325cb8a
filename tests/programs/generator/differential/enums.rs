//! Enums, their values and their patterns.

use super::Generator;
use super::references::Want;
use super::syntax::Expression;
use super::types::Type;

/// `Empty` holds nothing, `Round` has the first part, and `Curly` has the others.
fn variant(name: &str, position: usize, parts: &[String]) -> String {
    let labelled = (0..).zip(parts).map(|(at, part)| format!("part{at}: {part}"));
    match position {
        0 => format!("{name}Empty"),
        1 => format!("{name}Round({})", parts.join(", ")),
        _ => format!("{name}Curly {{ {} }}", labelled.collect::<Vec<_>>().join(", ")),
    }
}

pub fn parts_of(position: usize, parts: &[Type]) -> &[Type] {
    [&[], &parts[..1], &parts[1..]][position]
}

/// A pattern for each variant, with the names that it binds and their types.
pub fn arms<'t>(name: &str, parts: &'t [Type]) -> [(String, Vec<(String, &'t Type)>); 3] {
    [0, 1, 2].map(|position| {
        let bound: Vec<_> = (0..).zip(parts_of(position, parts)).map(|(at, ty)| (format!("inner{at}"), ty)).collect();
        let names: Vec<String> = bound.iter().map(|(name, _)| name.clone()).collect();
        (variant(&format!("{name}::"), position, &names), bound)
    })
}

impl Generator {
    pub fn enum_item(&mut self, parts: Vec<Type>) -> Type {
        let (name, ty) = (self.numbered("Choice"), Type::Tuple(parts.clone()));
        let generate = |this: &mut Self| {
            let written = |position: usize| {
                let types: Vec<String> = parts_of(position, &parts).iter().map(|ty| this.written(ty)).collect();
                variant("", position, &types)
            };
            let variants = [0, 1, 2].map(written).to_vec();
            let variants = this.declarations(variants, |_| "Empty(Missing)".to_owned()).join(", ");
            format!("{}pub enum {name} {{ {variants} }}", this.derives(&ty))
        };
        self.item(generate, &format!("enum {name} {{ Only }}"));
        let arm = |(pattern, bound): (String, Vec<(String, &Type)>)| {
            format!(
                "{pattern} => {{ {} }}",
                bound.iter().map(|(name, _)| format!("{name}.stir(by);")).collect::<String>()
            )
        };
        let stirring =
            self.stir_impl(&name, &parts[0], &format!("match self {{ {} }}", arms("Self", &parts).map(arm).concat()));
        self.items.push(stirring);
        Type::Enum(name, parts)
    }

    pub fn enum_value(&mut self, name: &str, parts: &[Type], depth: u32) -> Expression {
        let (first, condition) = (self.below(3), self.one_in(2).text);
        let [yes, no] = [first, (first + 1) % 3].map(|position| {
            let values: Vec<String> = parts_of(position, parts).iter().map(|ty| self.value(ty, depth).text).collect();
            variant(&format!("{name}::"), position, &values)
        });
        Expression::braced(format!("if {condition} {{ {yes} }} else {{ {no} }}"))
    }

    pub fn enum_pattern(
        &mut self,
        name: &str,
        parts: &[Type],
        mut inner: impl FnMut(&mut Self, &Type) -> String,
    ) -> String {
        let position = self.below(3);
        let patterns: Vec<String> = parts_of(position, parts).iter().map(|ty| inner(self, ty)).collect();
        variant(&format!("{name}::"), position, &patterns)
    }

    pub fn optional_value(&mut self, want: &Want, depth: u32) -> Option<Expression> {
        let (is_none, value) = (self.one_in(4).text, self.expression(&want.in_block(), depth)?.text);
        Some(Expression::braced(format!("if {is_none} {{ None }} else {{ Some({value}) }}")))
    }
}
