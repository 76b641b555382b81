package io.keelmq.store.internal;

import io.keelmq.commitlog.internal.Authorship;
import io.keelmq.commitlog.internal.Flusher;
import io.keelmq.commitlog.internal.LogFiles;
import io.keelmq.commitlog.internal.LogScanner;
import io.keelmq.commitlog.internal.LogWriter;
import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.consumequeue.internal.QueueStorage;
import io.keelmq.indexfile.internal.IndexLayout;
import io.keelmq.indexfile.internal.IndexStorage;
import io.keelmq.indexfile.internal.KeyIndex;
import io.keelmq.store.internal.append.Appender;
import io.keelmq.store.internal.append.Backlog;
import io.keelmq.store.internal.checkpoint.Checkpoint;
import io.keelmq.store.internal.checkpoint.CheckpointFile;
import io.keelmq.store.internal.checkpoint.Checkpointer;
import io.keelmq.store.internal.checkpoint.Views;
import io.keelmq.store.internal.config.FileSizes;
import io.keelmq.store.internal.config.StoreConfig;
import io.keelmq.store.internal.delivery.Delivery;
import io.keelmq.store.internal.delivery.DeliveryParts;
import io.keelmq.store.internal.dispatch.Dispatcher;
import io.keelmq.store.internal.dispatch.IndexView;
import io.keelmq.store.internal.dispatch.QueueTable;
import io.keelmq.store.internal.dispatch.QueueView;
import io.keelmq.store.internal.dispatch.Visibility;
import io.keelmq.store.internal.heal.Healer;
import io.keelmq.store.internal.heal.RecordMender;
import io.keelmq.store.internal.heal.Spares;
import io.keelmq.store.internal.metadata.ConsumerOffsets;
import io.keelmq.store.internal.metadata.Metadata;
import io.keelmq.store.internal.metadata.StateWriter;
import io.keelmq.store.internal.read.ColdReads;
import io.keelmq.store.internal.read.LogAccess;
import io.keelmq.store.internal.read.Lookups;
import io.keelmq.store.internal.read.MessageReader;
import io.keelmq.store.internal.read.TimeSearch;
import io.keelmq.store.internal.read.TimeToLive;
import io.keelmq.store.internal.recovery.Salvage;
import io.keelmq.store.internal.recovery.Survivors;
import io.keelmq.store.internal.retention.DiskGuard;
import io.keelmq.store.internal.retention.ExpiryRule;
import io.keelmq.store.internal.retention.QueueTrimmer;
import io.keelmq.store.internal.retention.Retention;
import io.keelmq.store.internal.retention.RetentionControl;
import io.keelmq.store.internal.rocketmq.ConfigFiles;
import io.keelmq.store.internal.rocketmq.RunMarks;
import io.keelmq.store.internal.state.BrokerState;
import io.keelmq.store.internal.support.ForceTimes;
import io.keelmq.store.internal.support.Health;
import io.keelmq.store.internal.support.Progress;
import io.keelmq.store.internal.support.Signal;
import io.keelmq.store.internal.support.StoreCounters;
import io.keelmq.store.internal.support.StorePaths;
import io.keelmq.store.internal.tickets.TicketView;
import io.keelmq.store.internal.tickets.Tickets;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The store's object graph, built in one place. Only what starts, runs and stops the store gets the whole of it. */
public final class StoreParts {
    public final StoreConfig config;
    public final boolean isReplica;
    public final Backlog backlog;
    public final RecordMender mender;
    public final Disk disk;
    public final Time time;
    public final StorePaths paths;
    public final LogFiles files;
    public final LogWriter log;
    public final Authorship authorship;
    public final Health health;
    public final StoreCounters counters;
    public final BrokerState state;
    public final QueueStorage queueStorage;
    public final QueueTable queues;
    public final QueueView queueView;
    public final TicketView ticketView;
    public final KeyIndex index;
    public final Survivors survivors;
    public final Salvage salvage;
    public final Dispatcher dispatcher;
    public final Flusher flusher;
    public final Appender appender;
    public final StateWriter stateWriter;
    public final Healer healer;
    public final ConfigFiles configFiles;
    public final RunMarks runMarks;
    public final CheckpointFile checkpointFile;
    public final Checkpointer checkpointer;
    public final DiskGuard diskGuard;
    public final Retention retention;

    final Signal flushSignal = new Signal();
    final Signal dispatchSignal = new Signal();
    final Signal offsetSignal = new Signal();
    final Signal healSignal = new Signal();
    final Signal timerSignal = new Signal();
    final ForceTimes forces;
    final RetentionControl retentionControl;
    final Tickets tickets;
    final DeliveryParts deliveryParts;
    final Delivery delivery;
    final Visibility visibility;
    public final ConsumerOffsets offsets;
    final Metadata metadata;
    final MessageReader reader;

    /** Touches no file. With {@code spares} it is a member of a group. */
    StoreParts(
            StoreConfig config,
            Disk disk,
            Time time,
            LogFiles files,
            Checkpoint from,
            Workers workers,
            Progress progress,
            @Nullable Spares spares) {
        this.config = config;
        isReplica = spares != null;
        this.disk = disk;
        this.time = time;
        this.files = files;
        paths = new StorePaths(config.root());
        log = new LogWriter(files);
        authorship = new Authorship(from.authorship());
        health = new Health(disk, paths);
        counters = new StoreCounters(files);

        FileSizes sizes = from.sizes();
        mender = new RecordMender(files, spares, counters);
        state = isReplica
                ? BrokerState.ofReplica(from.state(), from.logStart())
                : new BrokerState(config.flush().mode(), from.state(), from.logStart());
        queueStorage = new QueueStorage(disk, paths.queues(), paths.queueSums(), sizes.queueFileEntries());
        queues = new QueueTable(queueStorage, from.queues());
        IndexLayout layout = new IndexLayout(sizes.indexSlots(), sizes.indexEntries());
        index = new KeyIndex(new IndexStorage(disk, paths.index(), paths.indexSums(), layout), time, from.index());
        visibility = new Visibility(log);
        queueView = new QueueView(queues, queueStorage, state, visibility, authorship, counters);
        survivors = new Survivors(from.unsettled());
        salvage = new Salvage(files, authorship, state, queues, survivors, counters);
        tickets = new Tickets(from.tickets());
        ticketView = new TicketView(tickets, state, authorship, timerSignal);
        dispatcher = new Dispatcher(
                log,
                LogScanner.firstPass(files, authorship, from.mark().position(), salvage),
                List.of(ticketView, state, queueView, new IndexView(index), survivors),
                from.mark());

        flusher = new Flusher(log, flushSignal::raise, visibility::releaseForced, health::fail);
        backlog = new Backlog(
                log,
                flusher,
                dispatcher,
                dispatchSignal,
                isReplica ? 0 : config.flush().maxUnflushedBytes());
        appender = new Appender(files, log, queues, backlog, health, config.storeHost(), time);
        stateWriter = new StateWriter(appender, flusher, dispatcher, state, queues, health);
        offsets = new ConsumerOffsets(state, stateWriter, offsetSignal);
        metadata = new Metadata(state, stateWriter, offsets, queues);

        healer = new Healer(
                disk,
                paths.repairing(),
                index,
                position -> LogScanner.again(files, authorship, position, counters::gap),
                log::written,
                counters,
                progress,
                healSignal,
                mender);
        LogAccess access = new LogAccess(files, log, authorship, counters, mender);
        Lookups lookups = new Lookups(access, queues, index);
        TimeSearch times = new TimeSearch(access, state.history());
        reader = new MessageReader(
                queues,
                dispatcher,
                access,
                new TimeToLive(state, time),
                times,
                lookups,
                new ColdReads(workers.readers(), healer));
        retentionControl = new RetentionControl(config.retention());
        deliveryParts = new DeliveryParts(
                config,
                () -> retentionControl.policy().maxLogBytes(),
                files.fileBytes(),
                disk,
                time,
                counters,
                new DeliveryParts.Reading(state, queues, tickets, access, lookups, reader, healer),
                new DeliveryParts.Writing(appender, flusher, dispatcher, stateWriter, metadata, offsets, health));
        delivery = new Delivery(deliveryParts, new ColdReads(workers.decider(), healer));

        configFiles = new ConfigFiles(disk, paths, time);
        runMarks = new RunMarks(disk, paths);
        checkpointFile = new CheckpointFile(disk, paths.checkpoint());
        checkpointer = new Checkpointer(
                disk,
                time,
                new Views(state, queues, index, tickets, authorship, sizes),
                dispatcher,
                flusher,
                checkpointFile,
                configFiles,
                counters::repairs);
        diskGuard = new DiskGuard(
                disk, paths, config.logDirectory(), config.diskLimit(), health, files.fileBytes(), tickets::bytes);
        forces = new ForceTimes(time);

        retention = new Retention(
                new ExpiryRule(retentionControl, files, disk, time),
                new QueueTrimmer(state, queues, times, healer, counters),
                log,
                state,
                stateWriter,
                checkpointer,
                diskGuard,
                deliveryParts.mover);
    }
}
