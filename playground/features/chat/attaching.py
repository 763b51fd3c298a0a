"""What may be attached in the chat box, and the message that it becomes."""

from collections.abc import Sequence

from playground.core.conversation import Conversation
from playground.core.errors import InputError
from playground.core.media import Media
from playground.core.message import Message, Text

FILE_TYPES = ("png", "jpg", "jpeg", "gif", "webp", "pdf")
MAX_ATTACHMENTS = 20
MAX_CONVERSATION_BYTES = 40_000_000
"""As base64 this is already more than most providers take in one request, and every turn resends it."""


def read_attachment(data: bytes, name: str) -> Media:
    """Refuses a file that could not be measured, since it could then be neither counted nor read."""
    media = Media.of(data, name=name)
    if media.form == "pdf" and not media.pages:
        raise InputError(f"{name[:80]} is damaged or has a password. Save an unlocked copy, and attach that.")
    if media.form not in ("image", "pdf"):
        raise InputError(f"{name[:80]} is not a PNG, JPEG, GIF, WebP or PDF file. Save it as one of those.")
    return media


def user_message(text: str, attached: Sequence[Media], conversation: Conversation) -> Message:
    """The message to add to `conversation`. Its images come before its text, as providers advise."""
    if not (text.strip() or attached):
        raise InputError("The message is empty. Type something to send.")
    if len(attached) > MAX_ATTACHMENTS:
        raise InputError(
            f"This message has {len(attached)} attachments and the limit is {MAX_ATTACHMENTS}. Remove some."
        )
    if attached:
        earlier = (media for message in conversation for media in message.media)
        size = sum(len(media.data) for media in (*earlier, *attached))
        if size > MAX_CONVERSATION_BYTES:
            raise InputError(
                f"This conversation's attachments would come to {size:,} bytes and the limit is "
                f"{MAX_CONVERSATION_BYTES:,}. Remove one, or start a new conversation."
            )
    return Message("user", (*attached, Text(text)) if text.strip() else tuple(attached))
