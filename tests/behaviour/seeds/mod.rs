//! People keep seeds. If this fails, the change is a break.

pub mod pins;

#[test]
fn seeds_give_the_boards_and_mazes_that_they_always_have() {
    pins::check();
}
