package io.keelmq.store.internal;

import io.keelmq.commitlog.internal.Flusher;
import io.keelmq.commitlog.internal.LogFiles;
import io.keelmq.commitlog.internal.LogScanner;
import io.keelmq.commitlog.internal.LogWriter;
import io.keelmq.commitlog.internal.WriterRanges;
import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.consumequeue.internal.QueueStorage;
import io.keelmq.indexfile.internal.IndexLayout;
import io.keelmq.indexfile.internal.IndexStorage;
import io.keelmq.indexfile.internal.KeyIndex;
import io.keelmq.store.internal.append.AppendThrottle;
import io.keelmq.store.internal.append.Appender;
import io.keelmq.store.internal.checkpoint.Checkpoint;
import io.keelmq.store.internal.checkpoint.CheckpointFile;
import io.keelmq.store.internal.checkpoint.Checkpointer;
import io.keelmq.store.internal.checkpoint.DerivedState;
import io.keelmq.store.internal.config.FileSizes;
import io.keelmq.store.internal.config.StoreConfig;
import io.keelmq.store.internal.delivery.DeliveryParts;
import io.keelmq.store.internal.delivery.DeliveryService;
import io.keelmq.store.internal.dispatch.ConsumeQueueBuilder;
import io.keelmq.store.internal.dispatch.Dispatcher;
import io.keelmq.store.internal.dispatch.KeyIndexBuilder;
import io.keelmq.store.internal.dispatch.QueueTable;
import io.keelmq.store.internal.dispatch.VisibilityTracker;
import io.keelmq.store.internal.metadata.ConsumerOffsets;
import io.keelmq.store.internal.metadata.MetadataStore;
import io.keelmq.store.internal.metadata.StateWriter;
import io.keelmq.store.internal.pending.PendingIndex;
import io.keelmq.store.internal.pending.PendingIndexBuilder;
import io.keelmq.store.internal.read.BlockingExecutor;
import io.keelmq.store.internal.read.CheckedLogReader;
import io.keelmq.store.internal.read.MessageLookup;
import io.keelmq.store.internal.read.MessageReader;
import io.keelmq.store.internal.read.TimeSearch;
import io.keelmq.store.internal.read.TimeToLive;
import io.keelmq.store.internal.recovery.DamageAnalyzer;
import io.keelmq.store.internal.recovery.RecoveredOffsets;
import io.keelmq.store.internal.repair.PeerLogSource;
import io.keelmq.store.internal.repair.RecordRepairer;
import io.keelmq.store.internal.repair.RepairService;
import io.keelmq.store.internal.retention.DiskGuard;
import io.keelmq.store.internal.retention.ExpiryRule;
import io.keelmq.store.internal.retention.QueueTrimmer;
import io.keelmq.store.internal.retention.Retention;
import io.keelmq.store.internal.retention.RetentionControl;
import io.keelmq.store.internal.rocketmq.ConfigFiles;
import io.keelmq.store.internal.rocketmq.ShutdownMarkers;
import io.keelmq.store.internal.state.BrokerState;
import io.keelmq.store.internal.support.FlushTimes;
import io.keelmq.store.internal.support.ProgressListener;
import io.keelmq.store.internal.support.StoreCounters;
import io.keelmq.store.internal.support.StoreHealth;
import io.keelmq.store.internal.support.StorePaths;
import io.keelmq.store.internal.support.WakeUpSignal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The store's object graph, built in one place. Only what starts, runs and stops the store gets the whole of it. */
public final class StoreParts {
    public final StoreConfig config;
    public final boolean isReplica;
    public final AppendThrottle throttle;
    public final RecordRepairer recordRepairer;
    public final Disk disk;
    public final Time time;
    public final StorePaths paths;
    public final LogFiles files;
    public final LogWriter log;
    public final WriterRanges writerRanges;
    public final StoreHealth health;
    public final StoreCounters counters;
    public final BrokerState state;
    public final QueueStorage queueStorage;
    public final QueueTable queues;
    public final ConsumeQueueBuilder queueBuilder;
    public final PendingIndexBuilder pendingBuilder;
    public final KeyIndex index;
    public final RecoveredOffsets recoveredOffsets;
    public final DamageAnalyzer damage;
    public final Dispatcher dispatcher;
    public final Flusher flusher;
    public final Appender appender;
    public final StateWriter stateWriter;
    public final RepairService repairService;
    public final ConfigFiles configFiles;
    public final ShutdownMarkers shutdownMarkers;
    public final CheckpointFile checkpointFile;
    public final Checkpointer checkpointer;
    public final DiskGuard diskGuard;
    public final Retention retention;

    final WakeUpSignal flushSignal = new WakeUpSignal();
    final WakeUpSignal dispatchSignal = new WakeUpSignal();
    final WakeUpSignal offsetSignal = new WakeUpSignal();
    final WakeUpSignal repairSignal = new WakeUpSignal();
    final WakeUpSignal timerSignal = new WakeUpSignal();
    final FlushTimes flushTimes;
    final RetentionControl retentionControl;
    final PendingIndex pendingIndex;
    final DeliveryParts deliveryParts;
    final DeliveryService delivery;
    final VisibilityTracker visibility;
    public final ConsumerOffsets offsets;
    final MetadataStore metadata;
    final MessageReader reader;

    /** Touches no file. With {@code peers} it is a member of a group. */
    StoreParts(
            StoreConfig config,
            Disk disk,
            Time time,
            LogFiles files,
            Checkpoint from,
            StoreExecutors workers,
            ProgressListener progress,
            @Nullable PeerLogSource peers) {
        this.config = config;
        isReplica = peers != null;
        this.disk = disk;
        this.time = time;
        this.files = files;
        paths = new StorePaths(config.root());
        log = new LogWriter(files);
        writerRanges = new WriterRanges(from.writerRanges());
        health = new StoreHealth(disk, paths);
        counters = new StoreCounters(files);

        FileSizes sizes = from.sizes();
        recordRepairer = new RecordRepairer(files, peers, counters);
        state = isReplica
                ? BrokerState.ofReplica(from.state(), from.logStart())
                : new BrokerState(config.flush().mode(), from.state(), from.logStart());
        queueStorage = new QueueStorage(disk, paths.queues(), paths.queueSums(), sizes.queueFileEntries());
        queues = new QueueTable(queueStorage, from.queues());
        IndexLayout layout = new IndexLayout(sizes.indexSlots(), sizes.indexEntries());
        index = new KeyIndex(new IndexStorage(disk, paths.index(), paths.indexSums(), layout), time, from.index());
        visibility = new VisibilityTracker(log);
        queueBuilder = new ConsumeQueueBuilder(queues, queueStorage, state, visibility, writerRanges, counters);
        recoveredOffsets = new RecoveredOffsets(from.findings());
        damage = new DamageAnalyzer(files, writerRanges, state, queues, recoveredOffsets, counters);
        pendingIndex = new PendingIndex(from.pendingIndex());
        pendingBuilder = new PendingIndexBuilder(pendingIndex, state, writerRanges, timerSignal);
        dispatcher = new Dispatcher(
                log,
                LogScanner.firstPass(
                        files, writerRanges, from.dispatchPosition().position(), damage),
                List.of(pendingBuilder, state, queueBuilder, new KeyIndexBuilder(index), recoveredOffsets),
                from.dispatchPosition());

        flusher = new Flusher(log, flushSignal::raise, visibility::releaseFlushed, health::fail);
        throttle = new AppendThrottle(
                log,
                flusher,
                dispatcher,
                dispatchSignal,
                isReplica ? 0 : config.flush().maxUnflushedBytes());
        appender = new Appender(files, log, queues, throttle, health, config.storeHost(), time);
        stateWriter = new StateWriter(appender, flusher, dispatcher, state, queues, health);
        offsets = new ConsumerOffsets(state, stateWriter, offsetSignal);
        metadata = new MetadataStore(state, stateWriter, offsets, queues);

        repairService = new RepairService(
                disk,
                paths.repairing(),
                index,
                position -> LogScanner.again(files, writerRanges, position, counters::range),
                log::written,
                counters,
                progress,
                repairSignal,
                recordRepairer);
        CheckedLogReader access = new CheckedLogReader(files, log, writerRanges, counters, recordRepairer);
        MessageLookup lookups = new MessageLookup(access, queues, index);
        TimeSearch times = new TimeSearch(access, state.history());
        reader = new MessageReader(
                queues,
                dispatcher,
                access,
                new TimeToLive(state, time),
                times,
                lookups,
                new BlockingExecutor(workers.readers(), repairService));
        retentionControl = new RetentionControl(config.retention());
        deliveryParts = new DeliveryParts(
                config,
                () -> retentionControl.policy().maxLogBytes(),
                files.fileBytes(),
                disk,
                time,
                counters,
                new DeliveryParts.Reading(state, queues, pendingIndex, access, lookups, reader, repairService),
                new DeliveryParts.Writing(appender, flusher, dispatcher, stateWriter, metadata, offsets, health));
        delivery = new DeliveryService(deliveryParts, new BlockingExecutor(workers.decider(), repairService));

        configFiles = new ConfigFiles(disk, paths, time);
        shutdownMarkers = new ShutdownMarkers(disk, paths);
        checkpointFile = new CheckpointFile(disk, paths.checkpoint());
        checkpointer = new Checkpointer(
                disk,
                time,
                new DerivedState(state, queues, index, pendingIndex, writerRanges, sizes),
                dispatcher,
                flusher,
                checkpointFile,
                configFiles,
                counters::repairs);
        diskGuard = new DiskGuard(
                disk, paths, config.logDirectory(), config.diskLimit(), health, files.fileBytes(), pendingIndex::bytes);
        flushTimes = new FlushTimes(time);

        retention = new Retention(
                new ExpiryRule(retentionControl, files, disk, time),
                new QueueTrimmer(state, queues, times, repairService, counters),
                log,
                state,
                stateWriter,
                checkpointer,
                diskGuard,
                deliveryParts.relocator);
    }
}
