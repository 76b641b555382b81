package io.keelmq.store.internal.state;

import io.keelmq.message.internal.RecordView;
import java.io.IOException;

/** Something worked out from the log. The dispatcher calls it in log order, one thread at a time. */
public interface DispatchHandler {
    /** A record that belongs in a queue. */
    default void apply(RecordView message) throws IOException {}

    default void apply(StateChange change, long position) throws IOException {}

    /** All that was applied must be readable when this returns. */
    default void endRound() {}
}
