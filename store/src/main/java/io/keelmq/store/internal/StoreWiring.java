package io.keelmq.store.internal;

import io.keelmq.commitlog.internal.DamageFiller;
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
import io.keelmq.store.internal.checkpoint.QueuePersister;
import io.keelmq.store.internal.config.DeliveryPolicy;
import io.keelmq.store.internal.config.FileSizes;
import io.keelmq.store.internal.config.StoreConfig;
import io.keelmq.store.internal.dedup.DuplicateFilter;
import io.keelmq.store.internal.dedup.RecentIdLoader;
import io.keelmq.store.internal.dedup.RecentIds;
import io.keelmq.store.internal.delivery.DeadLetterResender;
import io.keelmq.store.internal.delivery.DeadLetterWriter;
import io.keelmq.store.internal.delivery.Deduplicator;
import io.keelmq.store.internal.delivery.DeliveryService;
import io.keelmq.store.internal.delivery.DeliveryTimer;
import io.keelmq.store.internal.delivery.DeliveryWriter;
import io.keelmq.store.internal.delivery.DueQueue;
import io.keelmq.store.internal.delivery.HandBack;
import io.keelmq.store.internal.delivery.ImportMarker;
import io.keelmq.store.internal.delivery.LeaseExporter;
import io.keelmq.store.internal.delivery.LeaseManager;
import io.keelmq.store.internal.delivery.LeaseRecords;
import io.keelmq.store.internal.delivery.LegacyRetryMigration;
import io.keelmq.store.internal.delivery.OrderedPopService;
import io.keelmq.store.internal.delivery.OrphanSweeper;
import io.keelmq.store.internal.delivery.PendingAdmin;
import io.keelmq.store.internal.delivery.PendingImporter;
import io.keelmq.store.internal.delivery.PendingLimit;
import io.keelmq.store.internal.delivery.PendingReader;
import io.keelmq.store.internal.delivery.PendingRelocator;
import io.keelmq.store.internal.delivery.PendingScanner;
import io.keelmq.store.internal.delivery.PopReader;
import io.keelmq.store.internal.delivery.PopService;
import io.keelmq.store.internal.delivery.RetryCopier;
import io.keelmq.store.internal.delivery.RetryService;
import io.keelmq.store.internal.delivery.RetryTopicMover;
import io.keelmq.store.internal.delivery.RocketMqPendingScanner;
import io.keelmq.store.internal.delivery.TimerRecaller;
import io.keelmq.store.internal.delivery.TransactionManager;
import io.keelmq.store.internal.dispatch.ConsumeQueueBuilder;
import io.keelmq.store.internal.dispatch.DispatchPosition;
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
import io.keelmq.store.internal.recovery.ConfigImporter;
import io.keelmq.store.internal.recovery.DamageAnalyzer;
import io.keelmq.store.internal.recovery.LogReplay;
import io.keelmq.store.internal.recovery.QueueTruncator;
import io.keelmq.store.internal.recovery.RecoveredOffsets;
import io.keelmq.store.internal.recovery.Recovery;
import io.keelmq.store.internal.recovery.RecoveryCheckpointer;
import io.keelmq.store.internal.recovery.ReplicaDamage;
import io.keelmq.store.internal.recovery.ReplicaRecovery;
import io.keelmq.store.internal.recovery.StateReconciler;
import io.keelmq.store.internal.recovery.StateRecovery;
import io.keelmq.store.internal.recovery.TailFlusher;
import io.keelmq.store.internal.recovery.TornTail;
import io.keelmq.store.internal.repair.PeerLogSource;
import io.keelmq.store.internal.repair.RecordRepairer;
import io.keelmq.store.internal.repair.RepairService;
import io.keelmq.store.internal.replica.CommittedLogReader;
import io.keelmq.store.internal.replica.StoreReplica;
import io.keelmq.store.internal.retention.DiskGuard;
import io.keelmq.store.internal.retention.ExpiryRule;
import io.keelmq.store.internal.retention.QueueTrimmer;
import io.keelmq.store.internal.retention.Retention;
import io.keelmq.store.internal.retention.RetentionControl;
import io.keelmq.store.internal.rocketmq.ConfigFiles;
import io.keelmq.store.internal.rocketmq.RocketMqProgress;
import io.keelmq.store.internal.rocketmq.RocketMqProgressWriter;
import io.keelmq.store.internal.rocketmq.ShutdownMarkers;
import io.keelmq.store.internal.state.BrokerState;
import io.keelmq.store.internal.state.LeaseTable;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.support.FlushTimes;
import io.keelmq.store.internal.support.ProgressListener;
import io.keelmq.store.internal.support.StoreCounters;
import io.keelmq.store.internal.support.StoreHealth;
import io.keelmq.store.internal.support.StorePaths;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Builds the store's object graph. Only {@link MessageStore} holds it; every other class gets its collaborators as
 * constructor arguments.
 */
final class StoreWiring implements Closeable {
    final LogFiles files;
    final StoreHealth health;
    final StoreCounters counters;
    final VisibilityTracker visibility;
    final PendingIndexBuilder pendingBuilder;
    final Appender appender;
    final ConsumerOffsets offsets;
    final MetadataStore metadata;
    final MessageReader reader;
    final DeliveryService delivery;
    final HandBack handBack;
    final TaskRunner tasks;
    final StoreThreads threads;
    final StoreShutdown shutdown;

    private final boolean isReplica;
    private final Disk disk;
    private final Time time;
    private final ProgressListener progress;
    private final StorePaths paths;
    private final LogWriter log;
    private final WriterRanges writerRanges;
    private final BrokerState state;
    private final QueueStorage queueStorage;
    private final QueueTable queues;
    private final KeyIndex index;
    private final PendingIndex pendingIndex;
    private final ConsumeQueueBuilder queueBuilder;
    private final RecoveredOffsets recoveredOffsets;
    private final DamageAnalyzer damage;
    private final Dispatcher dispatcher;
    private final Flusher flusher;
    private final AppendThrottle throttle;
    private final StateWriter stateWriter;
    private final RecordRepairer recordRepairer;
    private final RepairService repairService;
    private final ConfigFiles configFiles;
    private final ShutdownMarkers shutdownMarkers;
    private final CheckpointFile checkpointFile;
    private final Checkpointer checkpointer;
    private final DiskGuard diskGuard;
    private final RetentionControl retentionControl;
    private final Retention retention;
    private final FlushTimes flushTimes;

    /** Touches no file. With {@code peers}, the store belongs to a replica set. */
    StoreWiring(
            StoreConfig config,
            Disk disk,
            Time time,
            LogFiles files,
            Checkpoint from,
            StoreExecutors executors,
            ProgressListener progress,
            @Nullable PeerLogSource peers) {
        this.disk = disk;
        this.time = time;
        this.files = files;
        this.progress = progress;
        isReplica = peers != null;
        paths = new StorePaths(config.root());
        log = new LogWriter(files);
        writerRanges = new WriterRanges(from.writerRanges());
        health = new StoreHealth(disk, paths);
        counters = new StoreCounters(files);
        flushTimes = new FlushTimes(time);
        ThreadSignals signals = new ThreadSignals();

        // The derived indexes, and the dispatcher that builds them.
        FileSizes sizes = from.sizes();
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
        pendingIndex = new PendingIndex(from.pendingBlocks());
        pendingBuilder = new PendingIndexBuilder(pendingIndex, state, writerRanges, signals.timer());
        RecentIds recentIds = new RecentIds(time, Runtime.getRuntime().maxMemory() / 3);
        DispatchPosition start = from.dispatchPosition();
        dispatcher = new Dispatcher(
                log,
                LogScanner.firstPass(files, writerRanges, start.position(), damage),
                List.of(pendingBuilder, state, queueBuilder, new KeyIndexBuilder(index), recentIds, recoveredOffsets),
                start);

        // Writing.
        flusher = new Flusher(log, signals.flush()::raise, visibility::releaseFlushed, health::fail);
        long maxUnflushedBytes = isReplica ? 0 : config.flush().maxUnflushedBytes();
        throttle = new AppendThrottle(log, flusher, dispatcher, signals.dispatch(), maxUnflushedBytes);
        appender = new Appender(files, log, queues, throttle, health, config.storeHost(), time);
        stateWriter = new StateWriter(appender, flusher, dispatcher, state, queues, health);
        offsets = new ConsumerOffsets(state, stateWriter, signals.offsets());
        metadata = new MetadataStore(state, stateWriter, offsets, queues);

        // Reading, and the repair of what a read finds damaged.
        recordRepairer = new RecordRepairer(files, peers, counters);
        repairService = new RepairService(
                disk,
                paths.repairing(),
                queueStorage,
                queues,
                index,
                position -> LogScanner.rescan(files, writerRanges, position, counters::damagedRange),
                log::written,
                counters,
                progress,
                signals.repair(),
                recordRepairer);
        CheckedLogReader logReader = new CheckedLogReader(files, log, writerRanges, counters, recordRepairer);
        MessageLookup lookups = new MessageLookup(logReader, queues, index);
        TimeSearch times = new TimeSearch(logReader, state.history());
        TimeToLive timeToLive = new TimeToLive(state, time);
        BlockingExecutor readExecutor = new BlockingExecutor(executors.readers(), repairService);
        BlockingExecutor lookupExecutor = new BlockingExecutor(executors.lookups(), repairService);
        reader = new MessageReader(
                queues, dispatcher, logReader, timeToLive, times, lookups, readExecutor, lookupExecutor);

        // Delivery: retries, transactions, POP and timers.
        DeliveryPolicy policy = config.delivery();
        retentionControl = new RetentionControl(config.retention());
        var pending = new PendingReader(state, metadata, queues, pendingIndex, logReader, lookups, flusher);
        var writer = new DeliveryWriter(appender, stateWriter, dispatcher, flusher, health, pending);
        var pendingScanner = new PendingScanner(writer, pending, pendingIndex);
        var limit = new PendingLimit(pendingIndex, retentionControl::maxLogBytes);
        var copier = new RetryCopier(writer, metadata, offsets, timeToLive);
        var deadLetters = new DeadLetterWriter(writer, copier, lookups, counters);
        var transactions = new TransactionManager(writer, pending, pendingIndex, state.delivery(), policy);
        LeaseTable leaseTable = state.delivery().leases();
        var leases = new LeaseManager(writer, leaseTable, pending, copier, deadLetters, metadata, signals.timer());
        var exporter = new LeaseExporter(writer, leaseTable, state.delivery(), metadata, queues, flusher);
        var popReader = new PopReader(reader, offsets, stateWriter, writer, deadLetters);
        var orderedPops = new OrderedPopService(writer, popReader, state, leases, deadLetters, stateWriter);
        var retryMover = new RetryTopicMover(writer, pending, copier, deadLetters, popReader, metadata, time);
        List<DueQueue> dueQueues = IntStream.range(0, PendingRecord.KINDS)
                .mapToObj(kind -> new DueQueue(kind, pendingIndex, pending, repairService, dispatcher))
                .toList();
        var timer = new DeliveryTimer(
                writer, pending, dueQueues, transactions, leases, exporter, repairService, time, files.fileBytes());
        delivery = new DeliveryService(
                new DeliveryService.Executors(
                        new BlockingExecutor(executors.delivery(), repairService),
                        executors.pops().stream()
                                .map(executor -> new BlockingExecutor(executor, repairService))
                                .toList(),
                        readExecutor),
                writer,
                limit,
                new DuplicateFilter(
                        recentIds, new RecentIdLoader(recentIds, queues, times, logReader, dispatcher, lookupExecutor)),
                new Deduplicator(appender, flusher, pending, lookups, recentIds, time),
                new RetryService(writer, copier, deadLetters, lookups, policy, time),
                deadLetters,
                new DeadLetterResender(writer, pending, copier, lookups, metadata),
                new TimerRecaller(writer, pending, lookups, time),
                new PendingAdmin(writer, pending, pendingIndex, lookups),
                transactions,
                new PopService(writer, popReader, leases, orderedPops, metadata, time),
                orderedPops,
                leases,
                new LeaseRecords(writer, pending, lookups),
                retryMover,
                offsets,
                time);

        // Moving from and to RocketMQ.
        var rocketMq = new RocketMqProgress(disk, paths, state);
        var scanner = new RocketMqPendingScanner(pending, queues, lookups, rocketMq, policy, time);
        var marker = new ImportMarker(state, queues, stateWriter, new RocketMqProgressWriter(disk, paths));
        var importer = new PendingImporter(writer, pending, metadata, state, queues, rocketMq, scanner, marker);
        handBack = new HandBack(
                writer, pendingScanner, importer, transactions, leases, exporter, retryMover, copier, metadata, time);
        configFiles = new ConfigFiles(disk, paths, time);
        shutdownMarkers = new ShutdownMarkers(disk, paths);

        // Checkpoints and retention.
        checkpointFile = new CheckpointFile(disk, paths.checkpoint());
        var derived = new DerivedState(state, queues, index, pendingIndex, writerRanges, sizes);
        checkpointer = new Checkpointer(
                new QueuePersister(queueStorage, progress),
                time,
                derived,
                dispatcher,
                flusher,
                checkpointFile,
                configFiles,
                counters::repairs);
        diskGuard = new DiskGuard(
                disk, paths, config.logDirectory(), config.diskLimit(), health, files.fileBytes(), pendingIndex::bytes);
        retention = new Retention(
                new ExpiryRule(retentionControl, files, disk, time),
                new QueueTrimmer(state, queues, times, repairService, counters),
                log,
                state,
                stateWriter,
                checkpointer,
                diskGuard,
                new PendingRelocator(
                        writer,
                        pending,
                        pendingIndex,
                        leases,
                        exporter,
                        transactions,
                        importer::isDone,
                        files.fileBytes()),
                isReplica);

        // Background work.
        tasks = new TaskRunner(
                time,
                health,
                flusher,
                dispatcher,
                appender,
                offsets,
                diskGuard,
                checkpointer,
                retention,
                new OrphanSweeper(pendingScanner, state.delivery(), limit),
                repairService,
                timer,
                new LegacyRetryMigration(writer, retryMover, state, queues, lookups),
                importer);
        threads = new StoreThreads(
                config,
                time,
                tasks,
                signals,
                files,
                log,
                flushTimes,
                dispatcher,
                index,
                health,
                checkpointer,
                timer::idleMillis);
        shutdown = new StoreShutdown(
                isReplica,
                threads,
                executors,
                health,
                flusher,
                dispatcher,
                appender,
                stateWriter,
                offsets,
                diskGuard,
                checkpointer,
                repairService,
                importer,
                () -> IntStream.range(0, PendingRecord.KINDS)
                                .mapToLong(pendingIndex::count)
                                .sum()
                        + leaseTable.count(),
                shutdownMarkers);
    }

    Recovery recovery() {
        return new Recovery(
                replay(),
                new TornTail(files, damage, new DamageFiller(disk, files, paths.damaged()), time),
                new StateRecovery(
                        files,
                        log,
                        state,
                        queues,
                        stateWriter,
                        recoveredOffsets,
                        new ConfigImporter(configFiles, state, recoveredOffsets),
                        new StateReconciler(state, queues, writerRanges),
                        queueBuilder,
                        pendingBuilder),
                new RecoveryCheckpointer(files, state, queues, retention, checkpointer),
                shutdownMarkers,
                queueStorage,
                log,
                dispatcher,
                appender,
                flusher,
                repairService,
                diskGuard);
    }

    ReplicaRecovery replicaRecovery() {
        return new ReplicaRecovery(
                replay(),
                replicaDamage(),
                shutdownMarkers,
                files,
                log,
                dispatcher,
                health,
                recoveredOffsets,
                pendingBuilder,
                repairService,
                diskGuard);
    }

    private LogReplay replay() {
        // A checkpoint would hide the damage that a replica has yet to repair from other nodes.
        BooleanSupplier mayCheckpoint = () -> !isReplica || damage.ranges().isEmpty();
        return new LogReplay(
                files,
                log,
                index,
                dispatcher,
                checkpointer,
                new TailFlusher(disk, paths, files),
                new QueueTruncator(queueStorage, queues, recoveredOffsets, checkpointFile, progress),
                recoveredOffsets,
                mayCheckpoint,
                progress);
    }

    private ReplicaDamage replicaDamage() {
        return new ReplicaDamage(disk, paths, damage, recordRepairer, counters);
    }

    StoreReplica replica() {
        return new StoreReplica(
                files,
                log,
                writerRanges,
                flusher,
                dispatcher,
                throttle,
                appender,
                offsets,
                health,
                replicaDamage(),
                new CommittedLogReader(files, log, writerRanges),
                checkpointer::savedLogStart,
                state::logStart);
    }

    StoredSettings settings() {
        return new StoredSettings(state.settings(), stateWriter, diskGuard, log);
    }

    StoreMonitor monitor() {
        return new StoreMonitor(
                files,
                log,
                dispatcher,
                diskGuard,
                health,
                pendingIndex,
                state.delivery().leases(),
                repairService,
                counters,
                flushTimes,
                retentionControl);
    }

    /** Releases the open files and mappings. It writes nothing. */
    @Override
    public void close() throws IOException {
        try (log;
                files;
                index;
                dispatcher) {
            repairService.close();
        }
    }
}
