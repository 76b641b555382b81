package io.keelmq.store.internal.delivery;

import io.keelmq.commitlog.internal.Flusher;
import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.store.internal.append.Appender;
import io.keelmq.store.internal.config.StoreConfig;
import io.keelmq.store.internal.dispatch.Dispatcher;
import io.keelmq.store.internal.dispatch.QueueTable;
import io.keelmq.store.internal.heal.Healer;
import io.keelmq.store.internal.metadata.ConsumerOffsets;
import io.keelmq.store.internal.metadata.Metadata;
import io.keelmq.store.internal.metadata.StateWriter;
import io.keelmq.store.internal.read.LogAccess;
import io.keelmq.store.internal.read.Lookups;
import io.keelmq.store.internal.read.MessageReader;
import io.keelmq.store.internal.read.TimeToLive;
import io.keelmq.store.internal.rocketmq.RocketMqProgress;
import io.keelmq.store.internal.rocketmq.RocketMqProgressWriter;
import io.keelmq.store.internal.state.BrokerState;
import io.keelmq.store.internal.support.Health;
import io.keelmq.store.internal.support.StoreCounters;
import io.keelmq.store.internal.support.StorePaths;
import io.keelmq.store.internal.tickets.Tickets;
import java.util.function.LongSupplier;

/** Delivery's object graph. */
public final class DeliveryParts {
    public final Timer timer;
    public final Mover mover;
    public final Adoption adoption;
    public final HandBack handBack;
    public final LegacyRetryMigration legacyRetries;
    public final OrphanSweeper orphans;

    final Time time;
    final Decisions decisions;
    final WaitingLimit limit;
    final Deduplicator deduplicator;
    final DeadLetters deadLetters;
    final Retries retries;
    final Recalls recalls;
    final WaitingList waitingList;
    final Resends resends;
    final Transactions transactions;
    final Leases leases;
    final OrderedPops orderedPops;
    final Pops pops;
    final RetryTransfers transfers;
    final ConsumerOffsets offsets;

    /** What delivery reads with. */
    public record Reading(
            BrokerState state,
            QueueTable queues,
            Tickets tickets,
            LogAccess log,
            Lookups lookups,
            MessageReader reader,
            Healer healer) {}

    /** What it writes with. */
    public record Writing(
            Appender appender,
            Flusher flusher,
            Dispatcher dispatcher,
            StateWriter writer,
            Metadata metadata,
            ConsumerOffsets offsets,
            Health health) {}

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
        Metadata metadata = out.metadata();
        WaitingRecords waiting = new WaitingRecords(
                in.state(), metadata, in.queues(), in.tickets(), in.log(), in.lookups(), out.flusher());
        decisions = new Decisions(out.appender(), out.writer(), out.dispatcher(), out.flusher(), out.health(), waiting);
        limit = new WaitingLimit(in.tickets(), maxLogBytes);
        orphans = new OrphanSweeper(decisions, waiting, in.tickets(), in.state().delivery(), limit);
        deduplicator = new Deduplicator(out.appender(), out.flusher(), waiting, in.lookups(), time);
        Copies copies = new Copies(decisions, metadata, out.writer(), offsets, new TimeToLive(in.state(), time));
        deadLetters = new DeadLetters(decisions, copies, in.lookups(), counters);
        retries = new Retries(decisions, copies, deadLetters, in.lookups(), config.delivery(), time);
        recalls = new Recalls(decisions, waiting, in.lookups(), time);
        transactions =
                new Transactions(decisions, waiting, in.tickets(), in.state().delivery(), config.delivery());
        leases = new Leases(decisions, waiting, copies, deadLetters, metadata);
        waitingList = new WaitingList(decisions, waiting, in.tickets(), in.lookups());
        resends = new Resends(decisions, waiting, copies, in.lookups(), metadata);
        PopReader popReader = new PopReader(in.reader(), out.offsets(), out.writer(), deadLetters);
        orderedPops = new OrderedPops(decisions, popReader, in.state(), leases, deadLetters, out.writer());
        pops = new Pops(decisions, popReader, leases, orderedPops, metadata, time);
        transfers = new RetryTransfers(decisions, waiting, copies, deadLetters, popReader, metadata, time);
        legacyRetries = new LegacyRetryMigration(decisions, transfers, in.state(), in.queues(), in.lookups());
        NearFuture near = new NearFuture(in.tickets(), waiting, in.healer(), out.dispatcher());
        timer = new Timer(decisions, waiting, near, transactions, leases, in.healer(), time, logFileBytes);
        StorePaths paths = new StorePaths(config.root());
        RocketMqProgress progress = new RocketMqProgress(disk, paths, in.state());
        adoption = new Adoption(
                decisions,
                waiting,
                metadata,
                in.state(),
                in.queues(),
                progress,
                new PendingMessages(waiting, in.queues(), in.lookups(), progress, config.delivery(), time),
                new AdoptionMarker(in.state(), in.queues(), out.writer(), new RocketMqProgressWriter(disk, paths)));
        handBack = new HandBack(
                decisions, waiting, in.tickets(), adoption, transactions, leases, transfers, copies, metadata, time);
        mover = new Mover(decisions, waiting, in.tickets(), leases, transactions, adoption::isDone, logFileBytes);
    }
}
