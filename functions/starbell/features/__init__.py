"""Features that sit on top of the inbox. They import the core, and the core knows them only as `EXTENSIONS`."""

from starbell.features import broadcasts, groups, preferences, retention
from starbell.operations.extensions import Extensions

EXTENSIONS = Extensions(
    steps=(broadcasts.catch_up, retention.hide_expired),
    policies={"group": groups.POLICY},
    mute_keys=(preferences.KEY,),
    is_muted=lambda change, draft: preferences.of(change).mutes(draft.message.type, draft.message.subject),
    recent_keys=groups.recent_member_keys,
    retract=groups.retract_members,
)
