package io.keelmq.replication.internal;

import io.keelmq.store.internal.repair.PeerLogSource;
import io.keelmq.store.internal.replica.StoreReplica;
import java.io.IOException;
import java.util.List;

/** What a node does with its broker. One thread. */
public interface ReplicaHost {
    /** Opens the store, and serves as a follower. */
    StoreReplica openStore(long agreedEnd, PeerLogSource spares) throws IOException;

    /** Where clients reach this node, for each listener. */
    List<String> clientAddresses();

    /** The store takes writes; clients come next. */
    void becomeLeader(long term);

    /** Closes all connections once they have their answers, and takes no more until the next {@link #openStore}. */
    void disconnectClients();

    void closeStore() throws IOException;
}
