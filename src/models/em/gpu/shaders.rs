//! The shaders of a step.

use crate::compute::gpu::{Lanes, Shader};

pub(super) const GROUP: usize = 64;
const DOCUMENT: &str = include_str!("../../../../shaders/em/document.wgsl");

pub(crate) fn expect_shader(lanes: Lanes) -> Shader {
    let source = include_str!("../../../../shaders/em/expect.wgsl");
    Shader::new("expect", &[], &[DOCUMENT, source]).with_lanes(lanes)
}

/// By word, of segments, and by topic.
pub(crate) fn sum_shaders() -> [Shader; 3] {
    let shader = |name, sources: &[&str]| Shader::new(name, &[("GROUP", GROUP as u32)], sources);
    [
        shader(
            "sum_by_word",
            &[include_str!("../../../../shaders/em/sum_by_word.wgsl")],
        ),
        shader(
            "add_segments",
            &[include_str!("../../../../shaders/em/add_segments.wgsl")],
        ),
        shader(
            "sum_by_topic",
            &[
                DOCUMENT,
                include_str!("../../../../shaders/em/sum_by_topic.wgsl"),
            ],
        ),
    ]
}
