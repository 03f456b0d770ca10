//! What the writers make of awkward text and of extreme graphs.

use altitude_base::Id;
use altitude_render::{Edge, EdgeKind, Graph, Node, NodeId, dot, svg};
use expect_test::expect;
use roxmltree::Document;

const AWKWARD: &str = "\"</svg>\\N&lt;]]>\0\n\u{ffff}";

/// A graph with `text` everywhere that text can go.
fn filled_with(text: &str) -> [Graph; 1] {
    let mut graph = Graph::new(text);
    let node = graph.add_node(Node::new([text]).with_heading(text).with_note(text));
    graph.add_edge(Edge::new(node, node).with_kind(EdgeKind::Dashed).with_label(text));
    [graph]
}

fn path(length: usize) -> Graph {
    let mut graph = Graph::new("path");
    (0..length).for_each(|_| _ = graph.add_node(Node::new(["x"])));
    (1..length).for_each(|to| graph.add_edge(Edge::new(NodeId::new(to - 1), NodeId::new(to))));
    graph
}

#[test]
fn text_stays_text_in_svg() {
    let picture = svg(&filled_with(AWKWARD)).unwrap();
    let picture = Document::parse(&picture).unwrap();
    let texts = picture.descendants().filter(|node| node.has_tag_name("text"));
    let texts: Vec<_> = texts.filter_map(|node| node.text()).collect();
    assert_eq!(texts, [r#""</svg>\N&lt;]]>\u{0}\n\u{ffff}"#; 5]);
}

#[test]
fn text_stays_text_in_dot() {
    expect![[r##"
        digraph {
          graph [fontname=monospace, fontsize=11, labeljust=l, pencolor=transparent];
          node [fontname=monospace, fontsize=11, shape=box, style=filled, fillcolor="#f6f8fa", width=0, height=0];
          edge [fontname=monospace, fontsize=11, color="#1f2328", arrowsize=0.7];
          subgraph cluster0 {
            label="\"</svg>\\N&amp;lt;]]>\\u{0}\\n\\u{ffff}";
            g0n0 [label="\"</svg>\\N&amp;lt;]]>\\u{0}\\n\\u{ffff}\l\"</svg>\\N&amp;lt;]]>\\u{0}\\n\\u{ffff}\l\"</svg>\\N&amp;lt;]]>\\u{0}\\n\\u{ffff}\l"];
            g0n0 -> g0n0 [label=" \"</svg>\\N&amp;lt;]]>\\u{0}\\n\\u{ffff}", color="#6e7781", fontcolor="#6e7781", style=dashed];
          }
        }
    "##]].assert_eq(&dot(&filled_with(AWKWARD)));
}

#[test]
fn a_wide_character_takes_two_columns() {
    let picture = |text| svg(&filled_with(text)).unwrap().replace(text, "");
    assert_eq!(picture("世界"), picture("QQQQ"));
}

#[test]
fn nothing_is_a_picture_too() {
    for graphs in [&[][..], &[path(0)]] {
        assert!(Document::parse(&svg(graphs).unwrap()).is_ok());
    }
}

#[test]
fn the_longest_path_needs_no_stack_of_its_caller() {
    let thread = std::thread::Builder::new().stack_size(64 << 10);
    assert!(thread.spawn(|| svg(&[path(1500)])).unwrap().join().unwrap().is_ok());
}

#[test]
fn too_much_is_refused() {
    let refusal = |graphs: &[Graph]| svg(graphs).unwrap_err().to_string();
    assert_eq!(refusal(&[path(100_000)]), "the graph `path` is too large to lay out");
    assert_eq!(
        refusal(&vec![path(1000); 10]),
        "the graphs are too large to lay out in one picture"
    );
}
