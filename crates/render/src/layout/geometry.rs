//! Points, boxes and curves, in pixels. `y` grows downward.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Point {
    pub(crate) x: f64,
    pub(crate) y: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Rectangle {
    pub(crate) centre: Point,
    pub(crate) width: f64,
    pub(crate) height: f64,
}

impl Point {
    fn moved(self, right: f64, down: f64) -> Self {
        Self { x: self.x + right, y: self.y + down }
    }
}

impl Rectangle {
    pub(crate) fn left(&self) -> f64 {
        self.centre.x - self.width / 2.0
    }

    pub(crate) fn right(&self) -> f64 {
        self.centre.x + self.width / 2.0
    }

    pub(crate) fn top(&self) -> f64 {
        self.centre.y - self.height / 2.0
    }

    pub(crate) fn bottom(&self) -> f64 {
        self.centre.y + self.height / 2.0
    }
}

/// A curve that is being drawn downward: its start, then three points for each cubic segment.
pub(super) struct Curve(pub(super) Vec<Point>);

impl Curve {
    fn end(&self) -> Point {
        self.0[self.0.len() - 1]
    }

    /// Goes straight down to `y`.
    pub(super) fn descend(&mut self, y: f64) {
        if y > self.end().y {
            self.bend(Point { x: self.end().x, y }, None);
        }
    }

    /// Goes to `to`, setting out and arriving vertically, by way of `label` if that lies between.
    pub(super) fn bend(&mut self, to: Point, label: Option<Point>) {
        let from = self.end();
        if let Some(label) = label.filter(|label| from.y < label.y && label.y < to.y) {
            // The slope at the label is the gentler of its two sides, so the curve never overshoots.
            let (before, after) = (label.x - from.x, to.x - label.x);
            let lean = before.clamp(after.min(0.0), after.max(0.0)) / 2.0;
            let (rise, fall) = ((label.y - from.y) / 2.0, (to.y - label.y) / 2.0);
            self.0.extend([from.moved(0.0, rise), label.moved(-lean, -rise / 2.0), label]);
            self.0.extend([label.moved(lean, fall / 2.0), to.moved(0.0, -fall), to]);
        } else {
            let half = (to.y - from.y) / 2.0;
            self.0.extend([from.moved(0.0, half), to.moved(0.0, -half), to]);
        }
    }
}
