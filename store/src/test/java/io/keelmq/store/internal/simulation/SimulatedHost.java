package io.keelmq.store.internal.simulation;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.store.internal.support.StorePaths;

/** Lets another module's simulation run one process after another on a simulated machine, and inject their faults. */
public final class SimulatedHost {
    private final SimulatedMachine machine;
    private SimulatedDisk disk;

    /** If {@code ignoresFlushes}, an fsync of a file does nothing, which a simulation must notice. */
    public SimulatedHost(SeededRandom random, boolean ignoresFlushes) {
        machine = new SimulatedMachine(
                random, ignoresFlushes ? SimulatedMachine.Sabotage.FILE_FLUSH : SimulatedMachine.Sabotage.NONE);
        disk = new SimulatedDisk(machine);
    }

    public Time time() {
        return machine;
    }

    public void pass(long millis) {
        machine.pass(millis);
    }

    /**
     * Returns the disk of a new process. {@code whileWaiting} runs whenever that process would block on it.
     *
     * <p>A process that died after a failed fsync may not have left its marker file, so the machine is rebooted then.
     */
    public Disk startProcess(StorePaths paths, Runnable whileWaiting) {
        if (disk.faults.flushFailed() && machine.find(paths.flushFailed()) == null) {
            losePower();
        }
        disk = new SimulatedDisk(machine);
        disk.whileWaiting(whileWaiting);
        return disk;
    }

    /** Runs work of the current process, up to its crash. */
    public void run(Runnable work) {
        try {
            work.run();
        } catch (FaultPlan.Crash death) {
            // isDead() tells the caller.
        }
    }

    public boolean isDead() {
        return disk.faults.isDead();
    }

    public void kill() {
        if (!isDead()) {
            disk.faults.dieAfter(0);
            var unused = disk.faults.diesNow();
        }
    }

    /** Makes the process crash in the next disk change after this many successful ones. */
    public void dieAfter(int changes) {
        disk.faults.dieAfter(changes);
    }

    public void failFlushAfter(int flushes) {
        disk.faults.failFlushAfter(flushes);
    }

    public void fillDisk(int freeBytes) {
        machine.space.leave(freeBytes);
    }

    /** Cancels the planned crash and flush failure, and frees the disk. */
    public void cancelFaults() {
        dieAfter(-1);
        failFlushAfter(-1);
        machine.space.leavePlenty();
    }

    public void losePower() {
        kill();
        machine.losePower();
    }
}
