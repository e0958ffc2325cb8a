//! The chart of `pow_mod` against CGBN.

use std::path::Path;

use plotters::prelude::*;

use crate::Failure;

const BAR_COLOUR: RGBColor = RGBColor(0x2f, 0x6f, 0xb0);

/// Writes an SVG with a bar for each width and its ratio.
pub fn draw(path: &Path, device: &str, ratios: &[(usize, f64)]) -> Result<(), Failure> {
    let highest =
        ratios.iter().map(|bar| bar.1).reduce(f64::max).ok_or("the chart needs a `pow_mod` row that has a peer")?;
    let area = SVGBackend::new(path, (720, 360)).into_drawing_area();
    area.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&area)
        .caption(format!("pow_mod on {device}, over CGBN on an H100"), ("sans-serif", 16))
        .margin(12)
        .x_label_area_size(40)
        .y_label_area_size(50)
        .build_cartesian_2d((0..ratios.len() - 1).into_segmented(), 0.0..highest.max(1.0) * 1.1)?;
    let width_of = |bar: &SegmentValue<usize>| match bar {
        SegmentValue::CenterOf(index) => ratios.get(*index).map_or_else(String::new, |bar| bar.0.to_string()),
        _ => String::new(),
    };
    chart
        .configure_mesh()
        .disable_x_mesh()
        .light_line_style(TRANSPARENT)
        .x_desc("bits")
        .y_desc("times CGBN")
        .x_label_formatter(&width_of)
        .draw()?;
    chart.draw_series(
        Histogram::vertical(&chart)
            .style(BAR_COLOUR.filled())
            .margin(12)
            .data(ratios.iter().map(|bar| bar.1).enumerate()),
    )?;
    Ok(area.present()?)
}
