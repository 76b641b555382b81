package io.keelmq.replication.internal;

import io.keelmq.store.internal.repair.PeerLogSource;
import io.keelmq.store.internal.replica.LogInstaller;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Fetches CommitLog data from other nodes, to catch up or to replace damaged records. Calls block. */
record PeerLogFetcher(PeerMonitor monitor, PeerClient client, EntryApplier applier) implements PeerLogSource {
    private static final Logger LOG = LoggerFactory.getLogger(PeerLogFetcher.class);

    /** Is told each CommitLog offset up to which the copy is complete and flushed. */
    interface ProgressListener {
        void reached(long end) throws IOException;
    }

    @Override
    public ByteBuffer validRecords(long position, long end) throws IOException {
        IOException unreachable = null;
        for (ProbeResult other : monitor.probeAll().others()) {
            try {
                if (!isOfThisReplicaSet(other)) {
                    throw new IOException(other.peer().id() + " does not respond");
                }
                ByteBuffer intact = client.query(other.peer(), PeerQueryHandler.intactRecordsQuery(position, end));
                if (intact.hasRemaining()) {
                    return intact;
                }
            } catch (IOException e) {
                unreachable = e;
            }
        }
        if (unreachable != null) {
            throw new IOException(
                    "a damaged CommitLog record cannot be repaired yet, because " + unreachable.getMessage(),
                    unreachable);
        }
        return ByteBuffer.allocate(0);
    }

    private boolean isOfThisReplicaSet(ProbeResult other) {
        return other.hasStatus(status ->
                status.committed().identity().equals(applier.state().committed().identity()));
    }

    /** Whether another node's CommitLog still has this offset. Throws if only an unreachable node might have it. */
    boolean anyHasFrom(long position) throws IOException {
        PeerMonitor.Round round = monitor.probeAll();
        List<ProbeResult> serving = round.where(status -> status.servedTo() > 0)
                .filter(this::isOfThisReplicaSet)
                .toList();
        boolean found = serving.stream().anyMatch(other -> other.requireStatus().servedFrom() <= position);
        if (!found && serving.size() < round.others().size()) {
            throw new IOException("its oldest CommitLog files are missing, and no node that may have them responds");
        }
        return found;
    }

    /** The node whose CommitLog reaches furthest beyond this offset. */
    ProbeResult sourceFor(long position) throws IOException {
        return monitor.probeAll()
                .where(status -> status.servedTo() > position)
                .filter(this::isOfThisReplicaSet)
                .max(Comparator.comparingLong(other -> other.requireStatus().servedTo()))
                .orElseThrow(() -> new IOException("its CommitLog lacks records, and no node that has them responds"));
    }

    /**
     * Copies the source's CommitLog from this offset. If that offset has expired there, the local log is discarded
     * first.
     */
    void copy(ProbeResult source, LogInstaller log, long position, ProgressListener progress, BooleanSupplier keepGoing)
            throws IOException {
        NodeStatus sourceStatus = source.requireStatus();
        int fileBytes = sourceStatus.committed().identity().fileBytes();
        long from = Math.max(position, sourceStatus.servedFrom());
        if (from > position) {
            log.reset(from, fileBytes);
            progress.reached(from);
        }
        LOG.info(
                "Copying {} KiB of the CommitLog from {}",
                (sourceStatus.servedTo() - from) >> 10,
                source.peer().id());
        for (long at = from; at < sourceStatus.servedTo(); ) {
            ByteBuffer bytes = keepGoing.getAsBoolean()
                    ? client.query(source.peer(), PeerQueryHandler.bytesQuery(at, sourceStatus.servedTo()))
                    : ByteBuffer.allocate(0);
            int count = bytes.remaining();
            if (count == 0) {
                throw new IOException("copying from " + source.peer().id() + " was interrupted");
            }
            log.write(at, bytes);
            at += count;
            if (at % fileBytes == 0 || at == sourceStatus.servedTo()) {
                log.flushFrom(from);
                progress.reached(at);
                from = at;
            }
        }
    }
}
