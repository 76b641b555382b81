package io.keelmq.broker.internal.replication;

import io.keelmq.store.internal.heal.Spares;
import io.keelmq.store.internal.replica.Replica;
import java.io.IOException;
import java.util.List;

/** What a node does with its broker. One thread. */
public interface Stage {
    /** Opens the store, and serves as a follower. */
    Replica open(long agreedEnd, Spares spares) throws IOException;

    /** Where clients reach this node, for each listener. */
    List<String> addresses();

    /** The store takes writes; clients come next. */
    void lead(long term);

    /** Closes all connections once they have their answers, and takes no more until the next {@link #open}. */
    void dismissClients();

    void closeStore() throws IOException;
}
