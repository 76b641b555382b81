package io.keelmq.store.internal.state;

import io.keelmq.message.internal.RecordView;
import java.io.IOException;

/**
 * Builds a derived index or state from CommitLog records. The dispatcher calls it in log order, one thread at a time.
 */
public interface DispatchHandler {
    /** Applies a message that belongs in a queue. */
    default void apply(RecordView message) throws IOException {}

    default void apply(StateChange change, long position) throws IOException {}

    /** Makes everything applied so far readable. */
    default void endRound() {}
}
