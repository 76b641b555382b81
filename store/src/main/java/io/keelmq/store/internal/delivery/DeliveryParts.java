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
    public final PendingRelocator relocator;
    public final PendingImporter importer;
    public final HandBack handBack;
    public final LegacyRetryMigration legacyRetries;
    public final OrphanSweeper orphans;

    final Time time;
    final DeliveryWriter deliveryWriter;
    final PendingLimit limit;
    final Deduplicator deduplicator;
    final DeadLetterWriter deadLetters;
    final RetryService retries;
    final TimerRecaller recalls;
    final PendingAdmin pendingAdmin;
    final DeadLetterResender resends;
    final TransactionManager transactions;
    final LeaseManager leases;
    final OrderedPopService orderedPops;
    final PopService pops;
    final RetryTopicMover retryMover;
    final ConsumerOffsets offsets;

    /** What delivery reads with. */
    public record Reading(
            BrokerState state,
            QueueTable queues,
            PendingIndex pendingIndex,
            CheckedLogReader log,
            MessageLookup lookups,
            MessageReader reader,
            RepairService repairService) {}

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
        PendingReader pendingReader = new PendingReader(
                in.state(), metadata, in.queues(), in.pendingIndex(), in.log(), in.lookups(), out.flusher());
        deliveryWriter = new DeliveryWriter(
                out.appender(), out.writer(), out.dispatcher(), out.flusher(), out.health(), pendingReader);
        limit = new PendingLimit(in.pendingIndex(), maxLogBytes);
        orphans = new OrphanSweeper(
                deliveryWriter, pendingReader, in.pendingIndex(), in.state().delivery(), limit);
        deduplicator = new Deduplicator(out.appender(), out.flusher(), pendingReader, in.lookups(), time);
        RetryCopier copier =
                new RetryCopier(deliveryWriter, metadata, out.writer(), offsets, new TimeToLive(in.state(), time));
        deadLetters = new DeadLetterWriter(deliveryWriter, copier, in.lookups(), counters);
        retries = new RetryService(deliveryWriter, copier, deadLetters, in.lookups(), config.delivery(), time);
        recalls = new TimerRecaller(deliveryWriter, pendingReader, in.lookups(), time);
        transactions = new TransactionManager(
                deliveryWriter, pendingReader, in.pendingIndex(), in.state().delivery(), config.delivery());
        leases = new LeaseManager(deliveryWriter, pendingReader, copier, deadLetters, metadata);
        pendingAdmin = new PendingAdmin(deliveryWriter, pendingReader, in.pendingIndex(), in.lookups());
        resends = new DeadLetterResender(deliveryWriter, pendingReader, copier, in.lookups(), metadata);
        PopReader popReader = new PopReader(in.reader(), out.offsets(), out.writer(), deadLetters);
        orderedPops = new OrderedPopService(deliveryWriter, popReader, in.state(), leases, deadLetters, out.writer());
        pops = new PopService(deliveryWriter, popReader, leases, orderedPops, metadata, time);
        retryMover = new RetryTopicMover(deliveryWriter, pendingReader, copier, deadLetters, popReader, metadata, time);
        legacyRetries = new LegacyRetryMigration(deliveryWriter, retryMover, in.state(), in.queues(), in.lookups());
        DueQueue dueQueue = new DueQueue(in.pendingIndex(), pendingReader, in.repairService(), out.dispatcher());
        timer = new DeliveryTimer(
                deliveryWriter, pendingReader, dueQueue, transactions, leases, in.repairService(), time, logFileBytes);
        StorePaths paths = new StorePaths(config.root());
        RocketMqProgress progress = new RocketMqProgress(disk, paths, in.state());
        importer = new PendingImporter(
                deliveryWriter,
                pendingReader,
                metadata,
                in.state(),
                in.queues(),
                progress,
                new RocketMqPendingScanner(pendingReader, in.queues(), in.lookups(), progress, config.delivery(), time),
                new ImportMarker(in.state(), in.queues(), out.writer(), new RocketMqProgressWriter(disk, paths)));
        handBack = new HandBack(
                deliveryWriter,
                pendingReader,
                in.pendingIndex(),
                importer,
                transactions,
                leases,
                retryMover,
                copier,
                metadata,
                time);
        relocator = new PendingRelocator(
                deliveryWriter, pendingReader, in.pendingIndex(), leases, transactions, importer::isDone, logFileBytes);
    }
}
