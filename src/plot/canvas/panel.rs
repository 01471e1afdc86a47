//! One chart as kuva's plots and layout, in semlat's style.

use std::sync::Arc;

use kuva::prelude::{
    BandPlot, BarPlot, ColorMap, Heatmap, Histogram, Layout, LegendEntry, LegendShape, LinePlot,
    Plot, ReferenceLine, ScatterPlot, Theme, TickFormat,
};

use super::FONT;
use crate::plot::drawing::{Axis, Chart, FAINT, Mark, Symbol, TICK_SIZE, TITLE_SIZE};
use crate::plot::text::tick;

/// The points that a legend adds to its chart's width.
pub(in crate::plot) fn legend_width(entries: &[(String, &str)], symbol: Symbol) -> f64 {
    let layout = styled(Layout::new((0.0, 1.0), (0.0, 1.0)));
    with_legend(layout, entries, symbol).legend_width
}

pub(super) fn plots_and_layout(chart: &Chart) -> (Vec<Plot>, Layout) {
    let plots = Vec::from_iter(chart.marks.iter().map(|mark| plot(mark, chart)));
    let mut layout = match chart.marks[..] {
        // kuva makes room for the scale of colours only in a layout of its own.
        [Mark::Cells { .. }] => styled(Layout::auto_from_plots(&plots))
            .with_x_tick_rotate(-45.0)
            .with_show_grid(false),
        _ => {
            let mut layout = styled(Layout::new(chart.x.range, chart.y.range));
            layout.data_x_range = chart.x.is_exact.then_some(chart.x.range);
            layout.data_y_range = chart.y.is_exact.then_some(chart.y.range);
            layout
        }
    };
    layout.ticks = chart.ticks;
    layout.title = chart.title.clone();
    layout.force_margin_left = chart.left_margin;
    layout.force_margin_right = chart.right_margin;
    set_axes(&mut layout, &chart.x, &chart.y);
    if let Some(legend) = &chart.legend {
        layout = with_legend(layout, &legend.entries, legend.symbol);
    }
    for &x in &chart.rules {
        layout = layout.with_reference_line(ReferenceLine::vertical(x).with_color("#444444"));
    }
    (plots, layout)
}

fn styled(layout: Layout) -> Layout {
    let theme = Theme {
        grid_color: FAINT.to_owned(),
        legend_border: "none".to_owned(),
        ..Theme::light()
    };
    layout
        .with_theme(theme)
        .with_font_family(FONT)
        .with_title_size(TITLE_SIZE)
        .with_label_size(12)
        .with_tick_size(TICK_SIZE)
        .with_body_size(11)
        .with_legend_box(false)
}

fn set_axes(layout: &mut Layout, x: &Axis, y: &Axis) {
    let format =
        |axis: &Axis| TickFormat::Custom(axis.tick_text.clone().unwrap_or_else(|| Arc::new(tick)));
    (layout.x_axis_min, layout.x_axis_max) = x.limits.unzip();
    (layout.y_axis_min, layout.y_axis_max) = y.limits.unzip();
    layout.x_label = x.name.clone();
    layout.y_label = y.name.clone();
    layout.x_categories = x.categories.clone();
    layout.y_categories = y.categories.clone();
    layout.x_tick_step = x.tick_step;
    layout.y_tick_step = y.tick_step;
    layout.x_tick_format = format(x);
    layout.y_tick_format = format(y);
}

fn with_legend(layout: Layout, entries: &[(String, &str)], symbol: Symbol) -> Layout {
    let entry = |(label, colour): &(String, &str)| LegendEntry {
        label: label.clone(),
        color: (*colour).to_owned(),
        shape: match symbol {
            Symbol::Line => LegendShape::Line,
            Symbol::Dot => LegendShape::Circle,
        },
        dasharray: None,
    };
    layout.with_legend_entries(entries.iter().map(entry).collect())
}

fn plot(mark: &Mark, chart: &Chart) -> Plot {
    match *mark {
        Mark::Line {
            ref points,
            colour,
            width,
            is_dotted,
        } => {
            let mut line = LinePlot::new().with_data(points.iter().copied());
            if let Some(width) = width {
                line = line.with_stroke_width(width);
            }
            if is_dotted {
                line = line.with_dotted();
            }
            line.with_color(colour).into()
        }
        Mark::Dots {
            ref points,
            colour,
            size,
            opacity,
        } => {
            let mut dots = ScatterPlot::new().with_data(points.iter().copied());
            if let Some(opacity) = opacity {
                dots = dots.with_marker_opacity(opacity);
            }
            dots.with_color(colour).with_size(size).into()
        }
        Mark::Band {
            ref xs,
            ref bounds,
            colour,
        } => {
            let (lows, highs): (Vec<f64>, Vec<f64>) = bounds.iter().copied().unzip();
            let band = BandPlot::new(xs.iter().copied(), lows, highs);
            band.with_color(colour).with_opacity(0.2).into()
        }
        Mark::Histogram {
            ref edges,
            ref heights,
            colour,
        } => Histogram::from_bins(edges.clone(), heights.clone())
            .with_color(colour)
            .into(),
        Mark::Bars(ref bars) => BarPlot::new()
            .with_colored_bars(bars.iter().map(|&(length, colour)| ("", length, colour)))
            .with_horizontal(true)
            .into(),
        Mark::Cells {
            ref rows,
            ref meaning,
        } => {
            let labels = |axis: &Axis| axis.categories.clone().unwrap_or_default();
            Heatmap::new()
                .with_data(rows.iter().cloned())
                .with_color_map(ColorMap::Blues)
                .with_legend(meaning)
                .with_labels(labels(&chart.y), labels(&chart.x))
                .into()
        }
    }
}
