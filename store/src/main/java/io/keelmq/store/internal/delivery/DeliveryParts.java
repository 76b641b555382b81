package io.keelmq.store.internal.delivery;

import io.keelmq.commitlog.internal.Flusher;
import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.store.internal.append.Appender;
import io.keelmq.store.internal.config.StoreConfig;
import io.keelmq.store.internal.dispatch.Dispatcher;
import io.keelmq.store.internal.dispatch.QueueTable;
import io.keelmq.store.internal.metadata.ConsumerOffsets;
import io.keelmq.store.internal.metadata.MetadataStore;
import io.keelmq.store.internal.metadata.StateWriter;
import io.keelmq.store.internal.pending.PendingIndex;
import io.keelmq.store.internal.read.CheckedLogReader;
import io.keelmq.store.internal.read.MessageLookup;
import io.keelmq.store.internal.read.MessageReader;
import io.keelmq.store.internal.read.TimeToLive;
import io.keelmq.store.internal.repair.RepairService;
import io.keelmq.store.internal.rocketmq.RocketMqProgress;
import io.keelmq.store.internal.rocketmq.RocketMqProgressWriter;
import io.keelmq.store.internal.state.BrokerState;
import io.keelmq.store.internal.support.StoreCounters;
import io.keelmq.store.internal.support.StoreHealth;
import io.keelmq.store.internal.support.StorePaths;
import java.util.function.LongSupplier;

/** Delivery's object graph. */
public final class DeliveryParts {
    public final DeliveryTimer timer;
    public final PendingRelocator mover;
    public final PendingImporter adoption;
    public final HandBack handBack;
    public final LegacyRetryMigration legacyRetries;
    public final OrphanSweeper orphans;

    final Time time;
    final DeliveryWriter decisions;
    final PendingLimit limit;
    final Deduplicator deduplicator;
    final DeadLetterWriter deadLetters;
    final RetryService retries;
    final TimerRecaller recalls;
    final PendingAdmin waitingList;
    final DeadLetterResender resends;
    final TransactionManager transactions;
    final LeaseManager leases;
    final OrderedPopService orderedPops;
    final PopService pops;
    final RetryTopicMover transfers;
    final ConsumerOffsets offsets;

    /** What delivery reads with. */
    public record Reading(
            BrokerState state,
            QueueTable queues,
            PendingIndex tickets,
            CheckedLogReader log,
            MessageLookup lookups,
            MessageReader reader,
            RepairService healer) {}

    /** What it writes with. */
    public record Writing(
            Appender appender,
            Flusher flusher,
            Dispatcher dispatcher,
            StateWriter writer,
            MetadataStore metadata,
            ConsumerOffsets offsets,
            StoreHealth health) {}

    public DeliveryParts(
            StoreConfig config,
            LongSupplier maxLogBytes,
            int logFileBytes,
            Disk disk,
            Time time,
            StoreCounters counters,
            Reading in,
            Writing out) {
        this.time = time;
        offsets = out.offsets();
        MetadataStore metadata = out.metadata();
        PendingReader waiting = new PendingReader(
                in.state(), metadata, in.queues(), in.tickets(), in.log(), in.lookups(), out.flusher());
        decisions = new DeliveryWriter(
                out.appender(), out.writer(), out.dispatcher(), out.flusher(), out.health(), waiting);
        limit = new PendingLimit(in.tickets(), maxLogBytes);
        orphans = new OrphanSweeper(decisions, waiting, in.tickets(), in.state().delivery(), limit);
        deduplicator = new Deduplicator(out.appender(), out.flusher(), waiting, in.lookups(), time);
        RetryCopier copies =
                new RetryCopier(decisions, metadata, out.writer(), offsets, new TimeToLive(in.state(), time));
        deadLetters = new DeadLetterWriter(decisions, copies, in.lookups(), counters);
        retries = new RetryService(decisions, copies, deadLetters, in.lookups(), config.delivery(), time);
        recalls = new TimerRecaller(decisions, waiting, in.lookups(), time);
        transactions = new TransactionManager(
                decisions, waiting, in.tickets(), in.state().delivery(), config.delivery());
        leases = new LeaseManager(decisions, waiting, copies, deadLetters, metadata);
        waitingList = new PendingAdmin(decisions, waiting, in.tickets(), in.lookups());
        resends = new DeadLetterResender(decisions, waiting, copies, in.lookups(), metadata);
        PopReader popReader = new PopReader(in.reader(), out.offsets(), out.writer(), deadLetters);
        orderedPops = new OrderedPopService(decisions, popReader, in.state(), leases, deadLetters, out.writer());
        pops = new PopService(decisions, popReader, leases, orderedPops, metadata, time);
        transfers = new RetryTopicMover(decisions, waiting, copies, deadLetters, popReader, metadata, time);
        legacyRetries = new LegacyRetryMigration(decisions, transfers, in.state(), in.queues(), in.lookups());
        DueQueue near = new DueQueue(in.tickets(), waiting, in.healer(), out.dispatcher());
        timer = new DeliveryTimer(decisions, waiting, near, transactions, leases, in.healer(), time, logFileBytes);
        StorePaths paths = new StorePaths(config.root());
        RocketMqProgress progress = new RocketMqProgress(disk, paths, in.state());
        adoption = new PendingImporter(
                decisions,
                waiting,
                metadata,
                in.state(),
                in.queues(),
                progress,
                new RocketMqPendingScanner(waiting, in.queues(), in.lookups(), progress, config.delivery(), time),
                new ImportMarker(in.state(), in.queues(), out.writer(), new RocketMqProgressWriter(disk, paths)));
        handBack = new HandBack(
                decisions, waiting, in.tickets(), adoption, transactions, leases, transfers, copies, metadata, time);
        mover = new PendingRelocator(
                decisions, waiting, in.tickets(), leases, transactions, adoption::isDone, logFileBytes);
    }
}
