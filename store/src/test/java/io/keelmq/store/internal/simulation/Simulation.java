package io.keelmq.store.internal.simulation;

import io.keelmq.store.internal.MessageStore;
import io.keelmq.store.internal.config.DiskLimit;
import io.keelmq.store.internal.config.FileSizes;
import io.keelmq.store.internal.config.FlushMode;
import io.keelmq.store.internal.config.FlushPolicy;
import io.keelmq.store.internal.config.RetentionPolicy;
import io.keelmq.store.internal.config.StoreConfig;
import io.keelmq.store.internal.support.StorePaths;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Plays one store's life from a seed: a series of processes that stop or crash, with power losses and file damage
 * between them.
 */
final class Simulation {
    private final SeededRandom random;
    private final SimulatedMachine machine;
    private final StoreModel model = new StoreModel();
    private final StoreConfig config;
    private final Consumer<String> trace;
    private final boolean damagesIndexes;
    private final boolean withJobs;
    private final int maxBatch;
    private final int maxSteps;

    Simulation(long seed, SimulatedMachine.Sabotage sabotage, Consumer<String> trace) {
        this.trace = trace;
        random = new SeededRandom(seed);
        machine = new SimulatedMachine(random, sabotage);
        config = anyConfig();
        damagesIndexes = random.percent(50);
        // A few seeds fill blocks of 256 entries, and fewer still need more than one round to replay.
        maxBatch = random.percent(12) ? config.sizes().logFileBytes() / 180 : 4;
        withJobs = random.percent(50);
        maxSteps = random.percent(3) ? 300 : withJobs ? 90 : 50;
        machine.filesWorthAFullFlush = random.oneOf(1, 3, Integer.MAX_VALUE);
    }

    private StoreConfig anyConfig() {
        FileSizes sizes = new FileSizes(
                random.oneOf(4096, 4096, 8192, 16384),
                random.oneOf(5, 24, 256, 300, 700),
                random.oneOf(1, 7, 64, 1100),
                random.oneOf(24, 100, 256, 300, 700));
        RetentionPolicy retention = new RetentionPolicy(
                Duration.ofHours(random.oneOf(2, 6, 72)),
                IntStream.range(0, 24).boxed().collect(Collectors.toSet()),
                ZoneOffset.UTC,
                random.percent(30) ? (long) random.between(2, 6) * sizes.logFileBytes() : Long.MAX_VALUE,
                75,
                100,
                Duration.ofSeconds(10));
        FlushMode mode = random.pick(List.of(FlushMode.values()));
        return StoreConfig.defaults(Path.of("/data/store").toAbsolutePath())
                .with(sizes)
                .with(retention)
                .with(new FlushPolicy(mode, Duration.ofMillis(500), random.oneOf(4096, 1 << 20)))
                .with(new DiskLimit(90, random.oneOf(0, 2048)));
    }

    void play() {
        trace.accept("%s, %s, pages of %d bytes".formatted(config.sizes(), config.flush(), machine.pageBytes));
        for (int runs = random.between(2, 5); runs > 0; runs--) {
            while (random.percent(30)) {
                process(true, workload -> {});
            }
            process(false, null);
        }
        machine.space.leavePlenty();
        process(false, Workload::lastAudit);
    }

    /** Runs one process from its start to the faults that follow its end. Without a script, its actions are random. */
    private void process(boolean faultyStart, Consumer<Workload> script) {
        SimulatedDisk disk = new SimulatedDisk(machine);
        if (faultyStart && random.percent(20)) {
            disk.faults.failFlushAfter(random.below(15));
        } else if (faultyStart) {
            disk.faults.dieAfter(random.below(random.oneOf(10, 30, 80)));
        }
        try {
            MessageStore store = open(disk);
            if (store != null) {
                model.compareAtStart(store);
                Workload workload =
                        new Workload(new BrokerProcess(store, config, disk, model), maxBatch, withJobs, trace);
                disk.whileWaiting(workload::interleave);
                if (script == null) {
                    runRandomWorkload(workload, disk);
                } else {
                    script.accept(workload);
                    stop(workload, disk);
                }
            }
        } catch (FaultPlan.Crash death) {
            trace.accept("died there");
        }
        betweenProcesses(disk.faults);
    }

    /** Returns null if a disk fault prevents the start. */
    private MessageStore open(SimulatedDisk disk) {
        trace.accept("start");
        try {
            return MessageStore.openStepped(config, disk, machine, (activity, done, total) -> disk.await());
        } catch (IOException e) {
            disk.faults.requireDiskFault(e);
            disk.requireNothingHeld();
            trace.accept("did not start: " + e.getMessage());
            return null;
        }
    }

    private void runRandomWorkload(Workload workload, SimulatedDisk disk) {
        workload.createFirstTopic();
        int steps = random.between(1, maxSteps);
        // An audit repairs the derived indexes, so it does not always come first.
        int auditAt = random.percent(25) ? 0 : random.below(3 * steps);
        int crashAt = random.percent(60) ? random.between(steps / 2, steps) : -1;
        for (int step = 0; step < steps; step++) {
            if (step == auditAt) {
                workload.audit();
            }
            if (step == crashAt) {
                disk.faults.dieAfter(random.below(random.oneOf(3, 15, 50)));
            }
            workload.step();
        }
        if (random.percent(50)) {
            stop(workload, disk);
        }
    }

    private static void stop(Workload workload, SimulatedDisk disk) {
        workload.stop();
        disk.requireNothingHeld();
    }

    private void betweenProcesses(FaultPlan faults) {
        if (random.percent(55) || mustReboot(faults)) {
            trace.accept("power loss");
            machine.losePower();
            model.losePower();
            machine.pass(1); // no reboot is instant, and a lease that it has lost must not share its id with a new one
        }
        if (random.percent(60)) {
            machine.space.leavePlenty();
        }
        for (int rest = damagesIndexes && random.percent(50) ? random.between(1, 4) : 0; rest > 0; rest--) {
            model.indexesMayBeDamaged = true;
            trace.accept(new DerivedFileDamage(machine, config).apply());
        }
        machine.pass(random.oneOf(0, 1, 1000));
    }

    /**
     * A known limit: only the marker file tells the next process that the page cache has pages that never reached the
     * disk. If the store crashed before writing it, or had no space for it, the machine has to be rebooted.
     */
    private boolean mustReboot(FaultPlan faults) {
        return faults.flushFailed()
                && (faults.isDead() || faults.ranOutOfSpace())
                && machine.find(new StorePaths(config.root()).flushFailed()) == null;
    }
}
