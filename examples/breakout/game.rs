//! The rules. There is no collision code here: even the paddle is a block.

use bytegrid::collide::{Collider, Space, Vec2};
use bytegrid::{BlockId, Cut, Grid, HitOutcome, Kind, OnHit, Side};

use crate::Outcome;

const RADIUS: f64 = 0.35;
/// In cells a frame.
const SPEED: f64 = 0.4;
const PADDLE: u32 = 6;
const COLLIDER: Collider = Collider::new(Space::UNIT).walls(true);

pub struct Game {
    pub field: Grid,
    pub ball: Vec2,
    velocity: Vec2,
    paddle_id: BlockId,
    paddle: u32,
    pub score: u32,
    pub lives: u32,
    pub frames: u32,
}

impl Game {
    pub fn new(level: &Grid) -> Outcome<Self> {
        if !(PADDLE..=100).contains(&level.width()) || level.height() > 100 {
            return Err(format!(
                "a level must be from {PADDLE} to 100 cells wide, and at most 100 high"
            )
            .into());
        }
        let mut field = level.resized((level.width(), level.height() + 8), Cut::Refuse)?;
        field.enclose()?;
        (0..field.width())
            .try_for_each(|x| field.set_wall((x, level.height() + 7), Side::Down, false))?;
        let paddle = Kind::new("paddle", bytegrid::Shape::rect((PADDLE, 1))?)
            .with_colour([235; 3])
            .with_on_hit(OnHit::Nothing);
        let (paddle_id, paddle) = (field.declare_kind(paddle, 1)?, (field.width() - PADDLE) / 2);
        field.place_kind((paddle, field.height() - 1), paddle_id)?;
        let mut game = Self {
            field,
            ball: Vec2::default(),
            velocity: Vec2::default(),
            paddle_id,
            paddle,
            score: 0,
            lives: 3,
            frames: 0,
        };
        game.serve();
        Ok(game)
    }

    /// How the game ended, if it has.
    pub fn ending(&self) -> Option<&'static str> {
        if self.field.count_breakable() == 0 {
            Some("cleared")
        } else {
            (self.lives == 0).then_some("game over")
        }
    }

    pub fn move_paddle(&mut self, cells: i32) -> Outcome {
        let row = self.field.height() - 1;
        self.field.remove_block((self.paddle, row))?;
        self.paddle = self.paddle.saturating_add_signed(cells).min(self.field.width() - PADDLE);
        self.field.place_kind((self.paddle, row), self.paddle_id)?;
        Ok(())
    }

    /// Keeps under the ball, a little off centre, so that no two returns are alike.
    pub fn steer(&mut self) -> Outcome {
        let aim =
            self.ball.x - f64::from(PADDLE) / 2.0 + 1.8 * (f64::from(self.frames) / 37.0).sin();
        self.move_paddle((aim.round() as i32 - self.paddle as i32).clamp(-1, 1))
    }

    pub fn advance(&mut self) -> Outcome {
        self.frames += 1;
        let mut time_left = 1.0;
        for _ in 0..8 {
            let target = self.ball + self.velocity * time_left;
            let Some(contact) = COLLIDER.sweep(&self.field, self.ball, target, RADIUS)? else {
                self.ball = target;
                break;
            };
            (self.ball, self.velocity) = (contact.centre, contact.bounce(self.velocity));
            time_left *= 1.0 - contact.time;
            for block in contact.blocks() {
                if block.id == self.paddle_id && contact.normal.y < 0.0 {
                    self.launch(
                        (self.ball.x - f64::from(self.paddle)) / f64::from(PADDLE) * 2.0 - 1.0,
                    );
                } else if let Some(hit) =
                    self.field.hit(block.origin)?.filter(|hit| hit.outcome != HitOutcome::Unharmed)
                {
                    self.score += 10
                        + hit.freed().count() as u32
                        + if hit.effect().is_some() { 50 } else { 0 };
                }
            }
        }
        // A nearly level ball would take for ever to come down.
        if self.velocity.y.abs() < SPEED / 5.0 {
            self.velocity.y += (SPEED / 200.0).copysign(self.velocity.y);
            self.velocity = self.velocity * (SPEED / self.velocity.length());
        }
        if self.ball.y > f64::from(self.field.height() + 1) {
            self.lives -= 1;
            self.serve();
        }
        Ok(())
    }

    fn serve(&mut self) {
        self.ball = Space::UNIT.centre((self.paddle + PADDLE / 2, self.field.height() - 2));
        self.launch(0.4);
    }

    /// Sends the ball up, this many radians to the right.
    fn launch(&mut self, angle: f64) {
        self.velocity = Vec2::new(angle.sin(), -angle.cos()) * SPEED;
    }
}
