//! Charts, as SVG with no background and colours of middle brightness, to read on light and dark pages.
//!
//! Each is drawn twice, for a desk and for a phone, and the page shows the one that fits.

use std::error::Error;
use std::fmt;
use std::ops::Range;

use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Width {
    Wide = 880,
    Narrow = 360,
}

const INK: RGBColor = RGBColor(0x76, 0x80, 0x8c);
/// The SVG backend has no fonts to measure with, so text is given this many pixels a character.
const CHARACTER_WIDTH: u32 = 8;
const ROW_HEIGHT: u32 = 30;
/// In a narrow chart a row's name is above it, and takes this much more.
const NAME_HEIGHT: u32 = 16;

const LINE_COLOURS: [RGBColor; 6] = [
    RGBColor(0xe8, 0x71, 0x0a),
    RGBColor(0x2f, 0x81, 0xf7),
    RGBColor(0x2e, 0xa0, 0x43),
    RGBColor(0xa3, 0x71, 0xf7),
    RGBColor(0xdb, 0x61, 0xa2),
    RGBColor(0x17, 0xa2, 0xa2),
];

/// What a thread can be doing, in the order of the arrays in [`Bar`] and [`Lane`].
const ACTIVITIES: [(&str, RGBColor); 4] = [
    ("running", RGBColor(0x8f, 0xa8, 0xba)),
    ("waiting for the lock", RGBColor(0xe5, 0x53, 0x4b)),
    ("collector work", RGBColor(0xe3, 0xb3, 0x41)),
    ("stopped", RGBColor(0x6e, 0x56, 0xcf)),
];

/// A finished drawing. Only this folder can make one, so a page may embed it unescaped.
pub struct Svg(String);

impl Svg {
    pub(super) fn at_both_widths(draw: impl Fn(Width) -> String) -> Svg {
        let [wide, narrow] = [Width::Wide, Width::Narrow].map(draw);
        Svg(format!(r#"<div class="wide">{wide}</div><div class="narrow">{narrow}</div>"#))
    }
}

impl fmt::Display for Svg {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

pub struct Line {
    pub name: String,
    pub points: Vec<(f64, f64)>,
}

/// The horizontal axis of a line chart.
pub enum Axis {
    Linear(&'static str),
    /// Evenly spaced labels at 0, 1, 2 and so on.
    Labelled(String, Vec<String>),
}

/// The milliseconds spent in each activity.
pub struct Bar {
    pub name: String,
    pub parts: [f64; 4],
}

/// One thread's time, cut into equal slices: the share of each slice that went to each activity.
pub struct Lane {
    pub name: String,
    pub slices: Vec<[f64; 4]>,
}

/// One step of a waterfall, which takes a quantity from one value to the next.
pub struct Fall {
    pub name: String,
    pub from: f64,
    pub to: f64,
    /// Which entry of the legend it belongs to.
    pub kind: usize,
}

/// The milliseconds of one frame, and the collector's part of them.
#[derive(Clone, Copy)]
pub struct FrameBar {
    pub total: f64,
    pub collector: f64,
}

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Plot<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;
type Drawn<T = ()> = Result<T, Box<dyn Error>>;

pub fn lines(axis: Axis, vertical_title: &str, lines: &[Line]) -> Svg {
    const MOST_POINTS_WITH_DOTS: usize = 16;
    let points = || lines.iter().flat_map(|line| &line.points);
    let top = extent(points().map(|point| point.1)) * 1.08;
    let (title, range, labels) = match &axis {
        Axis::Linear(title) => (*title, 0.0..extent(points().map(|point| point.0)), None),
        Axis::Labelled(title, labels) => (title.as_str(), -0.15..labels.len() as f64 - 0.85, Some(labels)),
    };
    let horizontal_label = |x: &f64| match labels {
        Some(labels) if (x - x.round()).abs() < 1e-6 => labels[x.round() as usize].clone(),
        Some(_) => String::new(),
        None => tick(x),
    };
    let dot = if lines.iter().all(|line| line.points.len() <= MOST_POINTS_WITH_DOTS) { 4 } else { 0 };
    let coloured = || lines.iter().zip(LINE_COLOURS.into_iter().cycle());
    let legend: Vec<_> = coloured().map(|(line, colour)| (line.name.as_str(), colour)).collect();
    draw(
        &legend,
        |_| 300,
        |area, width| {
            let mut plot = plot(area, width.left_margin(), range.clone(), 0.0..top)?;
            let mut mesh = plot.configure_mesh();
            style(&mut mesh).disable_x_mesh().x_desc(title).y_desc(vertical_title).y_labels(7);
            mesh.x_labels(labels.map_or(width.ticks(), |labels| labels.len() + 1))
                .x_label_formatter(&horizontal_label)
                .draw()?;
            for (line, colour) in coloured() {
                let series = LineSeries::new(line.points.iter().copied(), colour.filled().stroke_width(2));
                plot.draw_series(series.point_size(dot))?;
            }
            Ok(())
        },
    )
}

pub fn bars(bars: &[Bar]) -> Svg {
    let names: Vec<_> = bars.iter().map(|bar| bar.name.as_str()).collect();
    let longest = extent(bars.iter().map(|bar| bar.parts.iter().sum()));
    rows(&ACTIVITIES, &names, 0.0..longest, "thread time, ms", |plot, row, band| {
        let mut left = 0.0;
        for (part, (_, colour)) in bars[row].parts.into_iter().zip(ACTIVITIES) {
            let corners = [(left, band.start), (left + part, band.end)];
            plot.plotting_area().draw(&Rectangle::new(corners, colour.filled()))?;
            left += part;
        }
        Ok(())
    })
}

pub fn waterfall(title: &str, kinds: &[&str], falls: &[Fall]) -> Svg {
    let names: Vec<_> = falls.iter().map(|fall| fall.name.as_str()).collect();
    let legend: Vec<_> = kinds.iter().copied().zip(LINE_COLOURS).collect();
    let ends = || falls.iter().flat_map(|fall| [fall.from, fall.to]);
    rows(&legend, &names, ends().fold(0.0, f64::min)..extent(ends()), title, |plot, row, band| {
        let Fall { from, to, kind, .. } = falls[row];
        let corners = [(from.min(to), band.start), (from.max(to), band.end)];
        Ok(plot.plotting_area().draw(&Rectangle::new(corners, legend[kind].1.filled()))?)
    })
}

pub fn lanes(milliseconds: Range<f64>, lanes: &[Lane]) -> Svg {
    let names: Vec<_> = lanes.iter().map(|lane| lane.name.as_str()).collect();
    let Range { start, end } = milliseconds;
    rows(&ACTIVITIES, &names, milliseconds, "time, ms", |plot, row, band| {
        let slices = &lanes[row].slices;
        // Each activity is one stepped outline, tall enough for itself and all that are painted over it.
        for (activity, (_, colour)) in ACTIVITIES.iter().enumerate() {
            let mut outline = vec![(start, band.start)];
            let mut level = band.start;
            for (index, shares) in slices.iter().enumerate() {
                let height = band.start + shares[activity..].iter().sum::<f64>() * (band.end - band.start);
                if (height - level).abs() > 0.01 {
                    let x = start + (end - start) * index as f64 / slices.len() as f64;
                    outline.extend([(x, level), (x, height)]);
                    level = height;
                }
            }
            outline.extend([(end, level), (end, band.start)]);
            plot.plotting_area().draw(&Polygon::new(outline, colour.filled()))?;
        }
        Ok(())
    })
}

/// The bars are spread evenly over `numbers`. Of those that fall in one column of pixels, the tallest is drawn.
pub fn frames(numbers: Range<f64>, bars: &[FrameBar], top: f64, deadline: Option<f64>) -> Svg {
    let [(_, program), (_, late), _, (_, collector)] = ACTIVITIES;
    let mut legend = vec![("the program", program), ("the collector", collector)];
    legend.extend(deadline.map(|_| ("the deadline", late)));
    let top = extent([top].into_iter()) * 1.08;
    draw(
        &legend,
        |_| 220,
        |area, width| {
            let mut plot = plot(area, width.left_margin(), numbers.clone(), 0.0..top)?;
            let mut mesh = plot.configure_mesh();
            style(&mut mesh).disable_x_mesh().x_desc("frame").y_desc("time, ms").y_labels(5);
            mesh.x_labels(width.ticks()).draw()?;

            let canvas = plot.plotting_area().strip_coord_spec();
            let (pixels, floor) = canvas.dim_in_pixel();
            let columns = bars.len().min(pixels as usize);
            let edge = |column: usize| (column * pixels as usize / columns) as i32;
            let level = |milliseconds: f64| (f64::from(floor) * (1.0 - milliseconds / top)).round() as i32;
            for column in 0..columns {
                let sharing = &bars[column * bars.len() / columns..(column + 1) * bars.len() / columns];
                let Some(bar) = sharing.iter().max_by(|a, b| a.total.total_cmp(&b.total)) else { continue };
                let gap = i32::from(edge(1) >= 4);
                for (height, colour) in [(bar.total, program), (bar.collector, collector)] {
                    let corners = [(edge(column), level(height)), (edge(column + 1) - gap, level(0.0))];
                    if height > 0.0 {
                        canvas.draw(&Rectangle::new(corners, colour.filled()))?;
                    }
                }
            }
            if let Some(deadline) = deadline {
                plot.draw_series(LineSeries::new(
                    [(numbers.start, deadline), (numbers.end, deadline)],
                    late,
                ))?;
            }
            Ok(())
        },
    )
}

/// A chart of named rows. `draw_row` gets each row's index and the vertical band that it may fill.
fn rows(
    legend: &[(&str, RGBColor)],
    names: &[&str],
    range: Range<f64>,
    title: &str,
    draw_row: impl Fn(&Plot, usize, Range<f64>) -> Drawn,
) -> Svg {
    let row_height = |width| if width == Width::Wide { ROW_HEIGHT } else { ROW_HEIGHT + NAME_HEIGHT };
    let height = |width| row_height(width) * names.len() as u32 + 50;
    draw(legend, height, |area, width| {
        let names: Vec<_> = names.iter().map(|name| shorten(name, width)).collect();
        let margin = match width {
            Width::Wide => names.iter().map(|name| text_width(name)).max().unwrap_or(0) + 16,
            Width::Narrow => 12,
        };
        let mut plot = plot(area, margin, range.clone(), 0.0..names.len() as f64)?;
        let mut mesh = plot.configure_mesh();
        style(&mut mesh).disable_y_mesh().disable_y_axis().x_labels(width.ticks()).x_desc(title).draw()?;
        for (row, name) in names.iter().enumerate() {
            let bottom = (names.len() - 1 - row) as f64;
            let (band, level, shift, anchor) = match width {
                Width::Wide => (0.15..0.85, 0.5, -10, HPos::Right),
                Width::Narrow => (0.1..0.55, 0.75, 0, HPos::Left),
            };
            draw_row(&plot, row, bottom + band.start..bottom + band.end)?;
            let (x, y) = plot.backend_coord(&(range.start, bottom + level));
            let position = (x + shift, y - area.get_base_pixel().1);
            area.draw_text(name, &font().pos(Pos::new(anchor, VPos::Center)), position)?;
        }
        Ok(())
    })
}

fn draw(
    legend: &[(&str, RGBColor)],
    height: impl Fn(Width) -> u32,
    draw_body: impl Fn(&Area, Width) -> Drawn,
) -> Svg {
    Svg::at_both_widths(|width| draw_at(width, legend, height(width), |area| draw_body(area, width)))
}

/// Draws a legend, in as many lines as it needs, above an area of this height.
fn draw_at(
    width: Width,
    legend: &[(&str, RGBColor)],
    height: u32,
    draw_body: impl FnOnce(&Area) -> Drawn,
) -> String {
    let (mut x, mut y) = (0, 12);
    let mut entries = Vec::new();
    for &(name, colour) in legend {
        let name = shorten(name, width);
        let room = text_width(&name) + 40;
        if x > 0 && x + room > width as u32 {
            (x, y) = (0, y + 22);
        }
        entries.push((x as i32, y as i32, name, colour));
        x += room;
    }
    let legend_height = y + 14;

    let mut svg = String::new();
    let draw_all = |root: Area| {
        for (x, y, name, colour) in entries {
            root.draw(&Rectangle::new([(x + 2, y - 6), (x + 14, y + 6)], colour.filled()))?;
            root.draw_text(&name, &font().pos(Pos::new(HPos::Left, VPos::Center)), (x + 20, y))?;
        }
        draw_body(&root.split_vertically(legend_height).1)
    };
    draw_all(SVGBackend::with_string(&mut svg, (width as u32, legend_height + height)).into_drawing_area())
        .expect("drawing into a string cannot fail");
    svg
}

impl Width {
    /// The room for a vertical axis's labels and title.
    fn left_margin(self) -> u32 {
        if self == Width::Wide { 64 } else { 50 }
    }

    /// The most labels that a horizontal axis has room for.
    fn ticks(self) -> usize {
        if self == Width::Wide { 10 } else { 5 }
    }
}

fn plot<'a, 'b>(area: &'a Area<'b>, left: u32, x: Range<f64>, y: Range<f64>) -> Drawn<Plot<'a, 'b>> {
    let mut builder = ChartBuilder::on(area);
    builder.margin_top(6).margin_left(6).margin_right(24).x_label_area_size(44).y_label_area_size(left);
    Ok(builder.build_cartesian_2d(x, y)?)
}

type Mesh<'a, 'b, 'c> = plotters::chart::MeshStyle<'a, 'b, RangedCoordf64, RangedCoordf64, SVGBackend<'c>>;

fn style<'m, 'a, 'b, 'c>(mesh: &'m mut Mesh<'a, 'b, 'c>) -> &'m mut Mesh<'a, 'b, 'c> {
    mesh.label_style(font()).axis_style(INK.mix(0.6)).bold_line_style(INK.mix(0.2)).max_light_lines(0);
    mesh.x_label_formatter(&tick).y_label_formatter(&tick)
}

fn font() -> TextStyle<'static> {
    ("sans-serif", 16).into_font().color(&INK)
}

/// Cuts the middle out of a long name. Sides differ at the ends: in the file, or in the collector.
fn shorten(name: &str, width: Width) -> String {
    let half = if width == Width::Wide { 26 } else { 22 };
    let mut letters: Vec<char> = name.chars().collect();
    if letters.len() > 2 * half + 1 {
        letters.splice(half..letters.len() - half, ['…']);
    }
    letters.into_iter().collect()
}

fn text_width(text: &str) -> u32 {
    CHARACTER_WIDTH * text.chars().count() as u32
}

/// A tick is a round number, but for the error of having been added up in binary.
fn tick(value: &f64) -> String {
    ((value * 1e6).round() / 1e6).to_string()
}

/// The largest value, or 1 if none is positive: an axis needs some length.
fn extent(values: impl Iterator<Item = f64>) -> f64 {
    values.filter(|&value| value > 0.0).reduce(f64::max).unwrap_or(1.0)
}
