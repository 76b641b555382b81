package io.keelmq.store.internal.read;

import io.keelmq.message.internal.RecordView;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Decides which consumer gets each message of a queue, when consumers of one group have different filters. Thread-safe.
 */
public interface GroupFilterPolicy {
    enum Verdict {
        /** The reader gets the message if its own filter matches. */
        ALLOW,
        /** The reader moves past the message. */
        SKIP,
        /** The reader skips the message, which is copied to the group's retry topic for another reader. */
        FORWARD,
        /** The read stops before the message, until another reader has consumed it. */
        WAIT
    }

    /**
     * Returns the rule for one read, or null if all consumers have the same filter. A long poll can outlast a change of
     * the group.
     */
    @Nullable
    Function<RecordView, Verdict> currentRule();
}
