package io.keelmq.store.internal.read;

import io.keelmq.message.internal.RecordView;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Divides a queue's messages among readers that belong to one consumer group and have different filters. Any thread. */
public interface GroupFilterPolicy {
    enum Verdict {
        /** The reader gets the message if its own filter matches. */
        ALLOW,
        /** The reader moves past the message. */
        SKIP,
        /** The reader moves past the message, which is copied to the group's retry topic for another reader. */
        FORWARD,
        /** The read stops before the message, until another reader has dealt with it. */
        WAIT
    }

    /** Asked for each read, as a long poll can outlast a change of the group. Null if there is nothing to divide. */
    @Nullable
    Function<RecordView, Verdict> currentRule();
}
