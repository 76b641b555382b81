package io.keelmq.core.internal.send;

import io.keelmq.message.internal.MessageDraft;
import java.util.function.Consumer;

/** Lets the core walk through the messages of a client's batch, which the front end decodes one at a time. */
public interface MessageBatch {
    int count();

    /** May be called more than once. A draft need only be valid until the action returns. */
    void forEach(Consumer<MessageDraft> action);
}
