package io.keelmq.replication.internal;

import io.keelmq.store.internal.repair.PeerLogSource;
import io.keelmq.store.internal.replica.StoreReplica;
import java.io.IOException;
import java.util.List;

/**
 * Lets the Raft node control the broker that it runs in: open and close the store, and start and stop serving clients.
 * Calls come from one thread at a time.
 */
public interface ReplicaHost {
    /** Opens the store as a follower's. */
    StoreReplica openStore(long commitPosition, PeerLogSource peers) throws IOException;

    /** The address at which clients reach this node, for each listener. */
    List<String> clientAddresses();

    /** Starts serving clients. The store already accepts writes. */
    void becomeLeader(long term);

    /**
     * Closes all client connections after their pending responses, and accepts none until the next {@link #openStore}.
     */
    void disconnectClients();

    void closeStore() throws IOException;
}
