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

/** The life of one store, all of it decided by a seed: runs that end in all ways, and what befalls it in between. */
final class Simulation {
    private final Dice dice;
    private final Machine machine;
    private final Model model = new Model();
    private final StoreConfig config;
    private final Consumer<String> trace;
    private final boolean damagesIndexes;
    private final boolean withJobs;
    private final int maxBatch;
    private final int maxSteps;

    Simulation(long seed, Machine.Sabotage sabotage, Consumer<String> trace) {
        this.trace = trace;
        dice = new Dice(seed);
        machine = new Machine(dice, sabotage);
        config = anyConfig();
        damagesIndexes = dice.percent(50);
        // A few seeds fill blocks of 256 entries, and fewer still need more than one round to replay.
        maxBatch = dice.percent(12) ? config.sizes().logFileBytes() / 180 : 4;
        withJobs = dice.percent(50);
        maxSteps = dice.percent(3) ? 300 : withJobs ? 90 : 50;
    }

    private StoreConfig anyConfig() {
        FileSizes sizes = new FileSizes(
                dice.oneOf(4096, 4096, 8192, 16384),
                dice.oneOf(5, 24, 256, 300, 700),
                dice.oneOf(1, 7, 64, 1100),
                dice.oneOf(24, 100, 256, 300, 700));
        RetentionPolicy retention = new RetentionPolicy(
                Duration.ofHours(dice.oneOf(2, 6, 72)),
                IntStream.range(0, 24).boxed().collect(Collectors.toSet()),
                ZoneOffset.UTC,
                dice.percent(30) ? (long) dice.between(2, 6) * sizes.logFileBytes() : Long.MAX_VALUE,
                75,
                100,
                Duration.ofSeconds(10));
        FlushMode mode = dice.pick(List.of(FlushMode.values()));
        return StoreConfig.defaults(Path.of("/data/store").toAbsolutePath())
                .with(sizes)
                .with(retention)
                .with(new FlushPolicy(mode, Duration.ofMillis(500), dice.oneOf(4096, 1 << 20)))
                .with(new DiskLimit(90, dice.oneOf(0, 2048)));
    }

    void play() {
        trace.accept("%s, %s, pages of %d bytes".formatted(config.sizes(), config.flush(), machine.pageBytes));
        for (int runs = dice.between(2, 5); runs > 0; runs--) {
            while (dice.percent(30)) {
                process(true, workload -> {});
            }
            process(false, null);
        }
        machine.space.leavePlenty();
        process(false, Workload::lastAudit);
    }

    /** One process, from its start to what follows its end. Without a script it does what the dice say. */
    private void process(boolean troubledStart, Consumer<Workload> script) {
        SimulatedDisk disk = new SimulatedDisk(machine);
        if (troubledStart && dice.percent(20)) {
            disk.faults.failFlushAfter(dice.below(15));
        } else if (troubledStart) {
            disk.faults.dieAfter(dice.below(dice.oneOf(10, 30, 80)));
        }
        try {
            MessageStore store = open(disk);
            if (store != null) {
                model.compareAtStart(store);
                Workload workload = new Workload(new Run(store, config, disk, model), maxBatch, withJobs, trace);
                disk.whileWaiting(workload::letOthersAhead);
                if (script == null) {
                    improvise(workload, disk);
                } else {
                    script.accept(workload);
                    stop(workload, disk);
                }
            }
        } catch (Faults.Death death) {
            trace.accept("died there");
        }
        betweenProcesses(disk.faults);
    }

    /** Null if the disk would not let it start. */
    private MessageStore open(SimulatedDisk disk) {
        trace.accept("start");
        try {
            return MessageStore.openStepped(config, disk, machine, (activity, done, total) -> disk.await());
        } catch (IOException e) {
            disk.faults.excuse(e);
            disk.requireNothingHeld();
            trace.accept("did not start: " + e.getMessage());
            return null;
        }
    }

    private void improvise(Workload workload, SimulatedDisk disk) {
        workload.createFirstTopic();
        int steps = dice.between(1, maxSteps);
        int auditAt = dice.percent(25) ? 0 : dice.below(3 * steps); // an audit mends the views, so not always first
        int doomAt = dice.percent(60) ? dice.between(steps / 2, steps) : -1;
        for (int step = 0; step < steps; step++) {
            if (step == auditAt) {
                workload.audit();
            }
            if (step == doomAt) {
                disk.faults.dieAfter(dice.below(dice.oneOf(3, 15, 50)));
            }
            workload.step();
        }
        if (dice.percent(50)) {
            stop(workload, disk);
        }
    }

    private static void stop(Workload workload, SimulatedDisk disk) {
        workload.stop();
        disk.requireNothingHeld();
    }

    private void betweenProcesses(Faults faults) {
        if (dice.percent(55) || mustReboot(faults)) {
            trace.accept("power cut");
            machine.losePower();
            model.losePower();
            machine.pass(1); // no reboot is instant, and a lease that it has lost must not share its id with a new one
        }
        if (dice.percent(60)) {
            machine.space.leavePlenty();
        }
        for (int rest = damagesIndexes && dice.percent(50) ? dice.between(1, 4) : 0; rest > 0; rest--) {
            model.indexesMayBeDamaged = true;
            trace.accept(new ViewDamage(machine, config).inflict());
        }
        machine.pass(dice.oneOf(0, 1, 1000));
    }

    /**
     * A known limit: only its mark tells the next process that the cache shows pages which the disk never got. If the
     * store died before it could leave one, or had no space for it, the machine has to be rebooted.
     */
    private boolean mustReboot(Faults faults) {
        return faults.flushFailed()
                && (faults.isDead() || faults.ranOutOfSpace())
                && machine.find(new StorePaths(config.root()).flushFailed()) == null;
    }
}
