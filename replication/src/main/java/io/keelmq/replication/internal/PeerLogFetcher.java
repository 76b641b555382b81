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

/** Fetches from the other nodes' CommitLogs. It blocks. */
record PeerLogFetcher(PeerMonitor survey, PeerClient lines, EntryApplier applier) implements PeerLogSource {
    private static final Logger LOG = LoggerFactory.getLogger(PeerLogFetcher.class);

    /** Told of each place up to which the log is whole and on disk. */
    interface Milestones {
        void reached(long end) throws IOException;
    }

    @Override
    public ByteBuffer validRecords(long position, long end) throws IOException {
        IOException silence = null;
        for (ProbeResult other : survey.now().others()) {
            try {
                if (!isOfGroup(other)) {
                    throw new IOException(other.peer().id() + " does not answer");
                }
                ByteBuffer sound = lines.ask(other.peer(), PeerQueryHandler.forSoundRecords(position, end));
                if (sound.hasRemaining()) {
                    return sound;
                }
            } catch (IOException e) {
                silence = e;
            }
        }
        if (silence != null) {
            throw new IOException("damage in the CommitLog waits to be mended, as " + silence.getMessage(), silence);
        }
        return ByteBuffer.allocate(0);
    }

    private boolean isOfGroup(ProbeResult other) {
        return other.shows(standing ->
                standing.agreed().founding().equals(applier.holding().agreed().founding()));
    }

    /** Whether another log reaches back so far. Throws while only a node that does not answer might. */
    boolean anyHasFrom(long position) throws IOException {
        PeerMonitor.Round round = survey.now();
        List<ProbeResult> serving = round.where(standing -> standing.servedTo() > 0)
                .filter(this::isOfGroup)
                .toList();
        boolean found = serving.stream().anyMatch(other -> other.required().servedFrom() <= position);
        if (!found && serving.size() < round.others().size()) {
            throw new IOException("its oldest CommitLog files are gone, and no node that may have them answers");
        }
        return found;
    }

    /** The node that has most beyond this position. */
    ProbeResult sourceFor(long position) throws IOException {
        return survey.now()
                .where(standing -> standing.servedTo() > position)
                .filter(this::isOfGroup)
                .max(Comparator.comparingLong(other -> other.required().servedTo()))
                .orElseThrow(() -> new IOException("its CommitLog lacks records, and no node that has them answers"));
    }

    /** Starts over if what follows the position has expired there. */
    void copy(ProbeResult source, LogInstaller log, long position, Milestones milestones, BooleanSupplier goOn)
            throws IOException {
        NodeStatus there = source.required();
        int fileBytes = there.agreed().founding().fileBytes();
        long from = Math.max(position, there.servedFrom());
        if (from > position) {
            log.reset(from, fileBytes);
            milestones.reached(from);
        }
        LOG.info(
                "Copying {} KiB of the CommitLog from {}",
                (there.servedTo() - from) >> 10,
                source.peer().id());
        for (long at = from; at < there.servedTo(); ) {
            ByteBuffer bytes = goOn.getAsBoolean()
                    ? lines.ask(source.peer(), PeerQueryHandler.forBytes(at, there.servedTo()))
                    : ByteBuffer.allocate(0);
            int count = bytes.remaining();
            if (count == 0) {
                throw new IOException("copying from " + source.peer().id() + " was cut short");
            }
            log.write(at, bytes);
            at += count;
            if (at % fileBytes == 0 || at == there.servedTo()) {
                log.flushFrom(from);
                milestones.reached(at);
                from = at;
            }
        }
    }
}
