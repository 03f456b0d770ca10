//! A front end that describes its program for a debugger.

use altitude_backend_native::Options;
use altitude_base::debug::{
    DebugInfo, Encoding, Length, LocalId, Member, Qualifier, Subprogram, Type, TypeId, Variable,
};
use altitude_base::{Sources, Span};
use altitude_driver::{Compilation, Ir, Level, ObjectOptions, Program, Registry};
use altitude_hir::{Builder, Stmt, SymbolTable};

type Outcome = Result<(), Box<dyn std::error::Error>>;

/// A list whose nodes have a member of each kind of type.
fn node(info: &mut DebugInfo, int: TypeId) -> TypeId {
    let record =
        |size, members| Type::Record { name: Some("node".into()), is_union: false, size, members };
    let node = info.add_type(record(None, Vec::new()));
    let next = info.add_type(Type::Pointer(node));
    let enumerators = vec![("crimson".into(), -1)];
    let colour = info.add_type(Type::Enum { name: None, repr: int, enumerators });
    let lanes = info.add_type(Type::Vector(int, 4));
    let tail = info.add_type(Type::Array { element: int, low: 0, length: Length::Unknown });
    let flag = Member::bit_field("flag", colour, 64, 1);
    assert_eq!((flag.name().map(|name| &**name), flag.ty()), (Some("flag"), colour));
    assert_eq!((flag.offset(), flag.width()), (64, Some(1)));
    let members = [("next", next, 0), ("lanes", lanes, 16), ("tail", tail, 32)]
        .map(|(name, ty, offset)| Member::new(Some(name.into()), ty, offset));
    info.define_type(node, record(Some(32), members.into_iter().chain([flag]).collect()));
    node
}

#[test]
fn described_types_and_variables_reach_the_object() -> Outcome {
    let mut sources = Sources::new();
    sources.add("home/own.lang", "identity(argument) { answer argument }");
    let (name, block) = (Span::new(0, 8), Span::new(19, 38));

    let mut b = Builder::new();
    let word = b.types().plain(altitude_base::Type::I32);
    let signature = b.types_mut().function([word], word);
    let function = b.at(name).declare_function("identity", signature);
    let (global, counter) = (b.declare_global("head", word), b.declare_global("counter", word));

    let info = b.declarations_mut().debug_mut();
    assert!(info.is_empty());
    let int =
        info.add_type(Type::Base { name: "whole".into(), encoding: Encoding::Signed, size: 4 });
    let constant = info.add_type(Type::Qualified(Qualifier::Const, int));
    let node = node(info, int);
    let list = info.add_type(Type::Typedef("list".into(), node));
    let ty =
        info.add_type(Type::Function { result: int, params: Some(vec![int]), is_variadic: false });
    info.describe_global(global, Variable::new(Some("head".into()), list, name));
    assert_eq!(info.global(global).map(Variable::ty), Some(list));
    assert!(matches!(info.ty(node), Type::Record { size: Some(32), .. }));

    let params = b.begin(function, [("argument", name)]);
    let subprogram = Subprogram::new("identity", ty, name);
    assert_eq!((&**subprogram.name(), subprogram.ty(), subprogram.span()), ("identity", ty, name));
    assert!(subprogram.locals().is_empty() && subprogram.statics().is_empty());
    b.function_mut().describe(subprogram);
    let argument = Variable::new(Some("argument".into()), constant, name).with_parameter(true);
    assert!(argument.is_parameter() && argument.name().is_some() && argument.span() == name);
    let length: LocalId =
        b.function_mut().describe_variable(params[0], argument).ok_or("no local")?;

    let row = Type::Array { element: int, low: 1, length: Length::Variable(length) };
    let row = b.declarations_mut().debug_mut().add_type(row);
    let row = Variable::new(Some("row".into()), row, name).with_scope(block).with_indirection(true);
    assert!(row.is_indirect() && row.scope() == block);
    let pointer = b.variable("row", b.types().plain_pointer(altitude_base::Type::I32));
    b.function_mut().describe_variable(pointer, row);
    b.function_mut().describe_static(counter, Variable::new(Some("calls".into()), int, name));
    let result = b.at(block).var(params[0]);
    let body = b.stmt(Stmt::Return(Some(result)));
    b.end(body);

    let mut module = b.finish();
    // This derives descriptions only for a module that has none.
    module.describe(&SymbolTable::new());
    let mut compilation =
        Compilation::new(Program::new(Ir::Hir(module))?, Registry::new().preset(Level::O0));
    compilation.map_debug_prefix("home", "away");
    let object = compilation.object(&sources, ObjectOptions::new().with_variables(true))?;
    let object = String::from_utf8_lossy(&object);
    for word in ["whole", "crimson", "list", "argument", "row", "calls", "away/own.lang"] {
        assert!(object.contains(word), "{word}");
    }
    assert_ne!(Options::new().with_debug_prefix("home", "away"), Options::new());
    Ok(())
}
