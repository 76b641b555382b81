package io.keelmq.broker.internal.replication;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A node's group, as the rest of the broker sees it. Any thread; nothing here blocks. */
public interface Group {
    /** Whether this node serves clients. */
    boolean leads();

    /** Completes, never exceptionally, when this node has all that the group had agreed on before, or has failed to find that out. */
    CompletableFuture<Void> confirm();

    /** One for each of the leader's listeners, as of the last {@link #confirm}. Empty if no other node is known to lead. */
    List<String> leaderAddresses();

    /** Why this node does not serve, for a client. */
    String refusal();

    GroupStatus status();

    /** This and the next two only start the change, which {@link #status} then shows. With no node, to one that has caught up. */
    void handOver(@Nullable String node);

    void add(Peer node);

    void remove(String node);

    /** Lets this node, whose id must be given, vote again although its Raft log is damaged or gone. It needs no leader. */
    void acceptLoss(String node);
}
