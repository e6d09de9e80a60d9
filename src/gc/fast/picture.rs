//! What `mini explain` says of the steps that only this collector takes.

use crate::gc::Step;
use crate::gc::generational::picture::IN_BACKGROUND;

const NOT_COPIED: &str = "It is not among the survivors that were copied.";

pub const COPIED: Step = Step::ended(
    "copied",
    "The survivors are copied to free room, and every reference to them is updated. The dead are never looked at.",
    NOT_COPIED,
);

pub const COPIED_WITHOUT_PROMOTING: Step = Step::ended(
    "copied",
    "The survivors are copied to free room. They are so few that they stay in gen0, with another chance to die young.",
    NOT_COPIED,
);

pub const PROMOTED_IN_PLACE: Step = Step::ended(
    "promoted in place",
    "Copying the survivors would cost too much, so their regions join an older generation as they are.",
    "Copying would have cost too much, so its whole region was promoted.",
);

pub const PROMOTED_UNTRACED: Step = Step::ended(
    "promoted untraced",
    "There was no time to mark it all, or too little to gain. All that is young joins gen2, dead or alive.",
    "The collector did not finish marking, and promoted every young region as it was.",
);

pub const SWEPT_GEN2: Step = Step::ended(
    "swept and copied",
    "Gen2 has too few gaps to be worth compacting, so it is swept. Then gen0 and gen1 are collected as usual.",
    "Its region was swept, because moving its objects would have won too little.",
);

pub const SNAPSHOT_TAKEN: Step = Step::ended(
    "snapshot taken",
    "All young survivors have joined gen2. What is reachable now is the snapshot, which another thread will mark. \
     The write barrier reports each reference that is overwritten, so none is lost.",
    IN_BACKGROUND,
);

pub const SNAPSHOT_MARKED: Step = Step::ended(
    "mark ends",
    "After a young collection, this pause has traced what the barrier reported last. What is unmarked in the \
     snapshot is dead. Whatever is newer counts as alive.",
    IN_BACKGROUND,
);
