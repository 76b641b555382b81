package io.keelmq.replication.internal;

import static java.util.Objects.requireNonNull;

import io.keelmq.core.internal.cluster.Peer;
import io.keelmq.store.internal.support.WakeUpSignal;
import java.io.IOException;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftConfigurationProto;
import org.apache.ratis.proto.RaftProtos.RoleInfoProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.storage.FileInfo;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.jspecify.annotations.Nullable;

/**
 * Implements Ratis's state machine: passes committed entries to the {@link EntryApplier} and peers' queries to the
 * {@link PeerQueryHandler}. Each Ratis server gets a new instance.
 */
final class ReplicaStateMachine extends BaseStateMachine {
    static final Message ACCEPTED = Message.valueOf("accepted");

    private record Snapshot(TermIndex termIndex) implements SnapshotInfo {
        @Override
        public TermIndex getTermIndex() {
            return termIndex;
        }

        @Override
        public List<FileInfo> getFiles() {
            return List.of();
        }
    }

    private final EntryApplier applier;
    private final PeerQueryHandler queryHandler;
    private final WakeUpSignal wakeUp;
    private final @Nullable Snapshot start;
    private final AtomicReference<@Nullable Throwable> logFailure = new AtomicReference<>();
    private volatile boolean abandoned;
    private volatile @Nullable FlushRecorder recorder;
    private volatile @Nullable RaftStorage storage;

    ReplicaStateMachine(EntryApplier applier, PeerQueryHandler queryHandler, WakeUpSignal wakeUp) {
        this.applier = applier;
        this.queryHandler = queryHandler;
        this.wakeUp = wakeUp;
        CommittedState committed = applier.state().committed();
        start = committed.index() < 0 ? null : new Snapshot(TermIndex.valueOf(committed.term(), committed.index()));
        if (start != null) {
            setLastAppliedTermIndex(start.termIndex());
        }
    }

    /** Call it before Ratis starts. */
    void recordWith(FlushRecorder flushRecorder) {
        recorder = flushRecorder;
    }

    @Override
    public void initialize(RaftServer server, RaftGroupId group, RaftStorage raftStorage) throws IOException {
        super.initialize(server, group, raftStorage);
        storage = raftStorage;
    }

    /** Call it before acknowledging the entry. An I/O error is treated as a failure of the Raft log. */
    void recordFlushed(long index, long leaderTerm) {
        recordVote();
        try {
            requireNonNull(recorder).flushed(index, leaderTerm);
        } catch (IOException e) {
            notifyLogFailed(e, null);
        }
    }

    /** Call it before sending this node's vote. An I/O error is treated as a failure of the Raft log. */
    void recordVote() {
        try {
            requireNonNull(recorder).recordVote(requireNonNull(storage).getMetadataFile());
        } catch (IOException e) {
            notifyLogFailed(e, null);
        }
    }

    /** Ratis calls it with each fsync of the Raft log, and counts the entries as flushed only if it succeeds. */
    @Override
    public CompletableFuture<Void> flush(long index) {
        try {
            requireNonNull(recorder).flushNewSegments();
            return CompletableFuture.completedFuture(null);
        } catch (IOException e) {
            notifyLogFailed(e, null);
            return CompletableFuture.failedFuture(e);
        }
    }

    /** Ratis calls it before it removes entries that conflict with a new leader's. */
    @Override
    public CompletableFuture<Void> truncate(long index) {
        try {
            requireNonNull(recorder)
                    .truncating(
                            index,
                            requireNonNull(storage)
                                    .getMetadataFile()
                                    .getMetadata()
                                    .getTerm());
        } catch (IOException e) {
            notifyLogFailed(e, null);
        }
        return CompletableFuture.completedFuture(null);
    }

    /** Stops waiting for the store, so that Ratis can shut down. The next server applies the remaining entries. */
    void abandon() {
        abandoned = true;
    }

    /** The first failure to write the Raft log, if any. After it, this server keeps running but writes nothing more. */
    @Nullable
    Throwable logFailure() {
        return logFailure.get();
    }

    @Override
    public void notifyLogFailed(Throwable cause, @Nullable LogEntryProto entry) {
        logFailure.compareAndSet(null, cause);
        wakeUp.raise();
    }

    @Override
    public @Nullable SnapshotInfo getLatestSnapshot() {
        return start;
    }

    @Override
    public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
        LogEntryProto proto = transaction.getLogEntry();
        RaftEntry entry =
                RaftEntry.decode(proto.getStateMachineLogEntry().getLogData().asReadOnlyByteBuffer());
        // A leader commits only what it has flushed, and a committed entry is never truncated.
        recordFlushed(proto.getIndex(), Long.MAX_VALUE);
        try {
            boolean accepted = applier.apply(proto.getTerm(), proto.getIndex(), entry, () -> abandoned);
            updateLastAppliedTermIndex(proto.getTerm(), proto.getIndex());
            return CompletableFuture.completedFuture(accepted ? ACCEPTED : Message.EMPTY);
        } catch (InterruptedException stopping) {
            abandoned = true;
            return CompletableFuture.completedFuture(Message.EMPTY);
        }
    }

    @Override
    public void notifyTermIndexUpdated(long term, long index) {
        if (!abandoned) {
            applier.update(committed -> committed.at(term, index));
            super.notifyTermIndexUpdated(term, index);
        }
    }

    @Override
    public void notifyConfigurationChanged(long term, long index, RaftConfigurationProto configuration) {
        List<Peer> members = configuration.getPeersList().stream()
                .map(peer -> RatisConfig.peerOf(peer.getId().toStringUtf8(), peer.getAddress()))
                .sorted(Comparator.comparing(Peer::id))
                .toList();
        applier.update(committed -> !abandoned && index == committed.index() + 1
                ? committed.with(members)
                : committed); // otherwise Ratis only reports a snapshot's configuration
    }

    @Override
    public CompletableFuture<Message> query(Message query) {
        try {
            return CompletableFuture.completedFuture(
                    RatisConfig.message(queryHandler.respond(query.getContent().asReadOnlyByteBuffer())));
        } catch (IOException | RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    /** Does nothing, because {@link ReplicaSetJoiner} detects by itself that this node needs a snapshot. */
    @Override
    public CompletableFuture<@Nullable TermIndex> notifyInstallSnapshotFromLeader(
            RoleInfoProto role, TermIndex firstOfLeader) {
        return CompletableFuture.completedFuture(null);
    }

    @Override
    public void notifyLeaderReady() {
        wakeUp.raise();
    }

    @Override
    public void notifyNotLeader(Collection<TransactionContext> pending) {
        wakeUp.raise();
    }
}
